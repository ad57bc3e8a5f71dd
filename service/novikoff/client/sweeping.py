"""`novikoff train --auto`: a sweep in place of a run."""

import sys
from collections.abc import Iterator

import click

from novikoff.client import flags, report
from novikoff.client.connection import CommandError, Exit, Json
from novikoff.client.training import PENDING, RemoteTraining

# Any other flag is a field for every candidate.
_OF_THE_SWEEP = {"name", "tags", "seed", "max_seconds", *(flag.name for flag in flags.SWEEP)}


class RemoteSweep(RemoteTraining):
    def _work(self, dataset: Json, params: Json) -> None:
        own = {name: value for name, value in params.items() if name in _OF_THE_SWEEP}
        base = {name: value for name, value in params.items() if name not in own}
        fields = own | {"dataset_id": dataset["id"], "base": base}
        sweep = self._watch_sweep(self._start("/v1/sweeps", dataset, fields))
        if sweep["status"] != "succeeded" or sweep["best_run_id"] is None:
            raise CommandError(Exit.RUN_FAILED, sweep["error"] or "The sweep was cancelled.")
        run = self.result.run = self.server.get(f"/v1/runs/{sweep['best_run_id']}")
        if self.require_convergence and not run["converged"]:
            raise CommandError(Exit.NOT_CONVERGED, "The best run did not converge.")

    def _lines(self, run: Json, url: str | None) -> Iterator[str]:
        assert self.result.sweep is not None
        return report.sweep_lines(self.result.sweep, run, url)

    def _watch_sweep(self, sweep: Json) -> Json:
        self.result.sweep = sweep
        is_hidden = not sys.stderr.isatty()
        with click.progressbar(
            length=100, label="Trying candidates", file=sys.stderr, hidden=is_hidden, show_eta=False
        ) as bar:
            while sweep["status"] in PENDING:
                sweep = self.result.sweep = self.server.get(f"/v1/sweeps/{sweep['id']}", wait=0.5)
                progress = sweep["progress"]
                bar.update(100 * progress["finished"] // max(1, progress["total"]) - bar.pos)
        return sweep

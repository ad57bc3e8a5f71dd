"""`novikoff train --auto`: a sweep in place of a run."""

from collections.abc import Iterator

from novikoff.client import flags, report
from novikoff.client.connection import CommandError, Exit, Json
from novikoff.client.training import PENDING, RemoteTraining, progress_bar

# Any other flag is a field for every candidate.
_OF_THE_SWEEP = {"name", "tags", "seed", "max_seconds", *(flag.name for flag in flags.SWEEP)}


class RemoteSweep(RemoteTraining):
    def _work(self, dataset: Json, params: Json) -> None:
        own = {name: value for name, value in params.items() if name in _OF_THE_SWEEP}
        base = {name: value for name, value in params.items() if name not in own}
        fields = own | {"dataset_id": dataset["id"], "base": base}
        sweep = self.result.sweep = self._start("/v1/sweeps", dataset, fields)
        with progress_bar("Trying candidates", length=100, show_eta=False) as bar:
            while sweep["status"] in PENDING:
                sweep = self.result.sweep = self.server.get(f"/v1/sweeps/{sweep['id']}", wait=0.5)
                progress = sweep["progress"]
                bar.update(100 * progress["finished"] // max(1, progress["total"]) - bar.pos)
        if sweep["status"] != "succeeded" or sweep["best_run_id"] is None:
            raise CommandError(Exit.RUN_FAILED, sweep["error"] or "The sweep was cancelled.")
        run = self.result.run = self.server.get(f"/v1/runs/{sweep['best_run_id']}")
        self.result.terms = self._terms(run)
        if self.require_convergence and not run["converged"]:
            raise CommandError(Exit.NOT_CONVERGED, "The best run did not converge.")

    def _terms(self, run: Json) -> list[Json]:
        while "terms" not in (found := self.server.get(f"/v1/runs/{run['id']}/terms", wait=30)):
            pass
        return list(found["terms"])

    def _lines(self, run: Json, url: str | None) -> Iterator[str]:
        assert self.result.sweep is not None
        return report.sweep_lines(self.result.sweep, run, self.result.terms, url)

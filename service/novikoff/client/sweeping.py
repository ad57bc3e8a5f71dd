"""`novikoff train --auto`: a sweep in place of a run."""

from collections.abc import Iterator

from novikoff.client import flags, report
from novikoff.client.exits import UnmetError
from novikoff.client.training import RemoteTraining
from novikoff.sdk.failures import JobError
from novikoff.sdk.records import Json, Record

# Any other flag is a field for every candidate.
_OF_THE_SWEEP = {"name", "tags", "seed", "max_seconds", *(flag.name for flag in flags.SWEEP)}


class RemoteSweep(RemoteTraining):
    def _start(self, dataset: Record, params: Json) -> Record:
        own = {name: value for name, value in params.items() if name in _OF_THE_SWEEP}
        base = {name: value for name, value in params.items() if name not in own}
        sweep = self.result.sweep = self.client.sweep(dataset, wait=False, base=base, **own)
        return sweep

    def _conclude(self, sweep: Record) -> None:
        if sweep["best_run_id"] is None:
            raise JobError("The sweep was cancelled.")
        run = self.result.run = self.client.get("runs", sweep["best_run_id"])
        self.result.terms = self.client.connection.settled(f"{run.path}/terms", "terms")["terms"]
        if self.require_convergence and not run["converged"]:
            raise UnmetError("The best run did not converge.")

    def _lines(self, run: Json, url: str | None) -> Iterator[str]:
        assert self.result.sweep is not None
        return report.sweep_lines(self.result.sweep, run, self.result.terms, url)

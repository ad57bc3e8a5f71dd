"""`novikoff audit`: an audit in place of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from novikoff.client import report
from novikoff.client.connection import CommandError, Exit, Json
from novikoff.client.training import PENDING, SHOWN_ROWS, RemoteTraining, progress_bar


@dataclass
class RemoteAudit(RemoteTraining):
    output: Path | None = None
    _FIELDS = ("dataset", "audit", "rows", "error")

    def _work(self, dataset: Json, params: Json) -> None:
        path = f"/v1/datasets/{dataset['id']}/audit"
        audit = self.result.audit = self._start(path, dataset, params)
        with progress_bar("Auditing", length=100) as bar:
            while audit["status"] in PENDING:
                audit = self.result.audit = self.server.get(f"/v1/audits/{audit['id']}", wait=1)
                bar.update(int(100 * min(1, audit["seconds"] / audit["max_seconds"])) - bar.pos)
        if audit["status"] != "succeeded":
            raise CommandError(Exit.RUN_FAILED, audit["error"] or "The audit was cancelled.")
        path = f"/v1/audits/{audit['id']}/rows"
        if audit["suspects"]:
            self.result.rows = self.server.get(path, limit=SHOWN_ROWS)["rows"]
        if self.output:
            try:
                self.output.write_bytes(self.server.download(path, format="csv"))
            except OSError as error:
                raise CommandError(Exit.RUN_FAILED, f"--output: {error.strerror}.") from None

    def _lines(self, audit: Json, url: str | None) -> Iterator[str]:
        return report.audit_lines(audit, self.result.rows, url)

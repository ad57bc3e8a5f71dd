"""`novikoff audit`: an audit in place of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from novikoff.client import report
from novikoff.client.training import SHOWN_ROWS, RemoteTraining
from novikoff.sdk.failures import JobError
from novikoff.sdk.files import write_whole
from novikoff.sdk.records import Json, Record


@dataclass
class RemoteAudit(RemoteTraining):
    output: Path | None = None
    _FIELDS = ("dataset", "audit", "rows", "error")

    def _start(self, dataset: Record, params: Json) -> Record:
        audit = self.result.audit = self.client.audit(dataset, wait=False, **params)
        return audit

    def _conclude(self, audit: Record) -> None:
        server, path = self.client.connection, f"{audit.path}/rows"
        if audit["suspects"]:
            self.result.rows = server.get(path, limit=SHOWN_ROWS)["rows"]
        if self.output:
            content = list(server.download(path, format="csv"))
            try:
                write_whole(self.output, content)
            except OSError as error:
                raise JobError(f"--output: {error.strerror}.") from None

    def _lines(self, audit: Json, url: str | None) -> Iterator[str]:
        return report.audit_lines(audit, self.result.rows, url)

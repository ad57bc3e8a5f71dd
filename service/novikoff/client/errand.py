"""From a file to an answer: upload, train, watch, and fetch what explains the result."""

import contextlib
import io
import json
import os
import sys
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import click

from novikoff.client import report
from novikoff.client.command import as_flags
from novikoff.client.connection import Connection
from novikoff.client.outcomes import CommandError, Exit

View = dict[str, Any]

SHOWN_ROWS = 10
_PENDING = ("queued", "running")


class Errand:
    def __init__(
        self, connection: Connection, as_json: bool, with_bound: bool, require_convergence: bool
    ) -> None:
        self._server, self._as_json = connection, as_json
        self._with_bound, self._require_convergence = with_bound, require_convergence
        self._found: View = {"dataset": None, "run": None, "classifiers": [], "error": None}

    def carry_out(self, file: IO[bytes], options: View, params: View) -> Exit:
        found = self._found
        try:
            self._upload(file, options)
            self._start(params)
            self._watch()
            code = self._conclude()
        except CommandError as error:
            code, found["error"] = error.code, error.detail
        except KeyboardInterrupt:
            code, found["error"] = Exit.INTERRUPTED, "Interrupted."
        if self._as_json:
            click.echo(json.dumps(found))
        elif code in (Exit.SUCCEEDED, Exit.RUN_FAILED, Exit.NOT_CONVERGED):
            for line in report.lines(found, self._server.url):
                report.say(line)
        if found["error"]:
            report.say(
                found["error"] if code == Exit.INTERRUPTED else f"Error: {found['error']}", True
            )
        if code in (Exit.INTERRUPTED, Exit.NO_ANSWER) or (found["run"] and code == Exit.REFUSED):
            for line in self._way_back():
                report.say(line, True)
        return code

    def _upload(self, file: IO[bytes], options: View) -> None:
        name = os.fsencode(Path(str(file.name)).name).decode(errors="replace")
        # A pipe does not know its length, which the request must state.
        content = file if file.seekable() else io.BytesIO(file.read())
        files = {"file": (name, content, "application/octet-stream")}
        try:
            dataset = self._server.send("POST", "/v1/datasets", params=options, files=files)
        except CommandError as error:
            raise CommandError(error.code, as_flags(error.detail)) from None
        self._found["dataset"] = dataset
        if not self._as_json:
            report.say(report.of_dataset(dataset))
        for warning in dataset["warnings"]:
            report.say(f"Warning: {as_flags(warning)}", True)

    def _start(self, params: View) -> None:
        dataset = self._found["dataset"]
        if "positive_label" in params:
            labels = [entry["label"] for entry in dataset["labels"]]
            params["positive_label"] = _label_spelled(params["positive_label"], labels)
        try:
            self._found["run"] = self._server.post_json(
                "/v1/train", {"dataset_id": dataset["id"], **params}
            )
        except CommandError as error:
            if error.code == Exit.REFUSED:
                # The next attempt uploads the file again.
                with contextlib.suppress(CommandError):
                    self._server.send("DELETE", f"/v1/datasets/{dataset['id']}")
                    self._found["dataset"] = None
            raise

    def _watch(self) -> None:
        run = self._found["run"]
        with click.progressbar(
            range(run["progress"]["max_epochs"]),
            label="Training",
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
            show_eta=False,
            width=24,
            item_show_func=lambda _: report.of_progress(self._found["run"]),
            update_min_steps=0,
        ) as bar:
            while run["status"] in _PENDING:
                run = self._found["run"] = self._server.get(f"/v1/runs/{run['id']}", wait=0.5)
                bar.update(run["progress"]["epoch"] - bar.pos)

    def _conclude(self) -> Exit:
        run = self._found["run"]
        if run["status"] != "succeeded":
            self._found["error"] = run["error"] or "The run was cancelled."
            return Exit.RUN_FAILED
        for classifier in run["classifiers"]:
            label = classifier["positive_label"]
            bound = self._bound(label) if self._with_bound else None
            rows = self._rows_to_look_at(classifier, bound)
            self._found["classifiers"].append(
                {"positive_label": label, "bound": bound, "rows": rows}
            )
        if self._require_convergence and not run["converged"]:
            self._found["error"] = "The run did not converge."
            return Exit.NOT_CONVERGED
        return Exit.SUCCEEDED

    def _bound(self, label: object) -> View:
        path, text = f"/v1/runs/{self._found['run']['id']}/bound", _text(label)
        bound = self._server.get(path, wait=1, classifier=text)
        if bound["status"] in _PENDING:
            report.say(f"Waiting for the bound of {text}; --no-bound skips this.", True)
        while bound["status"] in _PENDING:
            # Asking the run again would start a bound anew each time that it has failed.
            bound = self._server.get(f"/v1/bounds/{bound['id']}", wait=30)
            if bound["status"] == "succeeded":
                return self._server.get(path, wait=30, classifier=text)
        return bound

    def _rows_to_look_at(self, classifier: View, bound: View | None) -> list[View]:
        """Give the most corrected rows, led by those that are also in the witness."""
        corrected = (classifier["oscillation"] or {}).get("rows", [])
        updates = {entry["row"]: entry["updates"] for entry in corrected}
        witness = set(((bound or {}).get("witness") or {}).get("rows", []))
        ranked = sorted(
            witness | updates.keys(),
            key=lambda row: (row not in witness, -updates.get(row, 0), row),
        )[:SHOWN_ROWS]
        rows: dict[int, View] = {}
        query: View = {"row": ranked}
        while len(rows) < len(ranked):
            page = self._server.get(f"/v1/datasets/{self._found['dataset']['id']}/rows", **query)
            rows |= {entry["row"]: entry for entry in page["rows"]}
            query["cursor"] = page["next"]
        return [
            {name: rows[row][name] for name in ("row", "line", "label")}
            | {"updates": updates.get(row), "in_witness": row in witness}
            for row in ranked
        ]

    def _way_back(self) -> list[str]:
        dataset, run, curl = self._found["dataset"], self._found["run"], self._server.curl
        if run is not None:
            path = f"/v1/runs/{run['id']}"
            if run["status"] not in _PENDING:
                return [f"Run {run['id']} has ended.", f"  See it:     {curl(path)}"]
            return [
                f"Run {run['id']} goes on at the server.",
                f"  See it:     {curl(path)}",
                f"  Cancel it:  {curl(f'{path}/cancel', 'POST')}",
            ]
        if dataset is not None:
            listing = curl(f"/v1/runs?dataset_id={dataset['id']}")
            return ["A run may have started.", f"  Find it:    {listing}"]
        return ["No run was started."]


def _text(label: object) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def _label_spelled(text: str, labels: list[Any]) -> Any:
    """Find the label that a command line means. If there is none, the server will list them.

    >>> _label_spelled("+1", [-1, 1]), _label_spelled("True", [False, True])
    (1, True)
    """
    for label in labels:
        if _text(label) == (text.lower() if isinstance(label, bool) else text):
            return label
        with contextlib.suppress(ArithmeticError):
            if not isinstance(label, str | bool) and Decimal(text) == Decimal(_text(label)):
                return label
    return text

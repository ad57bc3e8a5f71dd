"""From a file to an answer: upload, train, watch, and fetch what explains the result."""

import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, ClassVar

import click

from novikoff.client import report
from novikoff.client.connection import CommandError, Connection, Exit, Json
from novikoff.client.flags import as_flags
from novikoff.client.report import Result, echo

SHOWN_ROWS = 10
PENDING = ("queued", "running")
_ENDED = (Exit.SUCCEEDED, Exit.RUN_FAILED, Exit.NOT_CONVERGED)
_OWN_NEXT_STEPS = ["Whatever was started is stored, and `novikoff serve` goes on with it."]


@dataclass
class RemoteTraining:
    server: Connection
    as_json: bool
    with_bound: bool = True
    require_convergence: bool = False
    is_own_server: bool = False
    """Whether the server ends with the command."""
    result: Result = field(default_factory=Result)

    _FIELDS: ClassVar[tuple[str, ...]] = ("dataset", "run", "classifiers", "error")
    """Those of the result that `--json` prints even if they are empty."""

    def run(self, file: IO[bytes], options: Json, params: Json) -> Exit:
        result = self.result
        try:
            if "algorithm" in params:
                _check_rule(self.server, params["algorithm"])
            dataset = self._upload(file, options)
            if "positive_label" in params:
                labels = [entry["label"] for entry in dataset["labels"]]
                params["positive_label"] = _label_spelled(params["positive_label"], labels)
            self._work(dataset, params)
            code = Exit.SUCCEEDED
        except CommandError as error:
            code, result.error = error.code, error.detail
        except KeyboardInterrupt:
            code, result.error = Exit.INTERRUPTED, "Interrupted."
        if self.as_json:
            report.write(
                json.dumps({k: v for k, v in vars(result).items() if v or k in self._FIELDS})
            )
        elif (work := result.run or result.audit) and code in _ENDED:
            for line in self._lines(work, None if self.is_own_server else self.server.url):
                echo(line)
        if result.error:
            echo(result.error if code == Exit.INTERRUPTED else f"Error: {result.error}", err=True)
        if code in (Exit.INTERRUPTED, Exit.NO_ANSWER) or (result.run and code == Exit.REFUSED):
            for line in _OWN_NEXT_STEPS if self.is_own_server else _next_steps(self.server, result):
                echo(line, err=True)
        return code

    def _work(self, dataset: Json, params: Json) -> None:
        self._conclude(
            self._watch(self._start("/v1/train", dataset, {"dataset_id": dataset["id"]} | params))
        )

    def _lines(self, run: Json, url: str | None) -> Iterator[str]:
        return report.lines(run, self.result.classifiers, url)

    def _upload(self, file: IO[bytes], options: Json) -> Json:
        name = os.fsencode(Path(str(file.name)).name).decode(errors="replace")
        # A pipe does not know its length, which the request must state.
        content = file if file.seekable() else io.BytesIO(file.read())
        files = {"file": (name, content, "application/octet-stream")}
        try:
            dataset = self.server.send("POST", "/v1/datasets", params=options, files=files)
        except CommandError as error:
            raise CommandError(error.code, as_flags(error.detail)) from None
        self.result.dataset = dataset
        if not self.as_json:
            echo(report.of_dataset(dataset))
        for warning in dataset["warnings"]:
            echo(f"Warning: {as_flags(warning)}", err=True)
        return dataset

    def _start(self, path: str, dataset: Json, fields: Json) -> Json:
        try:
            return self.server.post_json(path, fields)
        except CommandError as error:
            if error.code == Exit.REFUSED:
                # The next attempt uploads the file again.
                with contextlib.suppress(CommandError):
                    self.server.send("DELETE", f"/v1/datasets/{dataset['id']}")
                    self.result.dataset = None
            raise

    def _watch(self, run: Json) -> Json:
        self.result.run = run
        with progress_bar(
            "Training",
            length=run["progress"]["max_epochs"],
            show_eta=False,
            width=24,
            item_show_func=lambda _: report.of_progress(run),
            update_min_steps=0,
        ) as bar:
            while run["status"] in PENDING:
                run = self.result.run = self.server.get(f"/v1/runs/{run['id']}", wait=0.5)
                bar.update(run["progress"]["epoch"] - bar.pos)
        return run

    def _conclude(self, run: Json) -> None:
        if run["status"] != "succeeded":
            raise CommandError(Exit.RUN_FAILED, run["error"] or "The run was cancelled.")
        for classifier in run["classifiers"]:
            label = classifier["positive_label"]
            # Such a run may not have waited for its verdict, and so neither does this.
            is_for_model = run.get("validation") or report.is_solved(run)
            is_wanted = self.with_bound and (
                classifier["separable"] is not None or not is_for_model
            )
            bound = _bound(self.server, run, _text(label)) if is_wanted else None
            rows = _suspect_rows(self.server, run, classifier, bound or {})
            self.result.classifiers.append({"positive_label": label, "bound": bound, "rows": rows})
        if self.require_convergence and not run["converged"]:
            raise CommandError(Exit.NOT_CONVERGED, "The run did not converge.")


def progress_bar(label: str, **options: Any) -> Any:
    return click.progressbar(
        label=label, file=sys.stderr, hidden=not sys.stderr.isatty(), **options
    )


def _check_rule(server: Connection, name: str) -> None:
    # If the server does not list its rules, the requests that follow will say what is wrong.
    with contextlib.suppress(CommandError):
        names = [rule["name"] for rule in server.send("GET", "/v1/rules")["rules"]]
        if name not in names:
            message = f"{name!r} is not one of {', '.join(map(repr, names))}."
            raise click.BadParameter(message, param_hint=["--algorithm"])


def _bound(server: Connection, run: Json, label: str) -> Json:
    path = f"/v1/runs/{run['id']}/bound"
    bound = server.get(path, wait=1, classifier=label)
    if bound["status"] in PENDING:
        echo(f"Waiting for the bound of {label}; --no-bound skips this.", err=True)
    while bound["status"] in PENDING:
        # Asking the run again would start a bound anew each time that it has failed.
        bound = server.get(f"/v1/bounds/{bound['id']}", wait=30)
        if bound["status"] == "succeeded":
            return server.get(path, wait=30, classifier=label)
    return bound


def _suspect_rows(server: Connection, run: Json, classifier: Json, bound: Json) -> list[Json]:
    """Give the most corrected rows. Being in the witness says less about a label."""
    corrected = (classifier["oscillation"] or {}).get("rows", [])
    updates = {entry["row"]: entry["updates"] for entry in corrected}
    witness = set((bound.get("witness") or {}).get("rows", []))
    order = sorted((-updates.get(row, 0), row not in witness, row) for row in {*witness, *updates})
    ranked = [row for *_, row in order[:SHOWN_ROWS]]
    rows: dict[int, Json] = {}
    query: Json = {"row": ranked}
    while len(rows) < len(ranked):
        page = server.get(f"/v1/datasets/{run['dataset_id']}/rows", **query)
        rows |= {entry["row"]: entry for entry in page["rows"]}
        query["cursor"] = page["next"]
    return [
        {name: rows[row][name] for name in ("row", "line", "id", "label") if name in rows[row]}
        | {"updates": updates.get(row), "in_witness": row in witness}
        for row in ranked
    ]


def _next_steps(server: Connection, result: Result) -> list[str]:
    if run := result.run or result.sweep or result.audit:
        thing = "Run" if result.run else "Sweep" if result.sweep else "Audit"
        path = f"/v1/{thing.lower()}s/{run['id']}"
        see = f"  See it:     {server.curl(path)}"
        if run["status"] not in PENDING:
            return [f"{thing} {run['id']} has ended.", see]
        cancel = f"  Cancel it:  {server.curl(f'{path}/cancel', 'POST')}"
        return [f"{thing} {run['id']} goes on at the server.", see, cancel]
    if result.dataset:
        listing = server.curl(f"/v1/runs?dataset_id={result.dataset['id']}")
        return ["A run may have started.", f"  Find it:    {listing}"]
    return ["No run was started."]


def _text(label: object) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def _label_spelled(text: str, labels: list[object]) -> object:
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

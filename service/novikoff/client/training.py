"""From a file to an answer: upload, train, watch, and fetch what explains the result."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, ClassVar

import click

from novikoff.client import report
from novikoff.client.exits import Exit, UnmetError, exit_of, message_of
from novikoff.client.flags import as_flags
from novikoff.client.report import Result, echo
from novikoff.sdk.client import Client
from novikoff.sdk.connection import Connection
from novikoff.sdk.failures import ClientError, RefusedError
from novikoff.sdk.labels import label_spelled, label_text
from novikoff.sdk.records import PENDING, Json, Record, is_solved

SHOWN_ROWS = 10
_ENDED = (Exit.SUCCEEDED, Exit.FAILED, Exit.UNMET)
_OWN_NEXT_STEPS = ["Whatever was started is stored, and `novikoff serve` goes on with it."]


@dataclass
class RemoteTraining:
    client: Client
    as_json: bool
    with_bound: bool = True
    require_convergence: bool = False
    is_own_server: bool = False
    """Whether the server ends with the command."""
    model_name: str | None = None
    result: Result = field(default_factory=Result)

    _FIELDS: ClassVar[tuple[str, ...]] = ("dataset", "run", "classifiers", "error")
    """Those of the result that `--json` prints even if they are empty."""

    def run(self, file: IO[bytes], options: Json, params: Json) -> Exit:
        result, server, has_ended = self.result, self.client.connection, False
        try:
            if "algorithm" in params:
                _check_rule(self.client, params["algorithm"])
            dataset = self._upload(file, options)
            if "positive_label" in params:
                labels = [entry["label"] for entry in dataset["labels"]]
                params["positive_label"] = label_spelled(params["positive_label"], labels)
            self._conclude(self.client.wait(self._start_or_undo(dataset, params)))
            has_ended = True
            if self.model_name and result.run:
                result.model = self.client.publish(self.model_name, result.run)
            code = Exit.SUCCEEDED
        except ClientError as error:
            code, result.error = exit_of(error), message_of(error)
        except KeyboardInterrupt:
            code, result.error = Exit.INTERRUPTED, "Interrupted."
        if self.as_json:
            report.write(
                json.dumps({k: v for k, v in vars(result).items() if v or k in self._FIELDS})
            )
        elif (work := result.run or result.audit) and (has_ended or code in _ENDED):
            for line in self._lines(work, None if self.is_own_server else server.url):
                echo(line)
            if result.model:
                echo("")
                echo(report.of_model(result.model))
        if result.error:
            echo(result.error if code == Exit.INTERRUPTED else f"Error: {result.error}", err=True)
        if has_ended and result.run and code == Exit.REFUSED:
            command = f"novikoff models publish {self.model_name} {result.run['id']}"
            echo(f"The run is stored. To give it the name anyway: {command} --force", err=True)
        elif code in (Exit.INTERRUPTED, Exit.NO_ANSWER) or (result.run and code == Exit.REFUSED):
            for line in _OWN_NEXT_STEPS if self.is_own_server else _next_steps(server, result):
                echo(line, err=True)
        return code

    def _lines(self, run: Json, url: str | None) -> Iterator[str]:
        return report.lines(run, self.result.classifiers, url)

    def _upload(self, file: IO[bytes], options: Json) -> Record:
        try:
            dataset = self.result.dataset = self.client.upload(file, **options)
        except ClientError as error:
            error.detail = as_flags(error.detail)
            raise
        if not self.as_json:
            echo(report.of_dataset(dataset))
        for warning in dataset["warnings"]:
            echo(f"Warning: {as_flags(warning)}", err=True)
        return dataset

    def _start_or_undo(self, dataset: Record, params: Json) -> Record:
        try:
            return self._start(dataset, params)
        except RefusedError:
            # The next attempt uploads the file again.
            with contextlib.suppress(ClientError):
                self.client.delete(dataset)
                self.result.dataset = None
            raise

    def _start(self, dataset: Record, params: Json) -> Record:
        run = self.result.run = self.client.train(dataset, wait=False, **params)
        return run

    def _conclude(self, run: Record) -> None:
        server = self.client.connection
        for classifier in run["classifiers"]:
            label = classifier["positive_label"]
            # Such a run may not have waited for its verdict, and so neither does this.
            is_for_model = run.get("validation") or is_solved(run)
            is_wanted = self.with_bound and (
                classifier["separable"] is not None or not is_for_model
            )
            bound = _bound(server, run, label_text(label)) if is_wanted else None
            rows = _suspect_rows(server, run, classifier, bound or {})
            self.result.classifiers.append({"positive_label": label, "bound": bound, "rows": rows})
        if self.require_convergence and not run["converged"]:
            raise UnmetError("The run did not converge.")


def _check_rule(client: Client, name: str) -> None:
    # If the server does not list its rules, the requests that follow will say what is wrong.
    with contextlib.suppress(ClientError):
        names = [rule["name"] for rule in client.request("GET", "/v1/rules")["rules"]]
        if name not in names:
            message = f"{name!r} is not one of {', '.join(map(repr, names))}."
            raise click.BadParameter(message, param_hint=["--algorithm"])


def _bound(server: Connection, run: Json, label: str) -> Json:
    path = f"/v1/runs/{run['id']}/bound"
    bound = server.get(path, 1, classifier=label)
    if bound["status"] in PENDING:
        echo(f"Waiting for the bound of {label}; --no-bound skips this.", err=True)
    while bound["status"] in PENDING:
        # Asking the run again would start a bound anew each time that it has failed.
        bound = server.get(f"/v1/bounds/{bound['id']}", 30)
        if bound["status"] == "succeeded":
            return server.get(path, 30, classifier=label)
    return bound


def _suspect_rows(server: Connection, run: Json, classifier: Json, bound: Json) -> list[Json]:
    """Give the most corrected rows. Being in the witness says less about a label."""
    corrected = (classifier["oscillation"] or {}).get("rows", [])
    updates = {entry["row"]: entry["updates"] for entry in corrected}
    witness = set((bound.get("witness") or {}).get("rows", []))
    order = sorted((-updates.get(row, 0), row not in witness, row) for row in {*witness, *updates})
    ranked = [row for *_, row in order[:SHOWN_ROWS]]
    path = f"/v1/datasets/{run['dataset_id']}/rows"
    found = server.items(path, "rows", len(ranked), row=ranked) if ranked else []
    rows = {entry["row"]: entry for entry in found}
    return [
        {name: rows[row][name] for name in ("row", "line", "id", "label") if name in rows[row]}
        | {"updates": updates.get(row), "in_witness": row in witness}
        for row in ranked
    ]


def _next_steps(server: Connection, result: Result) -> list[str]:
    if run := result.run or result.sweep or result.audit:
        thing, path = run.kind[:-1].capitalize(), run.path
        see = f"  See it:     {server.curl(path)}"
        if run["status"] not in PENDING:
            return [f"{thing} {run['id']} has ended.", see]
        cancel = f"  Cancel it:  {server.curl(f'{path}/cancel', 'POST')}"
        return [f"{thing} {run['id']} goes on at the server.", see, cancel]
    if result.dataset:
        listing = server.curl(f"/v1/runs?dataset_id={result.dataset['id']}")
        return ["A run may have started.", f"  Find it:    {listing}"]
    return ["No run was started."]

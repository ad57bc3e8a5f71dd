"""The things that a server holds, as a client has them, and how far the jobs among them are."""

import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from novikoff.errors import counted

Json = dict[str, Any]

PENDING = ("queued", "running")


class Record(Json):
    """The API's answer about one thing. `kind` is its list's name, such as `runs`."""

    def __init__(self, kind: str, content: Json) -> None:
        super().__init__(content)
        self.kind = kind

    @property
    def path(self) -> str:
        return path_of(self.kind, self["name" if self.kind == "models" else "id"])


def path_of(kind: str, key: str) -> str:
    """
    >>> path_of("models", "a/b"), path_of("models", "..")
    ('/v1/models/a%2Fb', '/v1/models/%2E%2E')
    """
    escaped = quote(key, safe="", errors="replace")
    # Dots alone would be taken as steps in the path.
    return f"/v1/{kind}/{escaped if escaped.strip('.') else escaped.replace('.', '%2E')}"


def is_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{28}", text) is not None


def is_solved(run: Json) -> bool:
    return bool(run["params"].get("solver") in ("newton", "streaming"))


class Stage(NamedTuple):
    title: str
    share: Callable[[Json], float]
    note: Callable[[Json], str] = lambda _: ""


def _run_note(run: Json) -> str:
    if run["status"] == "running" and all(one["stop_reason"] for one in run["classifiers"]):
        return "validating" if run["params"].get("validation") else "finding the verdict"
    if is_solved(run):
        return f"iteration {run['progress']['epoch']:,}"
    return f"epoch {run['progress']['epoch']:,}, {counted(run['progress']['updates'], 'update')}"


STAGES = {
    "runs": Stage(
        "Training", lambda run: run["progress"]["epoch"] / run["progress"]["max_epochs"], _run_note
    ),
    "sweeps": Stage(
        "Trying candidates",
        lambda sweep: sweep["progress"]["finished"] / max(1, sweep["progress"]["total"]),
    ),
    "audits": Stage("Auditing", lambda audit: min(1, audit["seconds"] / audit["max_seconds"])),
    "evaluations": Stage("Evaluating", lambda one: one["evaluated_rows"] / max(1, one["n_rows"])),
    "feedback": Stage("Learning", lambda _: 0),
    "scorings": Stage("Scoring", lambda scoring: scoring["progress"]),
}
"""How each kind of job shows its progress."""


def drift_lines(scoring: Json) -> list[str]:
    columns = scoring["drift"]["columns"] if scoring["drift"] else []
    return [f"{one['column']}: {one['change']}" for one in columns if one["drifted"]]


def warn_of_scoring(scoring: Json) -> None:
    drifted = [f"Drifted: {line}" for line in drift_lines(scoring)]
    for message in scoring["warnings"] + drifted:
        warnings.warn(message, stacklevel=3)

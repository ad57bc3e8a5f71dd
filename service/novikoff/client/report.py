"""What the command prints for a person."""

import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

import click

from novikoff.client.terms import term_lines
from novikoff.errors import counted, joined, percent
from novikoff.sdk.records import Json, Record, is_solved

_VERDICTS = {True: "separable", False: "not separable", None: "undecided"}
_SHOWN_LABELS = 10
_SHOWN_PARAMS = ("cost", "predictor", "class_weight", "landmarks")
_OF_POSITIVE_LABEL = ("f1", "roc_auc", "average_precision")


@dataclass
class Result:
    """What is known so far. `--json` prints it as it is."""

    dataset: Record | None = None
    run: Record | None = None
    classifiers: list[Json] = field(default_factory=list)
    sweep: Record | None = None
    terms: list[Json] = field(default_factory=list)
    """Those of the sweep's best run."""
    audit: Record | None = None
    rows: list[Json] = field(default_factory=list)
    """The audit's most suspect ones."""
    model: Record | None = None
    """The version that `--model` made."""
    error: str | None = None


def echo(line: str, err: bool = False) -> None:
    """All output but JSON goes through here."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    write(escaped(line).encode(encoding, "backslashreplace").decode(encoding), err)


def write(line: str, err: bool = False) -> None:
    """A reader that has had enough, such as `head`, changes neither the run nor the exit code."""
    try:
        click.echo(line, err=err)
    except BrokenPipeError:
        discard(sys.stderr if err else sys.stdout)


def discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def escaped(text: str) -> str:
    r"""Spell out what a terminal would act on, since labels and names come from a file.

    >>> print(escaped("é\x1b[2J\r\u202e"))
    é\x1b[2J\r\u202e
    """
    return "".join(
        ascii(one)[1:-1] if unicodedata.category(one) in ("Cc", "Cf", "Cs", "Zl", "Zp") else one
        for one in text
    )


def of_dataset(dataset: Json) -> str:
    labels = [f"{_label(one['label'])} ({one['count']:,})" for one in dataset["labels"]]
    if len(labels) > _SHOWN_LABELS:
        labels[_SHOWN_LABELS:] = [f"{len(labels) - _SHOWN_LABELS:,} more"]
    size = f"{counted(dataset['n_rows'], 'row')}, {counted(dataset['n_features'], 'feature')}"
    column = dataset["detected"].get("label_column")
    source = f" in column {_label(column)}:" if column else ""
    return entry("Dataset", f"{size}; labels{source} {', '.join(labels)}")


def of_model(model: Json) -> str:
    return entry("Named", f"{model['name']}, version {model['version']}")


def sweep_lines(sweep: Json, run: Json, terms: list[Json], url: str | None) -> Iterator[str]:
    yield from _of_run(run, url)
    if run["status"] != "succeeded":
        yield entry("Status", run["status"])
        return
    best, progress = sweep["candidates"][0], sweep["progress"]
    tried = f"the best of {counted(progress['finished'], 'candidate')}"
    yield entry("Model", f"{_model(best['params'])}; {tried}")
    yield from _of_validation(run["validation"])
    if sweep["metric"] != "accuracy":
        figure = f"{sweep['metric']} {best['mean']:.4g} ± {best['deviation']:.2g}"
        positive = run["validation"]["positive_label"]
        if positive is not None and sweep["metric"] in _OF_POSITIVE_LABEL:
            figure += f" for {_label(positive)}"
        yield entry("Metric", figure)
    for place, line in enumerate(term_lines(terms)):
        yield entry("" if place else "Matters", line)
    yield ""
    yield sweep["explanation"]


def _model(params: Json) -> str:
    kernel = params.get("kernel", {})
    facts = [params.get("algorithm"), params.get("standardize") and "standardized"]
    pairs, used = params.get("pairs"), params.get("use")
    facts += [params.get("curves") and "curves", pairs and f"up to {counted(pairs, 'pair')}"]
    facts += [used and f"using {joined(used, 5)}"]
    facts += [f"{name} {params[name]}" for name in _SHOWN_PARAMS if params.get(name)]
    facts += [kernel.get("gamma") and f"{kernel['type']} kernel with gamma {kernel['gamma']:g}"]
    return ", ".join(filter(None, facts)) or "the defaults"


def _of_validation(figures: Json) -> Iterator[str]:
    low, high = map(percent, figures["accuracy_interval"])
    rows = counted(figures["n_rows"], "row")
    yield entry("Held out", f"{percent(figures['accuracy'])} of {rows} ({low} to {high})")
    yield entry("Baseline", f"{percent(figures['baseline_accuracy'])}, by the commonest label")


def _of_run(run: Json, url: str | None) -> Iterator[str]:
    """There is no URL if the server ends with the command."""
    if url is None:
        yield entry("Run", f"{run['id']}, stored for `novikoff serve` to show")
    else:
        yield entry("Run", f"{url}/v1/runs/{run['id']}")
        yield entry("View", f"{url}/?run={run['id']}")


def lines(run: Json, findings: list[Json], url: str | None) -> Iterator[str]:
    yield from _of_run(run, url)
    if run["status"] != "succeeded":
        yield entry("Status", run["status"])
    else:
        # Rounded down, so that 100% means every row.
        share = math.floor(run["training_accuracy"] * 10_000 + 1e-9) / 100
        yield entry("Accuracy", f"{share:g}% of the training rows")
        if run.get("validation"):
            yield from _of_validation(run["validation"])
        ending = "converged" if run["converged"] else "did not converge"
        yield entry("Verdict", f"{_VERDICTS[run['separable']]}; {ending}")
    for classifier, evidence in zip(run["classifiers"], findings, strict=False):
        if len(run["classifiers"]) > 1:
            yield ""
            label = _label(classifier["positive_label"])
            yield f"{label} against the rest: {_VERDICTS[classifier['separable']]}"
        yield from _of_classifier(run, classifier, evidence)
    if run["explanation"]:
        yield ""
        yield run["explanation"]


def _of_classifier(run: Json, classifier: Json, evidence: Json) -> Iterator[str]:
    updates = counted(classifier["updates"], "update")
    epochs = counted(classifier["epochs"], "epoch")
    work = f"{updates} in {epochs}"
    if is_solved(run):
        work = counted(classifier["epochs"], "iteration")
    yield entry("Training", f"{work} ({classifier['stop_reason']})")
    if found := classifier.get("objective"):
        objective = "{primal:.7g}; no weights get it below {dual:.7g}".format_map(found)
        yield entry("Objective", objective)
    if evidence["bound"] is not None:
        yield entry("Bound", _of_bound(evidence["bound"]))
    for place, row in enumerate(evidence["rows"]):
        facts = [f"label {_label(row['label'])}"]
        if row["updates"]:
            facts.append(f"corrected {counted(row['updates'], 'time')} in the last epochs")
        if row["in_witness"]:
            facts.append("in the witness")
        yield entry("" if place else "Look at", f"{_row(row)}: {', '.join(facts)}")


def audit_lines(audit: Json, rows: list[Json], url: str | None) -> Iterator[str]:
    yield entry("Audit", f"{url}/v1/audits/{audit['id']}" if url else audit["id"])
    for place, one in enumerate(audit["classifiers"][:_SHOWN_LABELS]):
        whose = f"{_label(one['positive_label'])}: " if len(audit["classifiers"]) > 1 else ""
        fewest = one["fewest_rows"]
        ends = fewest and " to ".join(
            dict.fromkeys(f"{fewest[e]:,}" for e in ("at_least", "at_most"))
        )
        found = f"the best hyperplane gets {ends} of the rows wrong" if ends else "nothing yet"
        yield entry("" if place else "Proved", whose + found)
    if counts := audit["suspects"]:
        likely = counted(counts["likely_mislabelled"], "label")
        overlapping = counted(counts["overlapping"], "row")
        yield entry("Estimated", f"{likely} likely wrong, {overlapping} where classes overlap")
    for place, row in enumerate(rows):
        other = "another" if row["suggested_label"] is None else _label(row["suggested_label"])
        facts = f"label {_label(row['label'])}, perhaps {other}; suspicion {row['suspicion']:.2f}"
        yield entry("" if place else "Check", f"{_row(row)}: {facts}")
    if audit["explanation"]:
        yield ""
        yield audit["explanation"]


def _row(row: Json) -> str:
    facts = [row["line"] and f"line {row['line']}", row.get("id") and f"id {row['id']}"]
    where = ", ".join(filter(None, facts))
    return f"row {row['row']} ({where})" if where else f"row {row['row']}"


def _of_bound(bound: Json) -> str:
    if bound["error"]:
        return f"not known. {bound['error']}"
    if bound["witness"]:
        proof = f"none; a witness of {counted(len(bound['witness']['rows']), 'row')} proves it"
        found = bound.get("mistake_bound") or {}
        if found.get("bound") is None:
            return proof
        epochs = counted(found["epochs"], "epoch")
        return f"{proof}. Even so, {epochs} can make at most {_most(found)} updates"
    if None in (bound["bound"], bound["radius"], bound["margin"]):
        return f"not known. {bound['explanation']}"
    figures = (
        f"at most {_most(bound)} updates (R = {bound['radius']:.4g}, γ = {bound['margin']:.4g})"
    )
    if not bound["applies"]:
        return f"{figures}, but the theorem does not cover this run"
    return f"{figures}; it {'holds' if bound['holds'] else 'does not hold'}"


def _most(bound: Json) -> str:
    return f"{math.floor(bound['bound']):,}" if bound["bound"] < 1e15 else f"{bound['bound']:.3g}"


def entry(heading: str, text: str) -> str:
    return f"{heading:10}{text}"


def _label(label: object) -> str:
    return json.dumps(label, ensure_ascii=False)

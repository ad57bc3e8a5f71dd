"""Say how a switch from one run to another would break or mislead a model's callers."""

from dataclasses import replace

from novikoff.errors import listed, quoted
from novikoff.ingest.optional import used_columns
from novikoff.ingest.table import Columns
from novikoff.learning.params import Label
from novikoff.predicting.model import Model


def differences(old: Model, new: Model) -> list[str]:
    found = _of_columns(old.columns, new.columns), _of_labels(old, new)
    return [sentence for sentence in found if sentence]


def _of_columns(old: Columns, new: Columns) -> str | None:
    if not old.optional:  # Its callers send no optional column, and need not begin to.
        new = _without_optional(new)
    # Sparse rows name their features by number, so their count may differ.
    are_numbered = old.sparse and new.sparse and old.names is None and new.names is None
    if not are_numbered and (fault := _of_names(old, new)):
        return fault
    if old.sparse and not new.sparse:
        return "The current run takes rows that leave out their zeros, and the new one does not."
    bases = [one.detected.get("index_base") for one in (new, old)]
    if None not in bases and bases[0] != bases[1]:
        return f"The new run counts its features from {bases[0]}, and the current one {bases[1]}."
    for at in sorted({*old.coded, *old.texts, *new.coded, *new.texts}):
        if _kind(old, at) != _kind(new, at):
            return (
                f"Column {quoted(new.name(at))} holds {_kind(new, at)} in the new run, and "
                f"{_kind(old, at)} in the current one."
            )
    return None


def _without_optional(columns: Columns) -> Columns:
    if not columns.optional:
        return columns
    count = columns.n_required
    used = [one for one in used_columns(columns.detected) if one["column"] < count]
    return replace(
        columns,
        count=count,
        names=columns.required_names,
        categories={at: values for at, values in columns.categories.items() if at < count},
        texts=tuple(at for at in columns.texts if at < count),
        detected={**columns.detected, "used": used},
    )


def _of_names(old: Columns, new: Columns) -> str | None:
    if old.count == new.count:
        moved = (at for at in range(old.count) if old.name(at) != new.name(at))
        if old.names == new.names or (at := next(moved, None)) is None:
            return None
        if old.names and new.names and set(old.names) == set(new.names):
            return (
                f"The new run's columns are in another order: it has {quoted(new.name(at))} where "
                f"the current one has {quoted(old.name(at))}. Rows sent as arrays would be misread."
            )
    return f"The new run's columns are {_spelled(new)}, and the current one's {_spelled(old)}."


def _spelled(columns: Columns) -> str:
    return listed(columns.names) if columns.names else f"{columns.count:,} without names"


def _kind(columns: Columns, at: int) -> str:
    """A category feature that a run reads as words or as dates is sent as it was before."""
    if at not in columns.optional and any(
        at == c["column"] for c in used_columns(columns.detected)
    ):
        return "categories"
    if at in columns.dates:
        return "dates"
    if at in columns.texts:
        return "text"
    return "categories" if at in columns.categories else "numbers"


def _of_labels(old: Model, new: Model) -> str | None:
    """Probabilities come in the order of the labels, and scores in that of the positive ones."""
    if _typed(old.labels) != _typed(new.labels):
        return (
            f"The new run's labels are {listed(new.labels)}, and the current one's "
            f"{listed(old.labels)}."
        )
    if old.positives != new.positives:
        return (
            f"The new run's positive label is {listed(new.positives)}, and the current one's "
            f"{listed(old.positives)}, so its scores have another meaning. To keep their meaning, "
            f"train or sweep again {_with_positives(old.positives)}."
        )
    return None


def _with_positives(positives: list[Label]) -> str:
    if len(positives) > 1:
        return "without a `positive_label`"
    return f"with `positive_label` set to {quoted(positives[0])}, which a sweep takes in its `base`"


def _typed(labels: list[Label]) -> list[tuple[Label, bool]]:
    """To Python, True is 1."""
    return [(label, isinstance(label, bool)) for label in labels]

"""Make a dataset's revision, and store it."""

import hashlib
from dataclasses import dataclass, replace
from typing import TypedDict

import msgspec
import numpy as np

from novikoff.context import Context
from novikoff.datasets import (
    Changes,
    Dataset,
    NewTable,
    Relabelling,
    describe_table,
    publishing,
)
from novikoff.errors import InvalidError
from novikoff.ingest.sizes import check_size
from novikoff.learning.params import Label
from novikoff.revisions.appending import appended, check_merges
from novikoff.revisions.editing import codes_in, codes_of_appended, table_of, tidied
from novikoff.revisions.grouping import grouped_alike
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket


class LabelEdit(TypedDict):
    row: int
    label: Label


@dataclass(frozen=True)
class Revision:
    parent_id: str
    drop_rows: list[int]
    relabel: list[LabelEdit]
    append: str | None
    name: str | None


def revise(context: Context, revision: Revision, ticket: Ticket | None) -> str:
    parent = context.database.load(Dataset, revision.parent_id)
    other = None if revision.append is None else context.database.load(Dataset, revision.append)
    new_labels = _new_labels(revision, parent)
    kept = np.delete(np.arange(parent.n_rows), revision.drop_rows)
    if other and not parent.sparse:
        check_size((len(kept) + other.n_rows) * parent.n_features, 0, context.limits)
    table = table_of(context, parent, kept)
    changes = Changes(
        drop_rows=sorted(set(revision.drop_rows)),
        relabel=[],
        append=revision.append,
        appended_rows=other.n_rows if other else 0,
    )
    codes = codes_in(table, parent, list(new_labels.values()), "relabel")
    places = np.searchsorted(kept, list(new_labels)).tolist()
    for row, place, code in zip(new_labels, places, codes.tolist(), strict=True):
        previous, table.label_codes[place] = table.labels[table.label_codes[place]], code
        changes["relabel"].append(
            Relabelling(row=row, label=table.labels[code], previous_label=previous)
        )
    if other:
        more = table_of(context, other, np.arange(other.n_rows))
        codes = codes_of_appended(table, parent, other)
        more = replace(more, label_codes=codes[more.label_codes])
        table, more = grouped_alike(table, more)
        check_merges(table, more)
        table = appended(table, more)
        check_size(table.cells.size, 0, context.limits)
    table = tidied(context, table, parent)
    origin = msgspec.json.encode(
        [parent.sha256, other and other.sha256, changes | {"append": None}]
    )
    new = NewTable(table, revision.name or parent.name, hashlib.sha256(origin).hexdigest())
    dataset = describe_table(new)
    dataset.parent_id, dataset.changes = parent.id, changes
    with publishing(context, dataset, table) as session:
        idempotency.remember(context, session, ticket, dataset.id)
    return dataset.id


def _new_labels(revision: Revision, parent: Dataset) -> dict[int, Label]:
    """Check the rows that the request names, and give the new label of each, in their order."""
    if not (revision.drop_rows or revision.relabel or revision.append):
        raise InvalidError("The revision changes nothing. Give drop_rows, relabel or append.")
    named = {"drop_rows": revision.drop_rows, "relabel": [one["row"] for one in revision.relabel]}
    for field, rows in named.items():
        if (row := max(rows, default=0)) >= parent.n_rows:
            raise InvalidError(
                f"{field}: the dataset has rows 0 to {parent.n_rows - 1}, but no row {row}. Rows "
                "count from 0, and are not the file's lines.",
                row=row,
            )
    if both := sorted(set(named["drop_rows"]) & set(named["relabel"])):
        raise InvalidError(
            f"drop_rows and relabel both name row {both[0]}. Choose one.", row=both[0]
        )
    labels: dict[int, Label] = {}
    for one in revision.relabel:
        if isinstance(text := one["label"], str) and (not text.strip() or "\0" in text):
            raise InvalidError(f"relabel: the label of row {one['row']} is empty or holds a NUL.")
        if labels.setdefault(row := one["row"], one["label"]) != one["label"]:
            raise InvalidError(f"relabel: row {row} is given two labels. Give it one.", row=row)
    return dict(sorted(labels.items()))

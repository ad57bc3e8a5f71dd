"""Make a dataset's revision, and store it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypedDict

import msgspec
import numpy as np
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.datasets import Blocks, Changes, Dataset, Relabelling, pack_id_sample, row_ids
from novikoff.db.tables import find
from novikoff.errors import InvalidError
from novikoff.ingest.table import Detected
from novikoff.learning.cells import Texts
from novikoff.learning.params import Label
from novikoff.revisions.appending import check_appendable
from novikoff.revisions.draft import Draft
from novikoff.revisions.editing import codes_in, codes_of_appended, head_of
from novikoff.revisions.grouping import group_column, grouped, some_ids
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
    append: str | list[str] | None
    name: str | None

    @property
    def appended(self) -> list[str]:
        return [self.append] if isinstance(self.append, str) else self.append or []


def revise(context: Context, revision: Revision, ticket: Ticket | None) -> str:
    with context.database.read() as session:
        parent, *others = (
            find(session, Dataset, one, options=[undefer(Dataset.id_sample)])
            for one in (revision.parent_id, *revision.appended)
        )
    new_labels, draft = _new_labels(revision, parent), Draft(context, parent)
    changes = Changes(
        drop_rows=sorted(set(revision.drop_rows)),
        relabel=_relabel(context, draft, new_labels),
        append=None if isinstance(revision.append, list) else revision.append,
        appended_rows=sum(one.n_rows for one in others),
    )
    if isinstance(revision.append, list):
        changes["appended"] = [{"dataset_id": x.id, "n_rows": x.n_rows} for x in others]
    draft.parts[0].dropped = np.array(changes["drop_rows"], np.int64)
    ids = cache(partial(some_ids, context))
    if others:
        draft.group_column = group_column([parent, *others], ids)
    for other in others:
        _append(draft, other, is_one_of_several=len(others) > 1)
    if others and all("first_line" in one.detected for one in (parent, *others)):
        _join_decisions(draft.head.detected, others)
    name = revision.name or parent.name
    dataset, publishing = draft.finish(name, _sha256(draft, changes), is_in_request=True)
    dataset.changes = changes
    if parent.has_ids and not dataset.has_groups:
        dataset.id_sample = _id_sample(context, draft, ids)
    with publishing as session:
        idempotency.remember(context, session, ticket, dataset.id)
    return dataset.id


def _relabel(context: Context, draft: Draft, labels: dict[int, Label]) -> list[Relabelling]:
    part, known = draft.parts[0], draft.head.labels
    part.relabelled = np.array(list(labels), np.int64)
    part.new_labels = codes_in(known, part.dataset, list(labels.values()), "relabel")
    blocks = context.instance(Blocks).scan(part.dataset, part.relabelled)
    previous = (code for _, block in blocks for code in block.label_codes)
    return [
        Relabelling(row=row, label=known[code], previous_label=known[before])
        for row, code, before in zip(labels, part.new_labels, previous, strict=True)
    ]


def _append(draft: Draft, other: Dataset, is_one_of_several: bool) -> None:
    try:
        codes = codes_of_appended(draft.head.labels, draft.parts[0].dataset, other)
        check_appendable(draft.head, grouped(head_of(other), draft.group_column, draft.head))
    except InvalidError as fault:
        if not is_one_of_several:
            raise
        raise InvalidError(f"Dataset {other.id}: {fault.detail}", **fault.facts) from None
    draft.append(other, codes)
    detected = draft.head.detected
    for name, merged in other.detected.get("respelled_categories", {}).items():
        known = detected.get("respelled_categories", {})
        detected["respelled_categories"] = known | {name: merged | known.get(name, {})}


def _join_decisions(detected: Detected, later: list[Dataset]) -> None:
    """Make what was decided about a file's first piece hold for the whole file."""
    for piece in later:
        if labels := piece.detected.get("respelled_labels"):
            detected["respelled_labels"] = labels | detected.get("respelled_labels", {})
        if piece.detected.get("decimal_is_known") and not detected.get("decimal_is_known"):
            detected["decimal"], detected["decimal_is_known"] = piece.detected["decimal"], True
    del detected["first_line"]
    detected.pop("counts", None)
    detected.pop("date_styles", None)
    if detected.pop("is_like_sample", False):
        del detected["like"]


def _sha256(draft: Draft, changes: Changes) -> str:
    """It goes by what the datasets hold, and not by their ids."""
    parent, *others = (part.dataset.sha256 for part in draft.parts)
    content = {key: one for key, one in changes.items() if key != "appended"}
    origin = [parent, " ".join(others) or None, content | {"append": None}]
    return hashlib.sha256(msgspec.json.encode(origin)).hexdigest()


def _id_sample(context: Context, draft: Draft, ids: Callable[[Dataset], Texts]) -> bytes | None:
    """Hand the sample on, unless that means to read a large dataset that has none."""
    datasets = [part.dataset for part in draft.parts]
    if len(datasets) == 1 and not datasets[0].id_sample:
        return None
    dropped = set(row_ids(context, datasets[0], draft.parts[0].dropped.tolist()))
    kept = np.array([one for one in ids(datasets[0]) if one not in dropped], object)
    together = np.concatenate([kept, *map(ids, datasets[1:])])
    return pack_id_sample(together, sum(one.n_rows for one in datasets))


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

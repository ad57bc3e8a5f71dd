"""Put the rows of one table below those of another, column by column."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.categories import merged_categories
from novikoff.ingest.columns.special import NO_GROUP
from novikoff.ingest.table import Table
from novikoff.learning.cells import Cells, parts_of, with_texts
from novikoff.revisions.optional import joined_optional, without_features


def appended(table: Table, more: Table) -> Table:
    """The label codes of both are places among the first one's labels."""
    if sparse.issparse(table.cells) != sparse.issparse(more.cells):
        raise _refusal(
            "is sparse where the parent is dense, or the other way round. Upload its rows in the "
            "parent's format"
        )
    categories, optional = dict(table.categories), joined_optional(table, more)
    more = _features_only(table, more)
    cells = (
        _sparse_cells(table, more)
        if sparse.issparse(table.cells)
        else _dense_cells(table, more, categories)
    )
    count = len(table.label_codes) + len(more.label_codes)
    fillers: dict[str, Any] = {
        "label_codes": 0,
        "lines": 0,
        "weights": 1.0,
        "ids": np.array("", object),
    }
    fillers["groups"] = NO_GROUP + np.arange(count)
    per_row: dict[str, Any] = {}
    for name, filler in fillers.items():
        ours, theirs = vars(table)[name], vars(more)[name]
        if ours is not None or theirs is not None:
            filled = per_row[name] = np.array(np.broadcast_to(filler, count))
            for part, values in zip(
                np.split(filled, [len(table.label_codes)]), (ours, theirs), strict=True
            ):
                part[:] = part if values is None else values
    if "groups" in per_row:  # Each table has numbered its lone rows from the same start.
        per_row["groups"] = np.where(
            per_row["groups"] < NO_GROUP, per_row["groups"], fillers["groups"]
        )
    table = replace(table, group_names=list(dict.fromkeys(table.group_names + more.group_names)))
    return replace(table, cells=cells, categories=categories, optional=optional, **per_row)


def check_merges(table: Table, more: Table) -> None:
    """Refuse new rows whose upload took one of the table's categories for another."""
    if not (table.categories and more.categories):
        return
    more = _features_only(table, more)
    for column, other in enumerate(_columns(table, more)):
        name = more.feature_names[other] if more.feature_names else f"x{other}"
        for written, read in merged_categories(more.detected, name).items():
            if written in table.categories.get(column, ()):
                raise _refusal(
                    f"has {quoted(written)} read as {quoted(read)} in column {quoted(name)}, which "
                    "the parent tells apart. Upload it with the column in `categorical`"
                )


def _features_only(table: Table, more: Table) -> Table:
    return without_features(more, {one.column["name"] for one in table.optional})


def _sparse_cells(table: Table, more: Table) -> Cells:
    if table.feature_names != more.feature_names:
        raise _refusal(
            "names its features otherwise than the parent. Give them the same names, in the same "
            "order"
        )
    bases = {one.detected["index_base"] for one in (table, more) if "index_base" in one.detected}
    if len(bases) > 1:
        raise _refusal(
            "counts its features otherwise. Upload it with "
            f"index_base={table.detected['index_base']}"
        )
    parts = [sparse.csr_array(one.cells) for one in (table, more)]
    width = max(part.shape[1] for part in parts)
    for part in parts:
        part.resize((part.shape[0], width))
    return sparse.vstack(parts, "csr")


def _dense_cells(table: Table, more: Table, categories: dict[int, list[str]]) -> Cells:
    """`categories` gain those that only the new rows have."""
    (ours, our_texts), (theirs, their_texts) = parts_of(table.cells), parts_of(more.cells)
    columns = _columns(table, more)
    numbers, texts = np.concatenate([ours, theirs[:, columns]]), {}
    for column, other in enumerate(columns):
        added, kinds = numbers[len(ours) :, column], (_kind(table, column), _kind(more, other))
        is_known = ~np.isnan(added)
        if kinds[0] != kinds[1] and (is_known.any() or "text" in kinds):
            name = quoted(table.feature_names[column] if table.feature_names else column)
            raise _refusal(
                f"has {kinds[1]} in column {name}, where the parent has {kinds[0]}. Upload it with "
                "the parent's `categorical` and `text`"
            )
        if column in our_texts:
            texts[column] = np.concatenate([our_texts[column], their_texts[other]])
        elif column in categories and is_known.any():
            categories[column] = list(dict.fromkeys(categories[column] + more.categories[other]))
            codes = {value: code for code, value in enumerate(categories[column])}
            recoding = np.array([codes[value] for value in more.categories[other]])
            added[is_known] = recoding[added[is_known].astype(np.int64)]
    return with_texts(numbers, texts)


def _columns(table: Table, more: Table) -> list[int]:
    """Find each of the table's columns: by name if both have names, and otherwise by position."""
    ours, theirs, width = table.feature_names, more.feature_names, table.cells.shape[1]
    if ours is None or theirs is None:
        if more.cells.shape[1] != width:
            raise _refusal(f"has {more.cells.shape[1]:,} features, and the parent {width:,}")
        return list(range(width))
    if lacking := sorted(set(ours) - set(theirs)):
        raise _refusal(
            f"lacks the columns {listed(lacking)}. If they were left out when it was read, upload "
            "it again with `keep` or `text`"
        )
    if extra := sorted(set(theirs) - set(ours)):
        raise _refusal(
            f"has the columns {listed(extra)}, which the parent lacks. Upload it again with those "
            "in `drop`"
        )
    places = {name: column for column, name in enumerate(theirs)}
    return [places[name] for name in ours]


def _kind(table: Table, column: int) -> str:
    if column in parts_of(table.cells)[1]:
        return "text"
    return "categories" if column in table.categories else "numbers"


def _refusal(fault: str) -> InvalidError:
    return InvalidError(f"append: that dataset {fault}.", fields=["append"])

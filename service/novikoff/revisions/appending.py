"""Lay out the rows of one table as another's are, column by column, so that they can follow it."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.categories import merged_categories
from novikoff.ingest.table import Table
from novikoff.learning.cells import parts_of, with_texts
from novikoff.revisions.optional import has_optional_of, optional_as, without_features


def conformed(table: Table, more: Table) -> Table:
    """Give a copy of `more` with the columns of `table`. It keeps its own lists of categories."""
    optional, more = optional_as(table, more), _features_only(table, more)
    if sparse.issparse(table.cells):
        _check_sparse_features(table, more)
        cells = parts_of(more.cells)[0]
        cells = cells if sparse.issparse(cells) else np.nan_to_num(cells)
        return replace(more, cells=sparse.csr_array(cells), categories={}, optional=optional)
    # A model may have been switched between a sparse and a dense run since its feedback came.
    if isinstance(more.cells, sparse.csr_array):
        more = replace(more, cells=more.cells.toarray())
    return replace(_in_dense_columns(table, more), optional=optional)


def has_columns_of(table: Table, more: Table) -> bool:
    """Say whether `conformed` would leave every cell of `more` as it is."""
    if not has_optional_of(table, more) or _features_only(table, more) is not more:
        return False
    if sparse.issparse(table.cells) or sparse.issparse(more.cells):
        return bool(sparse.issparse(table.cells) and sparse.issparse(more.cells))
    ours, theirs = ((one.categories.keys(), parts_of(one.cells)[1].keys()) for one in (table, more))
    return ours == theirs and _columns(table, more) == list(range(table.cells.shape[1]))


def widened(head: Table, more: Table) -> Table:
    """Give a table of no rows whatever `more` has beyond it, such as weights or sparse features."""
    gained: dict[str, Any] = {
        name: vars(more)[name][:0]
        for name in ("weights", "groups", "ids")
        if vars(more)[name] is not None
    }
    if more.cells.shape[1] > head.cells.shape[1]:
        gained["cells"] = more.cells[:0]
    names = list(dict.fromkeys(head.group_names + more.group_names))
    return replace(head, group_names=names, **gained)


def check_appendable(table: Table, more: Table) -> None:
    if sparse.issparse(table.cells) != sparse.issparse(more.cells):
        raise _refusal(
            "is sparse where the parent is dense, or the other way round. Upload its rows in the "
            "parent's format"
        )
    conformed(table, more)
    _check_merges(table, more)


def _check_merges(table: Table, more: Table) -> None:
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


def _check_sparse_features(table: Table, more: Table) -> None:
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


def _in_dense_columns(table: Table, more: Table) -> Table:
    (numbers, texts), columns = parts_of(more.cells), _columns(table, more)
    for column, other in enumerate(columns):
        kinds = _kind(table, column), _kind(more, other)
        if kinds[0] != kinds[1] and ("text" in kinds or not np.isnan(numbers[:, other]).all()):
            name = quoted(table.feature_names[column] if table.feature_names else column)
            raise _refusal(
                f"has {kinds[1]} in column {name}, where the parent has {kinds[0]}. Upload it with "
                "the parent's `categorical` and `text`"
            )
    texts = {column: texts[columns[column]] for column in parts_of(table.cells)[1]}
    categories = {column: more.categories.get(columns[column], []) for column in table.categories}
    return replace(more, cells=with_texts(numbers.take(columns, 1), texts), categories=categories)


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

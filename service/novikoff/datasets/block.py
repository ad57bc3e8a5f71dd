"""Some rows in memory, and the form in which a block of them is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from novikoff.db import blobs
from novikoff.ingest.columns.special import NO_GROUP
from novikoff.ingest.optional import OptionalCells, Written
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells, TextCells, Texts, parts_of, stacked, with_texts
from novikoff.learning.flat import Flat, narrowed

BLOCK_CELLS = 1 << 17
_MOST_BLOCK_CHARACTERS = 1 << 22
_ID_BYTES = 80
_NARROW_TYPES = (np.uint8, np.int16, np.float32)
_FEWEST_NARROWED_ROWS = 16
# What a row may have beside its cells, each with its type in memory.
_PER_ROW = {
    "label_codes": np.int64,
    "lines": np.int64,
    "weights": np.float64,
    "groups": np.int64,
    "ids": object,
    "group_texts": object,
}
# What a row has if it lacks one of those, among rows that have it.
_FILLERS = {"lines": 0, "weights": 1.0, "groups": NO_GROUP, "ids": "", "group_texts": ""}


@dataclass(frozen=True)
class Block:
    cells: Cells
    label_codes: Integers
    lines: Integers | None = None
    weights: Floats | None = None
    groups: Integers | None = None
    """Rows of one group have the same code."""
    ids: Texts | None = None
    group_texts: Texts | None = None
    """The name of each row's group. Older blocks have only the groups' numbers."""

    @classmethod
    def of(cls, table: Table) -> Self:
        return cls(table.cells, **{name: vars(table)[name] for name in _PER_ROW})

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        rest = concatenated([block.per_row() for block in blocks])
        return cls(stacked(block.cells for block in blocks), **rest)

    @property
    def features(self) -> Features:
        """The cells of rows that have been encoded, or never had text."""
        assert not isinstance(self.cells, TextCells)
        return self.cells

    @property
    def nbytes(self) -> int:
        width = 12 if sparse.issparse(self.cells) else 8
        per_row = 16 + sum(_ID_BYTES for one in (self.ids, self.group_texts) if one is not None)
        return int(self.cells.size * width + per_row * len(self.label_codes))

    def take(self, rows: slice | Integers) -> "Block":
        return Block(self.cells[rows], **{name: one[rows] for name, one in self.per_row().items()})

    def per_row(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in _PER_ROW if vars(self)[name] is not None}

    def pack(self) -> bytes:
        content: Flat = {
            name: narrowed(values) if values.dtype.kind == "i" else values
            for name, values in self.per_row().items()
        }
        if self.ids is not None:
            content["ids"] = self.ids.tolist()
        if self.group_texts is not None:
            written = Written.of(self.group_texts)
            content["group_texts"] = [written.values, narrowed(written.codes)]
        cells, texts = parts_of(self.cells)
        if isinstance(cells, np.ndarray):
            content |= _packed_cells(cells)
        else:
            content["values"], content["shape"] = cells.data, list(map(int, cells.shape))
            content["columns"], content["starts"] = narrowed(cells.indices), narrowed(cells.indptr)
        if texts:
            content["texts"] = {column: values.tolist() for column, values in texts.items()}
        return blobs.pack(content)

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        return cls.from_flat(blobs.unpack(blob))

    @classmethod
    def from_flat(cls, content: Flat, without: Iterable[str] = ()) -> Self:
        if "cells" in content:
            cells = content["cells"]
        elif "narrowed" in content:
            cells = np.empty(content["shape"])
            for columns, values in content["narrowed"]:
                cells.T[columns] = values
        else:
            places = (content[part].astype(np.int32) for part in ("columns", "starts"))
            cells = sparse.csr_array((content["values"], *places), tuple(content["shape"]))
        texts = {at: np.array(values, object) for at, values in content.get("texts", {}).items()}
        names = content.keys() & _PER_ROW.keys() - set(without)
        if "group_texts" in names:
            content = content | {"group_texts": Written(*content["group_texts"]).texts()}
        more = {name: np.asarray(content[name], _PER_ROW[name]) for name in names}
        return cls(with_texts(cells, texts), **more)


def _packed_cells(cells: Floats) -> Flat:
    """Keep each column in the first type that gives back its very bits, if that saves room."""
    left, groups = np.arange(cells.shape[1]), []
    for kind in _NARROW_TYPES if len(cells) >= _FEWEST_NARROWED_ROWS else ():
        # The first rows rule out most of the columns that do not fit.
        likely = left[_fit(cells[:_FEWEST_NARROWED_ROWS].T[left], kind)]
        values = cells.T[likely]
        if (fits := _fit(values, kind)).any():
            groups.append((narrowed(likely[fits]), values[fits].astype(kind)))
            left = np.setdiff1d(left, likely[fits], assume_unique=True)
    if 8 * sum(8 * values.size - values.nbytes for _, values in groups) <= cells.nbytes:
        return {"cells": cells}
    return {"shape": list(cells.shape), "narrowed": [*groups, (narrowed(left), cells.T[left])]}


def _fit(columns: Floats, kind: type) -> Any:
    with np.errstate(all="ignore"):
        again = columns.astype(kind).astype(np.float64)
    return (again.view(np.int64) == columns.view(np.int64)).all(1)


def filled(per_row: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Give rows those of these things that they lack."""
    count, lacking = len(per_row["label_codes"]), set(names) - per_row.keys()
    return per_row | {name: np.full(count, _FILLERS[name], _PER_ROW[name]) for name in lacking}


def concatenated(parts: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Join the `per_row` of several blocks."""
    names = {name for part in parts for name in part}
    parts = [filled(part, names) for part in parts]
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def block_rows(table: Table) -> int:
    """Choose how many rows go in a block."""
    n_rows = len(table.label_codes)
    # Long texts beside few features would make blocks too large to write in one transaction.
    written = (one.cells.values for one in table.optional if one.column["kind"] != "category")
    characters = sum(sum(map(len, values)) for values in written)
    by_cells = BLOCK_CELLS * n_rows // max(table.cells.size, n_rows, 1)
    return int(max(1, min(by_cells, _MOST_BLOCK_CHARACTERS * n_rows // max(1, characters))))


def pack_optional(optional: OptionalCells) -> bytes:
    """Each optional column is stored by itself, so that a run loads only those that it uses."""
    if optional.column["kind"] == "category":
        return blobs.pack({"codes": narrowed(optional.cells.codes)})
    cells = optional.cells.compacted()
    return blobs.pack({"values": cells.values, "codes": narrowed(cells.codes)})

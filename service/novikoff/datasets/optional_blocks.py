"""How optional columns are stored: each by itself, so that a run loads only those it uses."""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa

from novikoff.datasets.tables import Dataset, OptionalBlock
from novikoff.db import blobs
from novikoff.db.database import Database
from novikoff.errors import NotFoundError
from novikoff.ingest.optional import OptionalCells, Written
from novikoff.learning.flat import Flat, narrowed

_MOST_BLOCK_CHARACTERS = 1 << 22


def most_block_rows(optional: Sequence[OptionalCells], n_rows: int) -> int:
    """Long texts beside few features would make blocks too large to write in one transaction."""
    written = (one.cells.values for one in optional if one.column["kind"] != "category")
    characters = sum(sum(map(len, values)) for values in written)
    return max(1, _MOST_BLOCK_CHARACTERS * n_rows // max(1, characters))


def pack_categories(optional: Sequence[OptionalCells]) -> bytes | None:
    packed = {
        one.column["name"]: blobs.pack({"values": one.cells.values[:-1]}, compress=True)
        for one in optional
        if one.column["kind"] == "category"
    }
    return blobs.pack(packed) if packed else None


def pack_cells(optional: OptionalCells) -> bytes:
    if optional.column["kind"] == "category":
        return blobs.pack({"codes": narrowed(optional.cells.codes)})
    cells = optional.cells.compacted()
    return blobs.pack({"values": cells.values, "codes": narrowed(cells.codes)})


def load_cells(database: Database, dataset: Dataset, name: str, blocks: range) -> Written:
    position = [one["name"] for one in dataset.optional_columns].index(name)
    query = (
        sa.select(OptionalBlock.content)
        .filter_by(dataset_id=dataset.id, position=position)
        .where(OptionalBlock.block.between(blocks[0], blocks[-1]))
        .order_by(OptionalBlock.block)
    )
    with database.read() as session:
        parts: list[Flat] = list(map(blobs.unpack, session.scalars(query)))
    if len(parts) < len(blocks):
        raise NotFoundError(f"Dataset {dataset.id} has been deleted.")
    codes = [part["codes"].astype(np.int64) for part in parts]
    if (categories := dataset.categories_of(name)) is not None:
        return Written([*categories, ""], np.concatenate(codes))
    return Written.joined(list(map(Written, (part["values"] for part in parts), codes)))

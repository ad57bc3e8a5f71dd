"""Read a stored dataset to score, a part at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset
from novikoff.ingest.columns.row_ids import id_name
from novikoff.ingest.parts.rows import FilePosition, Part, PartRows
from novikoff.predicting.model import Model
from novikoff.runs import Alignment, view_for
from novikoff.serving import encoding_for


def aligned(model: Model, dataset: Dataset) -> tuple[Dataset, Alignment]:
    """Raises if the dataset has other columns than the model. Its labels play no part."""
    view = view_for(dataset, model.encoding)
    return view, Alignment.of(view, encoding_for(model, view), view.label_values)


def dataset_parts(
    context: Context, dataset: Dataset, model: Model, most_rows: int, start: FilePosition
) -> Iterator[Part]:
    view, alignment = aligned(model, dataset)
    blocks = context.instance(Blocks)
    name = id_name(dataset.detected) if dataset.has_ids else None

    def read(first: int, end: int) -> PartRows:
        numbers = np.arange(first, end)
        block = blocks.span(view, first, end, with_names=True)
        ids = None if block.ids is None else pa.array(block.ids, pa.string())
        return PartRows(numbers, alignment.apply(block).cells, ids)

    for first in range(start.offset, dataset.n_rows, most_rows):
        end = min(first + most_rows, dataset.n_rows)
        yield Part(partial(read, first, end), FilePosition(end), end / dataset.n_rows, name)

"""Leave the rows that have a wild cell out of a validated run, and say so."""

from dataclasses import dataclass

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection
from novikoff.errors import counted, joined, quoted
from novikoff.learning.validation.wild_cells import WILD, wild_cells


@dataclass(frozen=True)
class WildRows:
    dataset: Dataset
    columns: dict[int, int]
    """The column of each row's wild cell, by the row's number."""

    @classmethod
    def of(cls, context: Context, dataset: Dataset) -> "WildRows":
        blocks, dataset = context.instance(Blocks), dataset.plain

        def find() -> WildRows:
            rows = blocks.whole(dataset)
            return cls(
                dataset, wild_cells(rows.cells, dataset.categories_by_column, rows.label_codes)
            )

        return blocks.cached((dataset.id, "wild rows"), find)

    @property
    def nbytes(self) -> int:
        return 100 * (1 + len(self.columns))

    def taken_from(self, selection: Selection) -> Selection:
        if not self.columns:
            return selection
        numbers = np.arange(self.dataset.n_rows) if selection.rows is None else selection.rows
        return selection.at(np.flatnonzero(~np.isin(numbers, list(self.columns))))

    def as_stored(self, others: dict[int, int]) -> "WildRows":
        """Number those of a sample as its source does, and add the `others` that lie outside it."""
        rows = self.dataset.stored_numbers(np.array(list(self.columns), np.int64)).tolist()
        own = dict(zip(rows, self.columns.values(), strict=True))
        return WildRows(self.dataset.stored, dict(sorted((own | others).items())))

    def warnings(self) -> list[str]:
        if not self.columns:
            return []
        cells = [
            f"row {row} in column {quoted(self.dataset.column_name(column))}"
            for row, column in self.columns.items()
        ]
        return [
            f"It left out {counted(len(cells), 'row')} with a cell over {WILD} times as far off as "
            f"the rest of its column, which would have swamped the others: {joined(cells, 5)}. "
            "If such a number stands for a gap, upload the file with it in `missing_values`."
        ]

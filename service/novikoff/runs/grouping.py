"""Say which rows of a dataset are one case."""

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset
from novikoff.learning.params import Copies, Validation
from novikoff.learning.validation.grouping import Grouping, group_rows


def copies_of(validation: Validation | None) -> Copies:
    return Copies(validation.copies) if validation and validation.copies else Copies.AUTO


def grouping_of(
    context: Context, dataset: Dataset, validation: Validation | None = None
) -> Grouping:
    """Group all rows of a dataset, so that any selection of them is grouped alike."""
    blocks, copies, dataset = context.instance(Blocks), copies_of(validation), dataset.plain

    def find() -> Grouping:
        rows, categories = blocks.whole(dataset), dataset.categories_by_column
        # A sample is no tally: no piece of a row could be kept from a solver that streams it.
        weights = None if dataset.sampled else rows.weights
        found = group_rows(rows.cells, categories, rows.label_codes, weights, rows.groups, copies)
        return found.at(None, rows.weights)

    return blocks.cached((dataset.id, "grouping", copies), find)

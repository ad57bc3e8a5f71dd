"""Find the column that `by` names, wherever a dataset keeps it, and group rows by it."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from novikoff.context import Context
from novikoff.datasets import NAMED_FEATURES, Blocks, Dataset
from novikoff.errors import InvalidError, listed, quoted
from novikoff.evaluations.groups import Subgroup, groups_of_numbers, groups_of_values
from novikoff.ingest.columns.special import NO_GROUP, group_number
from novikoff.ingest.date_text import date_text, read_dates
from novikoff.ingest.optional import Written
from novikoff.ingest.table import Columns
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of
from novikoff.learning.params import Label


class Use(Enum):
    FEATURE = auto()
    OPTIONAL = auto()
    IDS = auto()
    GROUPS = auto()
    WEIGHTS = auto()
    LABEL = auto()


@dataclass(frozen=True)
class ByColumn:
    name: str
    use: Use
    position: int = 0
    """That of a feature."""


def find_column(dataset: Dataset, wanted: str) -> ByColumn:
    """A name also matches in another case, if that can mean only one column."""
    position = Columns(dataset.n_features, dataset.feature_names, {}).position(wanted)
    if position is not None:
        return ByColumn(wanted, Use.FEATURE, position)
    columns = _named_columns(dataset)
    alike = [name for name in columns if name.casefold() == wanted.casefold()]
    if wanted in columns or len(alike) == 1:
        return columns.get(wanted) or columns[alike[0]]
    for name in dataset.detected.get("drop", ()):
        if name.casefold() == wanted.casefold():
            raise InvalidError(_not_stored(dataset, name), fields=["by"], column=name)
    raise InvalidError(
        f"by: the dataset has no column {quoted(wanted)}. Its columns are "
        f"{listed(list(columns), 40)}.",
        fields=["by"],
        column=wanted,
    )


def groups_by(
    context: Context, dataset: Dataset, column: ByColumn, rows: Integers
) -> list[Subgroup]:
    """The groups' places are among these `rows`, which are in order."""
    blocks = context.instance(Blocks)
    if column.use in (Use.OPTIONAL, Use.IDS):
        written = blocks.optional(dataset, column.name).take(rows)
        styles = {one["name"]: one.get("date_style") for one in dataset.usable_columns}
        if style := styles.get(column.name):
            return groups_of_numbers(read_dates(written.values, style)[written.codes], _day)
        distinct = Written.of(written.values)  # Each block has listed its own.
        return groups_of_values(distinct.values, distinct.codes[written.codes])
    if column.use is Use.WEIGHTS:  # A sample has changed those of rare labels.
        weights = blocks.gather(dataset.stored, dataset.stored_numbers(rows)).weights
        return groups_of_numbers(np.ones(len(rows)) if weights is None else weights)
    whole = blocks.whole(dataset)
    if column.use is Use.LABEL:
        return groups_of_values(dataset.label_values, whole.label_codes[rows])
    if column.use is Use.GROUPS and whole.groups is not None:
        return _of_groups(dataset.group_names, whole.groups[rows])
    (numbers, texts), at = parts_of(whole.cells), column.position
    categories = dataset.categories_by_column.get(at)
    if categories is not None or at in texts:
        written = Written.of_feature(whole.cells, at, categories).take(rows)
        return groups_of_values(written.values, written.codes)
    cells = numbers[:, at] if isinstance(numbers, np.ndarray) else numbers[:, [at]].toarray()[:, 0]
    return groups_of_numbers(cells[rows])


def _named_columns(dataset: Dataset) -> dict[str, ByColumn]:
    """Of two uses of one name, the earlier tells more."""
    count = dataset.n_features if dataset.feature_names else min(dataset.n_features, NAMED_FEATURES)
    found = [ByColumn(dataset.column_name(at), Use.FEATURE, at) for at in range(count)]
    found += [ByColumn(one["name"], Use.OPTIONAL) for one in dataset.optional_columns]
    for use, is_stored, option, usual_name in (
        (Use.IDS, dataset.has_ids, "id_column", "id"),
        (Use.GROUPS, dataset.has_groups, "group_column", "group"),
        (Use.WEIGHTS, dataset.has_weights, "weight_column", "weight"),
        (Use.LABEL, True, "label_column", "label"),
    ):
        if is_stored:
            found.append(ByColumn(str(dataset.detected.get(option) or usual_name), use))
    columns: dict[str, ByColumn] = {}
    for one in found:
        columns.setdefault(one.name, one)
    return columns


def _not_stored(dataset: Dataset, name: str) -> str:
    # Without names, columns are matched by position, so the run could not pass over one more.
    option = "keep" if dataset.feature_names else "id_column"
    return (
        f"by: column {quoted(name)} was left out when the dataset was read, so its cells were "
        f"never stored. Upload the file again with like={dataset.id} and that column in "
        f"`{option}`, and evaluate on the new dataset. The run will not use the column."
    )


def _of_groups(names: list[str], groups: Integers) -> list[Subgroup]:
    """A group whose name was not stored goes by its number, as the dataset's rows show it."""
    known = {group_number(name): name for name in names} | {NO_GROUP: ""}
    # Listing the named ones first makes them win ties of size.
    numbers = [*known, *np.setdiff1d(groups[groups < NO_GROUP], list(known)).tolist()]
    order = np.argsort(numbers)
    codes = order[np.searchsorted(numbers, np.minimum(groups, NO_GROUP), sorter=order)]
    values: list[Label] = [known.get(number, number) for number in numbers]
    return groups_of_values(values, codes)


def _day(seconds: float) -> str:
    return date_text(seconds).removesuffix(" 00:00:00")

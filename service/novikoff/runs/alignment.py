"""Line a dataset up with the columns and labels that a run was first trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from novikoff.datasets import Block, Dataset, check_respelled, counterparts
from novikoff.errors import InvalidError, joined, quoted
from novikoff.ingest.categories import UNSEEN, CategoryCodes, merged_categories, narrow_code
from novikoff.ingest.gaps import Gaps
from novikoff.ingest.optional import OptionalColumn, UsedColumn, used_columns
from novikoff.learning.arrays import Features, Integers
from novikoff.learning.cells import Cells, parts_of, with_texts
from novikoff.learning.encoding import Encoding, Inputs
from novikoff.learning.params import Label


@dataclass(frozen=True)
class Alignment:
    encoding: Inputs
    columns: Integers | None
    """The dataset's column for each of the run's, where their order differs."""
    recodings: dict[int, Integers]
    """For a column of the run, its code for each of the dataset's categories."""
    label_codes: Integers
    changes_cells: bool

    @classmethod
    def of(cls, dataset: Dataset, encoding: Inputs, labels: list[Label]) -> Self:
        """Raises InvalidError if the dataset has other columns, or a label that is new.

        The blocks to `apply` it to are those of `view_for(dataset, encoding)`.
        """
        dataset = view_for(dataset, encoding)
        _check_index_base(dataset, encoding)
        # What was done to the labels of the run's own file is no surprise to it.
        if dataset.detected.get("respelled_labels") != encoding.detected.get("respelled_labels"):
            check_respelled(labels, dataset)
        columns = _columns(dataset, encoding)
        _check_texts(dataset, encoding, columns)
        recodings = _recodings(dataset, encoding, columns)
        same_shape = (dataset.n_features, dataset.sparse) == (encoding.n_columns, encoding.sparse)
        changes = columns is not None or bool(recodings) or not same_shape
        return cls(encoding, columns, recodings, _label_codes(dataset, labels), changes)

    def apply(self, block: Block) -> Block:
        cells = self._cells(block.cells) if self.changes_cells else block.cells
        return Block(cells, self.label_codes[block.label_codes])

    def _cells(self, cells: Cells) -> Cells:
        numbers, texts = parts_of(cells)
        if self.columns is not None:
            texts = {at: texts[self.columns[at]] for at in self.encoding.text_columns}
        return with_texts(self._numbers(numbers), texts)

    def _numbers(self, cells: Features) -> Features:
        if self.columns is not None:
            cells = cells[:, self.columns]
        if not isinstance(cells, np.ndarray):
            cells = csr_array(cells, copy=True)
            cells.resize((cells.shape[0], self.encoding.n_columns))
            cells.sort_indices()
            return cells if self.encoding.sparse else cells.toarray()
        if self.encoding.sparse:  # There a missing cell can only mean zero.
            cells = csr_array(np.nan_to_num(cells))
            cells.resize((cells.shape[0], self.encoding.n_columns))
            return cells
        cells = np.array(cells, order="C")
        for column, codes in self.recodings.items():
            known = ~np.isnan(cells[:, column])
            cells[known, column] = codes[cells[known, column].astype(np.int64)]
        return cells


def view_for(dataset: Dataset, encoding: Inputs) -> Dataset:
    """Give the dataset with the optional columns that the encoding has, read as it reads them."""
    used = used_columns(encoding.detected)
    if not used:
        return dataset.plain
    if dataset.plain.sparse:
        names = joined([quoted(one["name"]) for one in used])
        raise InvalidError(f"The run was trained on {names}, which sparse rows cannot hold.")
    wanted = [_as_in(dataset.plain, one, encoding) for one in used]
    known = {
        theirs["name"]: encoding.categories.get(ours["column"], [])
        for ours, theirs in zip(used, wanted, strict=True)
    }
    return dataset.viewed(wanted, known)


def lacking_columns(dataset: Dataset, encoding: Inputs) -> list[str]:
    """Name the encoding's optional columns that the dataset does not hold in any way."""
    plain, used = dataset.plain, used_columns(encoding.detected)
    held = {one["name"] for one in plain.optional_columns} | {plain.detected.get("id_column")}
    held.update(map(plain.column_name, range(plain.n_features if used else 0)))
    return [one["name"] for one in used if _name_in(plain, one, encoding) not in held]


def _name_in(dataset: Dataset, used: UsedColumn, encoding: Inputs) -> str:
    """Match by name if both have names, else by position."""
    if dataset.feature_names and _has_names(encoding):
        names = [*dataset.feature_names, *(one["name"] for one in dataset.optional_columns)]
        alike = [name for name in names if name.casefold() == used["name"].casefold()]
        return alike[0] if len(set(alike)) == 1 else used["name"]
    if "index" not in used or dataset.n_features == encoding.n_columns:
        return dataset.column_name(min(used["column"], dataset.n_features - 1))
    by_index = {one.get("index"): one["name"] for one in dataset.optional_columns}
    return by_index.get(used["index"], used["name"])


def _has_names(encoding: Inputs) -> bool:
    return bool(encoding.names) and not encoding.detected.get("names_are_made_up")


def _as_in(dataset: Dataset, used: UsedColumn, encoding: Inputs) -> OptionalColumn:
    """Dates go by the run's order of day and month, unless the dataset's own cells show one."""
    wanted = OptionalColumn(name=_name_in(dataset, used, encoding), kind=used["kind"])
    if "index" in used:
        wanted["index"] = used["index"]
    if "date_style" in used:
        styles = {one["name"]: one.get("date_style") for one in dataset.usable_columns}
        own = styles.get(wanted["name"])
        wanted["date_style"] = used["date_style"] if own is None or own == "plain" else own
    return wanted


def widened(encoding: Encoding, dataset: Dataset) -> Encoding:
    """Make room for features that only the new sparse rows have. Their weights start at 0."""
    if not dataset.sparse or dataset.feature_names or dataset.n_features <= encoding.n_columns:
        return encoding
    if encoding.names or encoding.changes() or not encoding.sparse:
        raise InvalidError(
            f"The dataset has {dataset.n_features:,} features, but the run was trained on "
            f"{encoding.n_columns:,}. Only a run on plain sparse rows can take on more."
        )
    return encoding.with_inputs(n_columns=dataset.n_features)


def _check_index_base(dataset: Dataset, encoding: Inputs) -> None:
    theirs, ours = dataset.detected.get("index_base"), encoding.detected.get("index_base")
    if None not in (theirs, ours) and theirs != ours:
        raise InvalidError(
            f"The dataset's features were counted from {theirs}, but the run's from {ours}. "
            f"Number them as in the run's file, and upload them with index_base={ours}."
        )


def _columns(dataset: Dataset, encoding: Inputs) -> Integers | None:
    """Match by name if both have names, else by position. Sparse rows may differ in width."""
    theirs, ours = dataset.feature_names, encoding.names
    if theirs is None or ours is None or not _are_both_named(dataset, encoding):
        if dataset.n_features != encoding.n_columns and not dataset.sparse:
            raise InvalidError(
                f"The dataset has {dataset.n_features} features, but the run was trained on "
                f"{encoding.n_columns}."
            )
        return None
    if theirs == ours:
        return None
    if set(theirs) != set(ours):  # Files for predict may differ in case, too.
        respelled = {name.casefold(): name for name in ours}
        folded = [respelled.get(name.casefold(), name) for name in theirs]
        theirs = folded if len(set(folded)) == len(folded) else theirs
    places = {name: column for column, name in enumerate(theirs)}
    if lacking := [quoted(name) for name in ours if name not in places]:
        options = "`keep` or `text`" if encoding.text_columns else "`keep`"
        raise InvalidError(
            f"The dataset lacks the run's columns {joined(lacking)}. If they were left out when "
            f"it was read, upload it again with {options}."
        )
    # Ids that were the groups of the run's file may be few enough here to be categories.
    unused = set(encoding.detected.get("drop", ()))
    if extra := [quoted(name) for name in sorted(set(theirs) - set(ours) - unused)]:
        raise InvalidError(
            f"The run was not trained on the dataset's columns {joined(extra)}. Upload it again "
            "with those in `drop`."
        )
    return np.array([places[name] for name in ours])


def _are_both_named(dataset: Dataset, encoding: Inputs) -> bool:
    return dataset is dataset.plain or bool(dataset.plain.feature_names and _has_names(encoding))


def _check_texts(dataset: Dataset, encoding: Inputs, columns: Integers | None) -> None:
    found = set(dataset.text_columns)
    if columns is not None:
        found = {ours for ours, theirs in enumerate(columns.tolist()) if theirs in found}
    for column in sorted(found ^ set(encoding.text_columns)):
        sides = ("dataset", "run") if column in found else ("run", "dataset")
        raise InvalidError(
            f"Column {quoted(encoding.column_name(column))} is text in the {sides[0]}, but not in "
            f"the {sides[1]}. Upload the dataset with the same columns in `text` as the run's."
        )


def _recodings(dataset: Dataset, encoding: Inputs, columns: Integers | None) -> dict[int, Integers]:
    found = dataset.categories_by_column
    if columns is not None:
        found = {
            ours: found[theirs] for ours, theirs in enumerate(columns.tolist()) if theirs in found
        }
    if differing := found.keys() ^ encoding.categories.keys():
        column = min(differing)
        if column in found:
            kinds, advice = ("categories", "numbers"), "`keep` reads codes and ids as numbers"
        else:
            kinds, advice = ("numbers", "categories"), "`categorical` makes a column categories"
        raise InvalidError(
            f"Column {quoted(encoding.column_name(column))} holds {kinds[0]} in the dataset, but "
            f"{kinds[1]} in the run. The upload option {advice}."
        )
    recodings = {}
    for column, values in found.items():
        _check_merges(dataset, encoding, column, column if columns is None else columns[column])
        if values == (known := encoding.categories[column]):
            continue
        if encoding.matches_loosely:
            recodings[column] = np.array(list(map(_category_codes(encoding, column).code, values)))
        else:
            codes = {value: code for code, value in enumerate(known)}
            recodings[column] = np.array([narrow_code(value, codes) for value in values])
    return recodings


def _category_codes(encoding: Inputs, column: int) -> CategoryCodes:
    gaps = Gaps(encoding.detected.get("missing_values"))
    merged = merged_categories(encoding.detected, encoding.column_name(column))
    return CategoryCodes(encoding.categories[column], gaps, merged)


def _check_merges(dataset: Dataset, encoding: Inputs, ours: int, theirs: int) -> None:
    """Refuse a column whose upload took one of the run's categories for another."""
    name = dataset.feature_names[theirs] if dataset.feature_names else f"x{theirs}"
    merged = merged_categories(dataset.detected, name)
    if not merged or merged == merged_categories(encoding.detected, encoding.column_name(ours)):
        return
    code_of = _category_codes(encoding, ours).code
    for written, read in merged.items():
        if code_of(written) not in (UNSEEN, code_of(read)):
            raise InvalidError(
                f"In column {quoted(name)} of the dataset, {quoted(written)} was read as "
                f"{quoted(read)}, but the run tells them apart. Upload it again with the column "
                "in `categorical` or `keep`."
            )


def _label_codes(dataset: Dataset, labels: list[Label]) -> Integers:
    theirs = dataset.label_values
    if list(map(repr, theirs)) == list(map(repr, labels)):
        return np.arange(len(labels))
    codes = counterparts(labels, theirs)
    if new := [quoted(label) for label, code in zip(theirs, codes, strict=True) if code is None]:
        raise InvalidError(
            f"The dataset has labels that the run does not know: {joined(new)}. The run's labels "
            f"are {joined([quoted(label) for label in labels])}."
        )
    return np.array(codes)

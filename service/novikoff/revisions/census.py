"""Count what a new dataset has, and give its labels and categories their codes.

What its parts say of themselves is taken as it is. Only the blocks that change are counted anew.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from novikoff.datasets import LABELS, Dataset, feature_key, optional_key
from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.columns.labels import code_labels
from novikoff.ingest.columns.special import check_weights
from novikoff.ingest.optional import OptionalCells, Written
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of
from novikoff.learning.params import Label
from novikoff.limits import Limits

# Beside the columns of categories: the codes of the labels that have a row of some weight.
_WEIGHED = "weighed"

Found = dict[str, set[str]]


class Census:
    def __init__(self, labels: list[Label]) -> None:
        """Every table that is counted has its label codes among these."""
        self._labels = labels
        self.counts = np.zeros(len(labels), np.int64)
        self.n_cells = self.missing_cells = 0
        self._found: Found = defaultdict(set)
        self._doubted: Found = defaultdict(set)
        """What was in a block that changes, and may be in no other."""

    def add(self, table: Table) -> None:
        self._count(table, 1)
        self.look_in(table)

    def take_out(self, table: Table) -> None:
        """Call this for the blocks that change, before any dataset is added."""
        self._count(table, -1)
        for key, values in _present(table).items():
            self._doubted[key] |= values

    def add_dataset(self, dataset: Dataset, head: Table, codes: Integers, changes: bool) -> None:
        np.add.at(self.counts, codes, [one["count"] for one in dataset.labels])
        self.n_cells += dataset.n_cells
        self.missing_cells += dataset.detected.get("missing_cells", 0)
        known = {key: set(one.values) for key, one in _coded(head).items()}
        weightless = dataset.detected.get("weightless_labels", ())
        weighed = codes[[one["label"] not in weightless for one in dataset.labels]]
        for key, values in (known | {_WEIGHED: set(map(str, weighed))}).items():
            self._found[key] |= values - self._doubted[key] if changes else values

    def look_in(self, table: Table) -> None:
        for key, values in _present(table).items():
            self._found[key] |= values

    @property
    def has_doubts(self) -> bool:
        self._doubted[_WEIGHED] -= set(map(str, np.flatnonzero(self.counts == 0)))
        for key, values in self._doubted.items():
            values -= values & self._found[key]
        return any(self._doubted.values())

    def codes(self, head: Table, parent: Dataset, limits: Limits) -> "Codes":
        """Keep only the labels and the categories that some row has, in sort order."""
        used, known = np.flatnonzero(self.counts), self._labels
        if len(used) < min(2, len(parent.labels)):
            left = f"only the label {quoted(known[used[0]])}" if len(used) else "no row"
            raise InvalidError(
                f"The revision would leave {left}. Keep rows of at least two labels."
            )
        labels, codes = code_labels([known[at] for at in used], limits, one_will_do=True)
        if new := [known[code] for code in used if code >= len(parent.labels)]:
            head.warnings.append(f"The parent has no row with the label {listed(new)}.")
        head = replace(head, labels=labels)
        if head.weights is not None:
            weights = np.array([str(code) in self._found[_WEIGHED] for code in used], np.float64)
            check_weights(replace(head, label_codes=codes, weights=weights))
            head.detected.pop("weightless_labels", None)
        label_codes = np.full(len(known), -1)
        label_codes[used] = codes
        return Codes(
            head, label_codes, {key: sorted(self._found[key] - {""}) for key in _coded(head)}
        )

    def _count(self, table: Table, sign: int) -> None:
        self.counts += sign * np.bincount(table.label_codes, minlength=len(self.counts))
        self.n_cells += sign * int(table.cells.size)
        if isinstance(numbers := parts_of(table.cells)[0], np.ndarray):
            self.missing_cells += sign * int(np.isnan(numbers).sum())


class Codes:
    """Those of a new dataset."""

    def __init__(self, head: Table, labels: Integers, categories: dict[str, list[str]]) -> None:
        self.labels = labels
        """The code of each label that was counted, or -1 if no row has it."""
        self._places = {
            key: {value: code for code, value in enumerate([*values, ""])}
            for key, values in categories.items()
        }
        self.head = replace(
            head,
            categories={at: categories[feature_key(at)] for at in head.categories},
            optional=[
                replace(one, cells=replace(one.cells, values=list(self._places.get(key, ()))))
                for key, one in _optional(head)
            ],
        )

    def of_dataset(self, head: Table, label_codes: Integers) -> dict[str, Integers]:
        """Give what each code of a dataset becomes."""
        codes = {key: self._of(key, one.values) for key, one in _coded(head).items()}
        for key in map(feature_key, head.categories):
            codes[key] = codes[key][:-1]  # A missing feature has no code.
        return codes | {LABELS: self.labels[label_codes]}

    def recoded(self, table: Table) -> Table:
        """This changes the table's cells."""
        compact = {key: one.compacted() for key, one in _coded(table).items()}
        codes = {key: self._of(key, one.values)[one.codes] for key, one in compact.items()}
        for column, values in self.head.categories.items():
            written = Written([*values, ""], codes[feature_key(column)])
            parts_of(table.cells)[0][:, column] = written.category_cells()
        optional = [
            replace(one, cells=Written([], codes[key])) if key in codes else one
            for key, one in _optional(table)
        ]
        return replace(table, label_codes=self.labels[table.label_codes], optional=optional)

    def _of(self, key: str, values: list[str]) -> Integers:
        places = self._places[key]
        return np.array([places.get(value, -1) for value in values], np.int64)


def _optional(table: Table) -> list[tuple[str, OptionalCells]]:
    return [(optional_key(position), one) for position, one in enumerate(table.optional)]


def _coded(table: Table) -> dict[str, Written]:
    """Give the columns of categories, be they features or optional."""
    features = {
        feature_key(column): Written.of_feature(table.cells, column, values)
        for column, values in table.categories.items()
    }
    return features | {
        key: one.cells for key, one in _optional(table) if one.column["kind"] == "category"
    }


def _present(table: Table) -> Found:
    codes = table.label_codes if table.weights is None else table.label_codes[table.weights > 0]
    found = {_WEIGHED: set(map(str, _distinct(codes)))}
    for key, one in _coded(table).items():
        found[key] = set(map(one.values.__getitem__, _distinct(one.codes))) - {""}
    return found


def _distinct(codes: Integers) -> list[int]:
    return list(np.flatnonzero(np.bincount(codes)).tolist())

"""Public tables, and seeded splits of them that both sides are given."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import issparse
from sklearn.model_selection import train_test_split

from benchmarks.workloads import real_file
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.reading import read_file
from novikoff.learning.arrays import Floats, Integers
from novikoff.limits import Limits

# Each file's label column, where it is not the one that an upload takes by itself.
LABEL_COLUMNS = {
    "sonar.csv": None,
    "banknote_authentication.csv": None,
    "ionosphere.csv": None,
    "iris.csv": None,
    "breast-cancer-wisconsin.csv": None,
    "mammography.csv": None,
    "wdbc_kaggle.csv": "diagnosis",
    "winequality-red.csv": None,
    "mushrooms.csv": "type",
    "penguins.csv": "species",
    "Smarket_R.csv": None,
    "Default.xlsx": "default",
    "agaricus.txt.train": None,
    "heart_scale": None,
    "seeds_dataset.txt": None,
    "hw1_15_train.dat": None,
    "hw1_18_train.dat": None,
    "diabetes.arff": None,
    "vote.arff": None,
    "titanic.csv": "Survived",
    "telco.csv": None,
    "satellite.csv": None,
    "employee.csv": None,
    "telescope.csv": None,
    "income.csv": None,
    "bank.csv": None,
}


@dataclass(frozen=True)
class Table:
    cells: Floats
    """NaN is a gap, and a category column holds places in its list of categories."""
    labels: np.ndarray
    names: list[str]
    categories: dict[int, list[str]]

    def split(self, seed: int) -> tuple["Table", "Table"]:
        train, test = map(self.at, split_rows(self.labels, seed))
        return train, test

    def at(self, rows: slice | Integers) -> "Table":
        return replace(self, cells=self.cells[rows], labels=self.labels[rows])

    def as_csv(self) -> bytes:
        rows = (
            [*(self._spelled(column, cell) for column, cell in enumerate(cells)), label]
            for cells, label in zip(self.cells.tolist(), self.labels, strict=True)
        )
        return as_csv([*self.names, "label"], rows)

    def _spelled(self, column: int, cell: float) -> str | float:
        if np.isnan(cell):
            return ""
        return self.categories[column][int(cell)] if column in self.categories else cell


def read(name: str) -> Table:
    with real_file(name).open("rb") as file:
        table = read_file(file, name, ReadOptions(label_column=LABEL_COLUMNS[name]), Limits())
    cells = table.cells.toarray() if issparse(table.cells) else table.cells
    names = table.feature_names or [f"x{column}" for column in range(cells.shape[1])]
    return Table(cells, np.array(table.labels)[table.label_codes], names, table.categories)


def split_rows(labels: np.ndarray, seed: int) -> list[Integers]:
    """Give 70% of the rows to train on and 30% to test on, stratified and shuffled."""
    rows = np.arange(len(labels))
    return train_test_split(rows, test_size=0.3, stratify=labels, random_state=seed)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()

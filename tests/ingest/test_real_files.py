"""Public datasets as they are downloaded. They may not be copied into the project."""

import os
from collections import Counter
from pathlib import Path

import pytest

from tests.ingest.files import labels_of, listed, read, rows_for

FOLDER = os.environ.get("NOVIKOFF_TEST_DATA")
pytestmark = pytest.mark.skipif(
    not FOLDER, reason="NOVIKOFF_TEST_DATA does not name a folder of the real files"
)

IRISES = ["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
FILES = {
    "sonar.csv": (None, 60, {"R": 97, "M": 111}),
    "banknote_authentication.csv": (None, 4, {0: 762, 1: 610}),
    "ionosphere.csv": (None, 34, {"g": 225, "b": 126}),
    "iris.csv": (None, 4, dict.fromkeys(IRISES, 50)),
    "breast-cancer-wisconsin.csv": (None, 9, {2: 458, 4: 241}),
    "mammography.csv": (None, 6, {-1: 10923, 1: 260}),
    "wdbc_kaggle.csv": ("diagnosis", 30, {"B": 357, "M": 212}),
    "winequality-red.csv": (None, 11, {3: 10, 4: 53, 5: 681, 6: 638, 7: 199, 8: 18}),
    "mushrooms.csv": ("type", 22, {"e": 4208, "p": 3916}),
    "penguins.csv": ("species", 7, {"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}),
    "Smarket_R.csv": (None, 8, {"Up": 648, "Down": 602}),
    "Default.xlsx": ("default", 3, {"No": 9667, "Yes": 333}),
    "Smarket_title_row.csv": (None, 8, {"Up": 648, "Down": 602}),
    "heart_scale": (None, 13, {-1: 150, 1: 120}),
    "agaricus.txt.train": (None, 126, {0: 3373, 1: 3140}),
    "agaricus.txt.test": (None, 126, {0: 835, 1: 776}),
    "seeds_dataset.txt": (None, 7, {1: 70, 2: 70, 3: 70}),
    "hw1_15_train.dat": (None, 4, {1: 284, -1: 116}),
    "hw1_18_train.dat": (None, 4, {-1: 305, 1: 195}),
    "hw1_18_test.dat": (None, 4, {-1: 351, 1: 149}),
    "diabetes.arff": (None, 8, {"tested_negative": 500, "tested_positive": 268}),
    "vote.arff": (None, 16, {"democrat": 267, "republican": 168}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_real_file_has_its_known_shape_and_labels_and_reads_the_same_for_predict(name):
    label_column, width, counts = FILES[name]
    content = Path(FOLDER, name).read_bytes()
    table = read(content, label_column=label_column)
    assert table.cells.shape == (sum(counts.values()), width)
    assert Counter(labels_of(table)) == counts
    assert listed(rows_for(table, content)) == listed(table.cells)

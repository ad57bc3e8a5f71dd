"""Public datasets as they are downloaded. They may not be copied into the project."""

import csv
import io
import os
from collections import Counter
from pathlib import Path

import pytest

from novikoff.learning.cells import parts_of
from tests.ingest.files import labels_of, listed, read, refusal, rows_for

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
    "income.csv": (None, 13, {0: 24720, 1: 7841}),
    "bank.csv": (None, 16, {"no": 39922, "yes": 5289}),
    "employee.csv": (None, 9, {0: 11428, 1: 3571}),
    "telescope.csv": (None, 10, {"g": 12332, "h": 6688}),
    "satellite.csv": (None, 36, {1: 1533, 2: 703, 3: 1358, 4: 626, 5: 707, 7: 1508}),
    "titanic.csv": ("Survived", 7, {0: 549, 1: 342}),
    "telco.csv": (None, 19, {"No": 5174, "Yes": 1869}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_real_file_has_its_known_shape_and_labels_and_reads_the_same_for_predict(name):
    label_column, width, counts = FILES[name]
    content = Path(FOLDER, name).read_bytes()
    table = read(content, label_column=label_column)
    assert table.cells.shape == (sum(counts.values()), width)
    assert Counter(labels_of(table)) == counts
    assert listed(rows_for(table, content)) == listed(table.cells)
    assert table.groups is None


@pytest.mark.parametrize("name", [name for name, (label, *_) in FILES.items() if label])
def test_a_label_that_is_not_last_is_asked_for_and_named_first(name):
    error = refusal(Path(FOLDER, name).read_bytes())
    assert error.facts["likely_columns"][0] == FILES[name][0]


@pytest.mark.parametrize(("name", "rows"), [("train", 10003), ("test", 3080)])
def test_short_texts_are_read_as_the_csv_module_reads_them(name, rows):
    content = Path(FOLDER, f"banking77_{name}.csv").read_text("utf-8")
    _, *expected = csv.reader(io.StringIO(content))
    table = read(content)
    assert (len(table.label_codes), len(table.labels)) == (rows, 77)
    assert labels_of(table) == [label for _, label in expected]
    words = [text.split() for text in parts_of(table.cells)[1][0]]
    assert words == [text.split() for text, _ in expected]


def test_the_orders_of_a_store_are_grouped_by_customer():
    content = Path(FOLDER, "superstore.csv").read_text("utf-8-sig")
    assert '"Profit", but that looks continuous' in refusal(content).detail
    header, *rows = csv.reader(io.StringIO(content))
    file = io.StringIO()
    csv.writer(file).writerows([header, *([*row[:-1], float(row[-1]) < 0] for row in rows)])
    table = read(file.getvalue())
    assert Counter(labels_of(table)) == {"False": 8293, "True": 1901}
    assert (table.detected["id_column"], table.detected["group_column"]) == (
        "Row ID",
        "Customer ID",
    )
    assert len(set(table.groups)) == len({row[header.index("Customer ID")] for row in rows})
    numbers = [name for at, name in enumerate(table.feature_names) if at not in table.categories]
    assert numbers == ["Sales", "Quantity", "Discount"]

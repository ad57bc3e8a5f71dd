"""The formats other than delimited text."""

import datetime
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_array

from novikoff.errors import TooLargeError
from novikoff.limits import Limits
from tests.ingest.files import CELLS, CLEAN, LABELS, assert_clean, labels_of, listed, read, refusal

ROWS = [[*cells, label] for cells, label in zip(CELLS, LABELS, strict=True)]
NAMES = ["a", "b", "label"]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in NAMES}
ARFF = """% note
@RELATION my data
@attribute 'a' integer
@attribute\tb REAL
@attribute label {no, yes}
@data
"""
LIBSVM = "yes 1:1.5 2:-2 \nno 1:1234.5 # note\n\nyes 2:7 1:.25\n"


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def parquet(columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def sparse_npz(**changes):
    cells = csr_array(CELLS)
    parts = {
        name: getattr(cells, name) for name in ("data", "indices", "indptr", "shape", "format")
    }
    return npz(**parts | changes, y=LABELS)


def edited(packed, old, new):
    source = zipfile.ZipFile(io.BytesIO(packed))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


NAMED = {
    "csv": lambda: CLEAN,
    "arff": lambda: ARFF + "1.5, -2, 'yes'\n% note\n1234.5,0,no\n0.25,7,yes\n",
    "arff, sparse": lambda: ARFF + "{0 1.5, 1 -2, 2 yes}\n{0 1234.5}\n{0 0.25,1 7,2 yes}\n",
    "xlsx": lambda: xlsx(data=[NAMES, *ROWS]),
    "xlsx, with a title": lambda: xlsx(
        data=[["Survey"], [], *([None, *r] for r in [NAMES, *ROWS])]
    ),
    "xlsx, after a cover": lambda: xlsx(about=[["Read me"]], data=[NAMES, *ROWS]),
    "xlsx, numbers as text": lambda: xlsx(data=[NAMES, ["1,5", "-2", "yes"], *ROWS[1:]]),
    "json": lambda: json.dumps(RECORDS, indent=1),
    "json, wrapped": lambda: json.dumps({"count": 3, "data": RECORDS}),
    "json, arrays": lambda: json.dumps([NAMES, *ROWS]),
    "json, columns": lambda: json.dumps(COLUMNS),
    "json, pandas": lambda: json.dumps({n: dict(enumerate(c)) for n, c in COLUMNS.items()}),
    "json, split": lambda: json.dumps({"columns": NAMES, "index": [0, 1, 2], "data": ROWS}),
    "json, request": lambda: json.dumps(
        {"features": CELLS, "labels": LABELS, "feature_names": NAMES[:2]}
    ),
    "jsonl": lambda: "\n\n".join(map(json.dumps, RECORDS)),
    "npz": lambda: npz(X=CELLS, y=LABELS, feature_names=NAMES[:2]),
    "parquet": lambda: parquet(COLUMNS),
}
UNNAMED = {
    "libsvm": lambda: LIBSVM,
    "libsvm, from zero": lambda: LIBSVM.replace("1:", "0:").replace("2:", "1:"),
    "libsvm, with query ids": lambda: LIBSVM.replace("yes", "yes qid:3"),
    "npz, any names": lambda: npz(first=CELLS, second=np.array(LABELS, "S")),
    "npz, sparse": sparse_npz,
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("form", NAMED | UNNAMED)
def test_every_format_reads_as_the_clean_table(form, packed):
    content = (NAMED | UNNAMED)[form]()
    content = content.encode() if isinstance(content, str) else content
    table = read(gzip.compress(content) if packed else content)
    assert_clean(table, names=NAMES[:2] if form in NAMED else None)
    assert (table.detected["format"], table.detected["gzip"]) == (form.split(",")[0], packed)
    assert isinstance(table.cells, csr_array) == ("sparse" in form or "libsvm" in form)


@pytest.mark.parametrize("form", ["xlsx", "npz", "parquet", "json"])
def test_a_cut_off_file_is_refused(form):
    content = NAMED[form]()
    assert "`format`" in refusal(content[: len(content) // 2]).detail


def test_a_cut_off_gzip_is_refused():
    assert "cut off" in refusal(gzip.compress(CLEAN.encode())[:-6]).detail


@pytest.mark.parametrize(
    "pack",
    [
        lambda: gzip.compress(CLEAN.encode() * 5000),
        lambda: npz(X=np.zeros((9000, 2)), y=np.arange(9000) % 2),
        lambda: xlsx(data=[NAMES, *ROWS * 400]),
    ],
)
def test_the_size_limit_holds_after_unpacking(pack):
    content = pack()
    assert len(content) < 50_000
    assert "unpacks" in refusal(content, TooLargeError, limits=Limits(body_bytes=50_000)).detail


@pytest.mark.parametrize("form", NAMED | UNNAMED)
def test_every_format_keeps_to_the_limit_on_cells(form):
    error = refusal((NAMED | UNNAMED)[form](), TooLargeError, limits=Limits(cells=4))
    assert error.facts == {"limit": 4}


def test_a_wide_libsvm_file_stays_sparse():
    table = read("1 1000000:2 5:1\n-1\n")
    assert table.cells.shape == (2, 1_000_000)
    assert table.cells.indices.tolist() == [4, 999_999]
    assert "features" in refusal("1 99999999999:2\n-1\n", TooLargeError).detail


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LIBSVM + "no 1:2 1:3\n", "Line 5, feature 1 is given twice"),
        (LIBSVM + "no 1:nan\n", 'Line 5 has "1:nan"'),
        (LIBSVM + "no 1:1e999\n", "Line 5, feature 1 is NaN or infinite"),
        (LIBSVM + "no 1:2 3\n", 'Line 5 has "3"'),
        (LIBSVM + "no 1:1.2.3\n", 'Line 5 has "1:1.2.3"'),
        ("1,2 1:3\n2 1:4\n", "Line 1 has several labels"),
        (ARFF + "1,2\n", "Line 7 does not have one value for each attribute"),
        (ARFF + "1,2,maybe\n", "Line 7 has a value that its attribute does not list"),
        (ARFF + "1,2,no\n1,x,yes\n", 'Line 8, column "b" is "x"'),
        (ARFF + "1,x,no\n1,y,yes\n", 'Line 7, column "b" is "x"'),
        (ARFF, "no rows"),
        ('{"a": 1, "y": 0}\n{"a": 2, "y": }\n', "line 2, column 15"),
        ('// note\n{"a": 1, "y": 0}\n{"a": 2, "y": 1}\n', "line 1, column 1"),
        ('[{"a": 1, "y": 0}, {"a": NaN, "y": 1}]', 'Record 2, column "a" is NaN'),
        ('[{"a": 1, "y": 0}, {"a": true, "y": 1}]', 'Record 2, column "a" is "true"'),
        ('[{"a": 1, "y": 0}, 5]', "Record 2 is 5"),
        ('[{"a": 1, "y": "\\ud800"}, {"a": 1, "y": "b"}]', "broken character"),
        # The depth at which Python's own parser gives up lies between these two from 3.13 on.
        ("[" * 5000 + "]" * 5000, "nested too deeply"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "no records"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
    ],
)
def test_a_fault_is_named_with_its_place(content, words):
    assert words in refusal(content).detail


def test_options_that_a_format_cannot_honour_are_refused():
    assert refusal(LIBSVM, drop=["1"]).facts == {"field": "drop"}


def test_arff_types_are_honoured():
    header = "@relation r\n@attribute d date 'yyyy-MM-dd'\n"
    header += "@attribute n {0,1}\n@attribute c {p,q}\n@data\n"
    table = read(header + "2024-01-02,1,p\n2024-01-03,?,q\n")
    assert (table.feature_names, table.categories) == (["n"], {0: ["1"]})
    assert table.lines.tolist() == [6, 7]


def test_json_records_may_nest_and_omit_fields():
    table = read('{"v": [1, 2], "y": true}\n{"v": [3], "w": {"k": 4}, "y": false}\n')
    assert table.feature_names == ["v.0", "v.1", "w.k"]
    assert listed(table.cells) == [[1, 2, None], [3, None, 4]]
    assert repr(labels_of(table)) == "[True, False]"


def test_a_sheet_is_chosen_by_name_and_its_rows_keep_their_numbers():
    content = xlsx(old=[["a", "y"], [1, 0], [2, 1]], new=[[], NAMES, *ROWS])
    assert '"new"' in read(content).warnings[0]
    assert read(content, sheet="new").lines.tolist() == [3, 4, 5]
    assert '"old", "new"' in refusal(content, sheet="newer").detail


def test_dates_in_a_sheet_are_left_out_and_its_numbers_are_never_ambiguous():
    day = datetime.date(2024, 1, 2)
    table = read(xlsx(data=[["seen", "a", "y"], [day, 1.234, 0], [day, "2,5", 1]]))
    assert listed(table.cells) == [[1.234], [2.5]]


def test_a_cell_in_the_far_corner_of_a_sheet_does_not_exhaust_memory():
    content = edited(xlsx(data=[NAMES, *ROWS]), b'r="B4"', b'r="XFD1048576"')
    assert "stray cells" in refusal(content).detail


def test_npz_is_never_unpickled():
    assert "pickled" in refusal(npz(X=CELLS, y=np.array(LABELS, object))).detail


def test_npz_faults_are_named():
    assert "one label for each row" in refusal(npz(X=CELLS, y=[0, 1])).detail
    assert "numpy.savez" in refusal(npz(p=CELLS, q=CELLS, y=LABELS)).detail
    assert "damaged" in refusal(sparse_npz(indices=[0, 1, 0, 0, 9])).detail
    no_characters = np.full(3, 0x7FFFFFFF, np.uint32).view("U1")
    assert "damaged" in refusal(npz(X=CELLS, y=no_characters)).detail
    assert "damaged" in refusal(npz(X=CELLS, y=LABELS, feature_names=no_characters[:2])).detail
    lying = edited(npz(X=CELLS, y=LABELS), b"(3, 2), }      ", b"(3000000, 2), }")
    assert "shorter than its header" in refusal(lying).detail


def test_parquet_nulls_are_missing_but_nan_is_not():
    table = read(parquet({"a": [1.5, None], "c": [None, "x"], "y": [True, False]}))
    assert listed(table.cells) == [[1.5, None], [None, 0]]
    assert table.labels == [False, True]
    assert 'Row 2, column "a" is NaN' in refusal(parquet({"a": [1, np.nan], "y": [0, 1]})).detail


def test_a_cell_merged_down_a_column_counts_in_each_row():
    book = openpyxl.Workbook()
    for row in [["Survey"], ["label", "a"], ["yes", 1], [None, 2], ["no", 3], [None, 4], [None, 5]]:
        book.active.append(row)
    for cells in ("A1:B1", "A3:A4", "A5:A6", "D20:D30"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    table = read(file.getvalue())
    assert (table.cells.ravel().tolist(), table.label_codes.tolist()) == (
        [1, 2, 3, 4],
        [1, 1, 0, 0],
    )

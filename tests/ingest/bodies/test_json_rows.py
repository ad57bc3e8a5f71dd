"""Each row of a file for predict gets one answer, whatever the other rows hold."""

import pytest

from novikoff.errors import InvalidError
from tests.ingest.files import listed, read, rows_for

DEPARTMENTS = "dept,n,label\n" + "01,1,a\n02,1,b\n2A,1,b\n2B,1,a\n" * 5
HASHES = "c,label\n#1,a\nx,b\n#1,a\nx,b\n"
GAPS = "a,b,label\n1,1,p\n,,q\n3,2,q\n"


@pytest.mark.parametrize(
    "content",
    ["dept,n\n02,1\n", "n,DEPT\n1,02\n", "02,1\n", "dept,n\n2,1\n", '{"features": [[2, 1]]}'],
)
def test_a_code_is_matched_without_help_from_other_rows(content):
    assert rows_for(read(DEPARTMENTS), content).tolist() == [[1, 1]]


def test_codes_of_equal_value_stay_apart():
    table = read("label,v\na,3.1\nb,3.10\n", categorical=["v"])
    assert table.categories == {0: ["3.1", "3.10"]}
    assert rows_for(table, "v\n3.10\n3.1\n").tolist() == [[1], [0]]
    assert rows_for(table, "0,3.10\n").tolist() == [[1]]
    assert read("01,a\n02,b\n", categorical=["0"]).categories == {0: ["01", "02"]}
    assert read("a,label\n1,1.1\n2,1.10\n", categorical=["label"]).labels == ["1.1", "1.10"]


@pytest.mark.parametrize(
    ("training", "content", "cells"),
    [
        (HASHES, "c\n#1\nx\n#1\n", [[0], [1], [0]]),
        (HASHES, "#1\nx\n#9\n", [[0], [1], [-1]]),
        (HASHES, "#1\n", [[0]]),
        (HASHES, "# a note\nc\nx\n# the end\n", [[1]]),
        ("c,n,label\nx,1,a\nz,2,b\n", "c,n\nx,2\n# 2,1\n", [[0, 2], [-1, 1]]),
        ("a,label\na,p\nb,q\na,p\n", "a\na\nb\na\n", [[0], [1], [0]]),
        ("a,label\n1,p\n,q\n3,q\n", 'a\n1\n""\n3\n', [[1], [None], [3]]),
        ("a,label\n1,p\n,q\n3,q\n", "a\n1\n\n3\n\n", [[1], [None], [3]]),
        ("a,label\n1,p\n,q\n3,q\n", "a\n1\n#N/A\n3\n", [[1], [None], [3]]),
        (GAPS, "a,b\n1,1\n,\n\n3,2\n", [[1, 1], [None, None], [3, 2]]),
        (GAPS, "a,b\n,\n3,2\n,\n", [[None, None], [3, 2], [None, None]]),
        (GAPS, ",\n3,2\n", [[None, None], [3, 2]]),
        (GAPS, "[[1, 1], [null, null]]", [[1, 1], [None, None]]),
        ("w;h;label\n3,5;3,1;p\n1,1;1,4;q\n", "w;h\n1,5;2,5\n", [[1.5, 2.5]]),
        (GAPS, "a,b\n.,1\n", [[None, 1]]),
    ],
)
def test_answers_line_up_with_the_rows(training, content, cells):
    assert listed(rows_for(read(training), content)) == cells


def test_a_row_of_gaps_that_cannot_be_filled_is_refused():
    with pytest.raises(InvalidError, match='Line 3, column "a" is missing'):
        rows_for(read("a,b,label\n1,1,p\n3,2,q\n"), "a,b\n1,1\n,\n3,2\n")


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("1 1:1 4:5\n", [[1, 0, 0, 5]]),
        ("1 1:1\n", [[1, 0]]),
        ('{"features": [{"x0": 1, "x3": 5}]}', [[1, 0, 0, 5]]),
        ('{"features": [{"x0": 1}]}', [[1, 0]]),
    ],
)
def test_sparse_rows_keep_their_extra_columns_on_request(content, cells):
    assert listed(rows_for(read("1 1:1\n-1 2:1\n"), content, keeps_extra=True)) == cells


def test_extra_named_columns_follow_those_of_the_run():
    def arff(names, rows):
        attributes = "".join(f"@attribute {name} real\n" for name in names)
        return f"@relation r\n{attributes}@attribute class {{p,q}}\n@data\n{rows}"

    table, wider = read(arff("ab", "{0 1}\n{1 1,2 q}\n")), arff("zab", "{0 7,2 3}\n")
    assert listed(rows_for(table, wider)) == [[0, 3]]
    assert listed(rows_for(table, wider, keeps_extra=True)) == [[0, 3, 7]]


def test_a_cell_too_wide_for_excel_is_refused():
    with pytest.raises(InvalidError, match='Line 3, column "a" is "#####"'):
        rows_for(read(GAPS), "a,b\n1,1\n#####,2\n3,2\n")

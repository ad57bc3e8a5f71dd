import pytest
from scipy.sparse import csr_array

from novikoff.errors import InvalidError
from tests.ingest.files import CELLS, CLEAN, listed, read, rows_for

MIXED = "id,size,colour,label\n7,1.5,red,a\n8,?,blue,b\n9,3,red,a\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "b,note,A\n-2,x,1.5\n0,y,1234.5\n7,z,0.25\n",
        "a,b,label\n1.5,-2,\n1234.5,0,\n0.25,7,?\n",
        "Survey\na;b\n1,5;-2\n1234,5;0\n0,25;7\n",
        "1.5,-2\n1234.5,0\n0.25,7\n",
        "1.5,-2,yes\n1234.5,0,no\n0.25,7,other\n",
        "0 1:1.5 2:-2\n0 1:1234.5\n0 1:0.25 2:7\n",
        '[{"b": -2, "a": 1.5}, {"a": 1234.5, "b": 0}, {"a": 0.25, "b": 7}]',
        '{"features": [[1.5, -2], [1234.5, 0], [0.25, 7]]}',
    ],
)
def test_rows_are_matched_by_name_or_else_by_position(content):
    assert rows_for(read(CLEAN), content).tolist() == CELLS


@pytest.mark.parametrize(
    "content", ["1.5,-2", "1.5,-2,yes", "1.5,-2,y", "a,b\n1.5,-2", '{"a": 1.5, "b": -2}']
)
def test_one_row_is_enough(content):
    assert rows_for(read(CLEAN), content).tolist() == CELLS[:1]


def test_raw_values_are_coded_as_in_training():
    cells = rows_for(read(MIXED), "colour,size\nred,2\ngreen,NA\n,4\n")
    assert listed(cells) == [[2, 1], [None, -1], [4, None]]


def test_a_first_row_of_unseen_categories_is_not_taken_for_a_header():
    table = read("c,d,label\nred,x,a\nblue,z,b\n")
    assert rows_for(table, "green,w\nred,x\nred,x\n").tolist() == [[-1, -1], [1, 0], [1, 0]]


def test_numbers_as_categories_match_however_they_are_written():
    table = read("zip,label\n02134,a\n7,b\n", categorical=["zip"])
    assert rows_for(table, "zip\n7.0\n02134\n9\n").tolist() == [[1], [0], [-1]]


def test_columns_left_out_in_training_may_be_present_or_absent():
    table = read(MIXED)
    assert (
        rows_for(table, "1,2,red,a\n").tolist() == rows_for(table, "2,red\n").tolist() == [[2, 1]]
    )
    with pytest.raises(InvalidError, match="`label_index` or `drop`"):
        rows_for(table, "1,2,red\n")
    assert rows_for(table, "1,2,red\n", drop=["0"]).tolist() == [[2, 1]]


def test_the_label_is_looked_for_where_training_had_it():
    table = read("p,1,2\nq,3,4\n", label_index=0)
    assert rows_for(table, "0,5,6\n").tolist() == [[5, 6]]


def test_the_decimal_mark_of_training_settles_an_ambiguous_number():
    assert rows_for(read("a;b;y\n0,5;1;p\n2;3;q\n"), "a;b\n1.234;1,234\n").tolist() == [
        [1234, 1.234]
    ]
    assert rows_for(read("a;y\n0,5;p\n2;q\n"), "1,5\n2,5\n").tolist() == [[1.5], [2.5]]


def test_a_libsvm_file_may_be_wider_or_narrower_and_counts_as_training_did():
    table = read("1 0:1 2:1\n-1 1:1\n")
    assert listed(rows_for(table, "1 1:5\n")) == [[0, 5, 0]]
    assert listed(rows_for(table, "2:5 9:1\n")) == [[0, 0, 5]]
    assert isinstance(rows_for(table, "1,0,2\n"), csr_array)
    with pytest.raises(InvalidError, match="Line 2 has the index 0"):
        rows_for(read("1 1:1\n-1 2:1\n"), "1 1:1\n1 0:5\n")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,c\n1,2\n", 'lacks "b"'),
        ("1,2,3,4\n", "4 columns, but the run was trained on 2 features"),
        ("a,b\n1,x\n", 'Line 2, column "b" is "x"'),
        ("a,b\n1,2\n3,\n", 'Line 3, column "b" is missing'),
        ("x,\n1,2\n3,4\n5,6\n", "lacks"),
        ("oops\n1,2\n3,4\n5\n", "Line"),
    ],
)
def test_rows_that_do_not_fit_are_refused(content, words):
    with pytest.raises(InvalidError, match=words):
        rows_for(read(CLEAN), content)

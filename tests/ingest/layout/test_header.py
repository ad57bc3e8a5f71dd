"""First rows of numbers, and rows of the wrong length."""

import pytest

from novikoff.errors import InvalidError
from tests.ingest.files import labels_of, listed, read, refusal, rows_for

TWELVE = "".join(f"{n / 4},{12 - n / 2},{n % 5 / 2},{n % 2}\n" for n in range(12))
WORDED = TWELVE.replace(",0\n", ",no\n").replace(",1\n", ",yes\n")


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ('"","1","2","3"\n"a",0.5,0.2,0\n"b",0.7,1.5,1\n', ["1", "2"]),
        ('"";"1";"2";"3"\n"1";0,5;0,2;0\n"2";0,7;1,5;1\n', ["1", "2"]),
        ('"7","3","1"\n0.5,0.2,0\n0.7,1.5,1\n', ["7", "3"]),
        ('"1" "2" "3"\n"a" 0.5 0.2 0\n"b" 0.7 1.5 1\n', ["1", "2"]),
        (",1,2,3\n0,0.5,0.2,0\n1,0.7,1.5,1\n", ["1", "2"]),
        (",2019,2020,2021\na,0.5,0.2,0\nb,0.7,1.5,1\n", ["2019", "2020"]),
        (",1,2,3\n7,0.5,0.2,0\n3,0.7,1.5,1\n", ["1", "2"]),
        (",0,1,kind\n0,0.5,0.2,0\n1,0.7,1.5,1\n", ["0", "1"]),
    ],
)
def test_a_header_of_numbers_is_a_header(content, names):
    table = read(content)
    assert (table.feature_names, listed(table.cells)) == (names, [[0.5, 0.2], [0.7, 1.5]])
    assert labels_of(table) == [0, 1]
    assert listed(rows_for(table, content)) == listed(table.cells)


@pytest.mark.parametrize(
    "content",
    [
        "1,2,3,4\n" + TWELVE,
        "2019,2020,2021,2022\n" + TWELVE,
        "400,402,404,kind\n" + WORDED,
        "0,1,2,3\n" + TWELVE.replace(",1\n", ",3\n"),
        "0,1,2,3\n" + TWELVE[: TWELVE.index("0.75")],
        "2019,2020,2021,kind\n1,5,2,a\n4,2,2,b\n3,3,1,a\n",
    ],
)
def test_evenly_rising_numbers_above_a_table_are_its_header(content):
    table = read(content)
    assert len(table.cells) == content.count("\n") - 1
    assert table.feature_names == content.split(",")[:3]
    assert not any("header" in warning for warning in read(content, header=True).warnings)


def test_a_header_that_might_be_a_row_gets_a_warning():
    (warning,) = read("1,2,3,cat\n" + WORDED).warnings
    assert "Line 1 is taken as the header" in warning


@pytest.mark.parametrize(
    "content",
    [
        "1,2,3,a\n4,5,6,b\n7,8,9,b\n",
        "1,2,3,yes\n" + WORDED,
        ",1,2,yes\n"
        + "".join(f"{20 + 3 * n},{n % 4},5,{'no' if n % 2 else 'yes'}\n" for n in range(12)),
        '"red","NA","yes"\n"blue",2,"no"\n"red",4,"yes"\n',
        '"red","3","yes"\n"blue",2,"no"\n"red",4,"yes"\n',
        "10,20,30,fail\n" + WORDED.replace("yes", "no"),
        ",1,2\n3,4,5\n6,7,2\n",
        '"1","2","0"\n"3","4","1"\n',
        '"1,5","2,5","0,5"\n2,"3,5",1\n"0,5",4,1\n',
    ],
)
def test_a_first_row_that_is_like_the_others_is_a_row(content):
    assert len(read(content).cells) == content.count("\n")


def test_a_first_row_with_a_label_of_its_own_is_doubted():
    (warning,) = read("5,3,9,7\n" + TWELVE).warnings
    assert "Line 1 is read as a row" in warning


def test_rows_to_predict_are_not_taken_for_the_names_that_they_equal():
    table = read(",0,1,kind\n0,0.5,0.2,0\n1,0.7,1.5,1\n")
    assert listed(rows_for(table, "0,1\n")) == [[0, 1]]
    assert listed(rows_for(table, "0,1\n1,0\n0,1\n")) == [[1, 0], [0, 1]]
    assert listed(rows_for(table, "1,0\n0.25,0.5\n", header=True)) == [[0.5, 0.25]]
    with pytest.raises(InvalidError, match="header=true or header=false"):
        rows_for(table, "1,0\n0.25,0.5\n")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("labels", ["ab", "01"])
@pytest.mark.parametrize("extra", [-1, 1, 2])
def test_a_small_ragged_file_with_no_header_blames_the_row_that_differs(delimiter, labels, extra):
    for count in (2, 3, 4):
        for odd in range(count):
            widths = [2 + extra * (row == odd) for row in range(count)]
            rows = [[f"{row}.5"] * width + [labels[row % 2]] for row, width in enumerate(widths)]
            error = refusal("".join(delimiter.join(row) + "\n" for row in rows))
            # Of two rows, the first sets the width.
            line = odd + 1 if count > 2 else 2
            assert error.detail.startswith(f"Line {line} has {len(rows[line - 1])} cells")

from itertools import permutations

import numpy as np
import pytest

from novikoff.errors import TooLargeError
from novikoff.ingest.layout import records as collecting
from novikoff.limits import Limits
from tests.ingest.files import CLEAN, assert_clean, labels_of, listed, read, refusal, rows_for

HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")

SAVED = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": " " + CLEAN.replace(",", "   "),
    "spaces and a tab": "a b\tlabel\n1.5 -2\tyes\n1234.5 0\tno\n0.25 7\tyes\n",
    "a doubled tab": CLEAN.replace(",", "\t").replace("\t0\t", "\t\t0\t"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "single quotes": CLEAN.replace("yes", "'yes'").replace("1.5", "'1.5'"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiter on the header": f"{HEADER},\n{BODY}",
    "trailing delimiter on the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing delimiter on one row": CLEAN.replace("no\n", "no,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
    "title": "Survey\n" + CLEAN,
    "padded titles": "Survey,,\nExported,2024-01-02,\n,,\n" + CLEAN,
    "title with a comma": "Survey, spring\n" + SEMICOLONS,
    "title above spaced columns": "Results of the spring survey\n" + CLEAN.replace(",", " "),
    "markdown": "|a|b|label|\n|---|:--|--:|\n"
    + "".join(f"|{r}|\n" for r in BODY.split()).replace(",", "|"),
    "fortran": CLEAN.replace("0.25", "2.5D-01"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "comments": "# made by hand, twice, badly\n" + CLEAN + "# the end\n",
    "header in a comment": "# " + CLEAN,
    "note below": CLEAN + "\nSource: the survey\n",
    "totals below": CLEAN + "Total,5,\n",
    "repeated header": CLEAN.replace("no\n", f"no\n{HEADER}\n"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": 'a,b,label\n"1,5",-2,yes\n"1234,5",0,no\n"0,25",7,yes\n',
    "decimal commas between spaces": CLEAN.replace(",", " ").replace(".", ","),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": CLEAN.replace("1234", "1\u202f234"),
    "typographic minus": CLEAN.replace("-", "−"),
    "currency and percent": CLEAN.replace("1.5", "$1.50").replace("0.25", "25%"),
    "loose numerals": CLEAN.replace("0.25", ".25").replace("7", "+7.").replace("1.5", "15E-1"),
    "row names of write.csv": '"",a,b,label\n"1",1.5,-2,yes\n"2",1234.5,0,no\n"3",0.25,7,yes\n',
    "row names of write.table": '"a" "b" "label"\n"1" 1.5 -2 yes\n"2" 1234.5 0 no\n"3" .25 7 yes\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_reads_as_the_clean_one(form):
    assert_clean(read(SAVED[form]))


@pytest.mark.parametrize(
    "content",
    [BODY, "Survey\n" + BODY, BODY.replace(",", ";").replace(".", ","), BODY.replace("\n", ",\n")],
)
def test_a_table_without_a_header_keeps_its_first_row(content):
    table = read(content)
    assert_clean(table, names=None)
    assert table.detected["header"] is False


def test_lines_are_those_of_the_file():
    table = read('Survey\n\na,b,label\n1,"two\nlines",yes\n\n2,x,\n3,x,no\n')
    assert table.lines.tolist() == [4, 8]


@pytest.mark.parametrize("form", SAVED)
def test_what_was_detected_can_be_given_back_as_options(form):
    detected = read(SAVED[form]).detected
    names = ["format", "encoding", "delimiter", "decimal", "skip_lines", "header", "label_index"]
    options = {name: detected[name] for name in [*names, "drop", "categorical", "missing"]}
    assert_clean(read(SAVED[form], **options))


def test_a_stray_word_does_not_make_the_first_row_a_header():
    error = refusal("1,oops,1\n3,4,0\n5,6,1\n")
    assert "header=true" in error.detail
    assert error.facts == {"line": 1, "column": 1}


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("?,?,yes\n1,2,no\n3,4,yes\n", [[None, None], [1, 2], [3, 4]]),
        ("1 Jan 2020 10:30,5,p\n2 Jan 2020 11:30,6,q\n", [[5], [6]]),
        ("1,'a,b',p\n2,'c,d',q\n", [[1, 0], [2, 1]]),
        ("1\t\t3\tp\n\t2\t3\tq\n", [[1, None, 3], [None, 2, 3]]),
    ],
)
def test_gaps_spaces_and_commas_in_cells_do_not_shift_the_table(content, cells):
    assert listed(read(content).cells) == cells


def test_a_line_of_endless_cells_is_too_large():
    assert "LIBSVM" in refusal("1," * 600_000, TooLargeError).detail


def test_a_header_may_have_numbers_as_names():
    assert read("2019,2020,class\n1,2,a\n3,4,b\n").feature_names == ["2019", "2020"]
    assert read("0,1,2,3,4\n1,2,3,4,0\n5,6,7,8,1\n").cells.shape == (2, 4)
    assert read("2019,2020,won\n1,2,1\n3,4,0\n", header=True).labels == [0, 1]


def test_a_first_row_with_a_label_of_its_own_is_not_taken_on_trust():
    content = "400,410,species\n" + "1,2,a\n3,4,b\n" * 5
    assert "header=true" in refusal(content).detail
    assert read(content, header=False).labels == ["a", "b", "species"]


def test_a_table_of_words_has_a_header_only_if_its_first_row_stands_apart():
    rows = "y,n,left\nn,n,right\ny,y,left\nn,y,right\n"
    assert read(rows).cells.shape == (4, 2)
    assert read("tax,war,party\n" + rows).feature_names == ["tax", "war"]


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ('a,y\n"1,234",p\n5,q\n', "1,234"),
        ("a;y\n1,234;p\n5;q\n", "1,234"),
        ("a;y\n1.234;p\n5;q\n", "1.234"),
    ],
)
def test_an_ambiguous_number_is_refused_until_decimal_settles_it(content, cell):
    error = refusal(content)
    assert f'Line 2, column "a" is "{cell}"' in error.detail
    assert "`decimal`" in error.detail
    assert {read(content, decimal=mark).cells[0, 0] for mark in ".,"} == {1.234, 1234}


def test_other_columns_settle_an_ambiguous_number():
    assert read('a,b,y\n"1,234",0.5,p\n5,1,q\n').cells[0, 0] == 1234
    assert read("a;b;y\n1.234;0,5;p\n5;1;q\n").cells[0, 0] == 1234
    assert read("a;b;y\n1,234;0,5;p\n5;1;q\n").cells[0, 0] == 1.234


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no rows"),
        ("a,b,label\n", "header but no rows"),
        ("1\n2\n", "at least one feature column"),
        (CLEAN + "1,no\n", "Line 5 has 2 cells but the table has 3"),
        (CLEAN + "1,2,3,no\n", "Line 5 has 4 cells but the table has 3"),
        ("1,2\n1,2,a\n3,4,b\n5,6,a\n", "Line 1 has 2 cells"),
        (CLEAN + "stray words\n1,2,no\n", "Line 5 has 1 cell"),
        (CLEAN + '1,2,"no\n3,4,yes\n', "Line 5 opens a quote"),
        (CLEAN + '1,2,"no\n3,4,"yes\n', "Line 5 opens a quote that runs on to line 6"),
        (CLEAN + '1,2,"no\nyes"\n', 'Line 5, column "label" runs over several lines'),
        (CLEAN + "1,two,no\n", 'Line 5, column "b" is "two", which is not a number'),
        (CLEAN + "1,1_0,no\n", 'Line 5, column "b" is "1_0"'),
        (CLEAN + "1,true,no\n", 'Line 5, column "b" is "true"'),
        (CLEAN + '"1,5",2,no\n', "decimal mark"),
        (CLEAN + "1,-inf,no\n", 'Line 5, column "b" is infinite'),
        (CLEAN + "1,1e999,no\n", 'Line 5, column "b" is infinite'),
        (CLEAN + "1,2,n\0\n", "Line 5 holds a NUL"),
        (CLEAN.encode() + b"1,2,n\xe9\n", "Line 5 is not UTF-8"),
        (CLEAN.encode("utf-16"), "`encoding`"),
        ("oops,red,yes\n1,red,no\n3,blue,yes\n", 'Line 1, column 0 is "oops"'),
        ("red,small,yes\nblue,big,no\nred,big,no\n", "header=true or header=false"),
        ("a,y\n1,5,p\n3,5,q\n", "header on line 1 has 2 cells"),
        ("<!DOCTYPE html>\n<html>", "web page"),
    ],
)
def test_a_fault_is_named_with_its_place(content, words):
    assert words in refusal(content).detail


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252", "UTF8"])
def test_the_named_charset_is_used(encoding):
    content = CLEAN.replace("a,b", "é,b").encode(encoding)
    assert_clean(read(content, encoding=encoding), names=["é", "b"])


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "hex"},
        {"encoding": "nope"},
        {"delimiter": "::"},
        {"skip_lines": -1},
    ],
)
def test_a_bad_option_is_named(option):
    assert refusal(CLEAN, **option).facts == {"field": next(iter(option))}


@pytest.fixture
def small_blocks(monkeypatch):
    """A file of a few hundred rows then takes the fast way, as a large one does."""
    monkeypatch.setattr(collecting, "_BLOCK_CELLS", 500)


def long_file(template, rows=1500, width=30):
    numbers = np.random.default_rng(0).normal(size=(rows, width)) * 10.0 ** np.arange(width) / 1e20
    lines = (
        template.format(",".join(map(repr, row)), at % 2) for at, row in enumerate(numbers.tolist())
    )
    return numbers, list(lines)


@pytest.mark.parametrize("template", ["{},{}\n", '{},"c{}"\n', "c{1},{0}\n"])
@pytest.mark.parametrize("marks", [",.", ";,", "\t.", " ."])
def test_a_long_file_gives_the_very_floats_that_were_written(template, marks, small_blocks):
    numbers, lines = long_file(template)
    content = "".join(lines).translate(str.maketrans(",.", marks))
    table = read(content, label_index=0 if template.startswith("c") else None)
    assert np.array_equal(table.cells, numbers)
    assert table.label_codes.tolist() == [0, 1] * 750
    assert table.lines.tolist() == list(range(1, 1501))


@pytest.mark.parametrize("cell", ["oops", "1,2", "1e", "1.2.3", "-", "1 2", "1\0", '"1', "NaN"])
def test_a_fault_late_in_a_long_file_is_found(cell, small_blocks):
    _, lines = long_file("{},{}\n")
    lines[1400] = cell + lines[1400][lines[1400].index(",") :]
    assert refusal("".join(lines)).facts["line"] == 1401


@pytest.mark.parametrize(
    "line",
    [
        "?,2,red,p",
        ' 1 ,"2", "red",p',
        '1,2,"r,ed",p',
        "1,2,'r,ed',p",
        '1,2,"two\nlines",p',
        '1,2,"say ""red""",p',
        "1,2,5,p",
        "−1,2,rød,p",
        "1,2,red,p,",
        "1,2,red,",
        "# up, to, this, line",
        ",,,",
        "a,b,c,y",
    ],
)
def test_the_fast_way_reads_an_odd_line_as_the_general_way_does(line, monkeypatch):
    rows = "1.5,2,red,p\n3,4.5,blue,q\n" * 300
    content = f"a,b,c,y\n{rows}{line}\n{rows}"
    general = read(content)
    monkeypatch.setattr(collecting, "_BLOCK_CELLS", 100)
    fast = read(content)
    assert listed(fast.cells) == listed(general.cells)
    assert fast.lines.tolist() == general.lines.tolist()
    assert (fast.categories, fast.warnings) == (general.categories, general.warnings)


def test_a_late_cell_can_settle_the_decimal_mark_of_earlier_ones():
    table = read("a\tb\ty\n" + "1.234\t1\tp\n" * 7000 + "5\t1.234,5\tq\n")
    assert listed(table.cells[[0, -1]]) == [[1234, 1], [5, 1234.5]]
    assert labels_of(table)[-1] == "q"


@pytest.mark.parametrize("limits", [Limits(cells=5), Limits(features=1)])
def test_a_table_past_the_limits_is_too_large(limits):
    assert "NOVIKOFF_MAX_" in refusal(CLEAN, TooLargeError, limits=limits).detail


def test_a_table_at_the_limits_is_read():
    assert_clean(read(CLEAN, limits=Limits(cells=6, features=2, labels=2)))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_cell_too_wide_for_excel_is_no_comment(delimiter):
    dates = "day,b,label\n2020-01-02,2,0\n########,3,1\n2020-01-04,4,1\n".replace(",", delimiter)
    assert read(dates, drop=["day"]).cells.tolist() == [[2], [3], [4]]
    error = refusal(CLEAN.replace("1234.5", "########").replace(",", delimiter), keep=["a"])
    assert error.facts == {"line": 3, "column": "a"}


def test_a_line_that_fits_the_table_is_no_comment():
    content = "team,b,label\nBlue,1,0\n# 1 Red,2,1\nBlue,4,1\n# a, note\nRed,3,0\n# up, to, here\n"
    table = read(content + "# saved by Excel,,\n", label_column="label")
    assert table.lines.tolist() == [2, 3, 4, 6]
    assert [text[:58] for text in table.warnings] == [
        "Skipped 2 comments with as many cells as a row, from line ",
        "Line 3 starts with # but fits the table, so it is read as ",
    ]
    assert read(SAVED["comments"]).warnings == read(SAVED["header in a comment"]).warnings == []
    assert read("# made on 3 May, 2021, by us\n" + CLEAN).lines.tolist() == [3, 4, 5]


def test_a_hash_before_a_row_of_numbers_is_refused():
    assert refusal("a,b,label\n1,2,no\n# 1,2,yes\n3,4,yes\n").facts == {"line": 3, "column": "a"}


HASHED = ["#1042", "#ff0000", "#1 seller", "# 1042", "## Title", "#sale #new", "# of 3"]


@pytest.mark.parametrize("header", ["", "item,size,label", "# of items,size,label"])
@pytest.mark.parametrize("others", [["pen", "ink"], None])
@pytest.mark.parametrize(
    ("first", "delimiter"),
    [(one, mark) for one in HASHED for mark in ",;\t"] + [(one, " ") for one in HASHED[:2]],
)
def test_no_row_is_lost_for_starting_with_a_hash(first, delimiter, others, header):
    starts = [first, *(others or [first + "0", first]), first] * 3
    rows = [f"{start},{at * at},{'ny'[at % 2]}" for at, start in enumerate(starts)]
    if delimiter == " ":
        header = header.replace(" of ", "")
    content = "\n".join([header, *rows]).lstrip().replace(",", delimiter)
    table = read(content, categorical=["0"])
    assert table.cells[:, 1].tolist() == [at * at for at in range(12)]
    assert listed(rows_for(table, content)) == listed(table.cells)
    without_it = read(content, drop=["0"])
    assert listed(rows_for(without_it, content)) == listed(table.cells[:, 1:])


@pytest.mark.parametrize("cell", ['"a, b"', '"two\nlines"', "", "word"])
def test_a_row_of_words_may_start_with_a_hash(cell):
    content = f"item,note,label\npen,x,no\n# one,{cell},yes\n" + "pen,x,no\nink,y,yes\n" * 3
    assert len(read(content).lines) == 8


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize("repeats", [1, 20])
@pytest.mark.parametrize(
    ("header", "rows", "first"),
    [
        ("w;h;label", "1,5;2;a\n2,5;3;b\n", 1.5),
        ("w;c;d;e;label", "1,5;red;big;old;a\n2,5;red;small;new;b\n", 1.5),
        ("w;c;d;label", "1,5;red, dark;big;a\n2,5;red, light;small;b\n", 1.5),
        ("w;label", "1,234,567;a\n2,345,678;b\n", 1234567),
    ],
)
def test_commas_within_numbers_do_not_split_them(header, rows, first, repeats, delimiter):
    table = read(f"{header}\n{rows * repeats}".replace(";", delimiter))
    assert (table.detected["delimiter"], table.labels) == (delimiter, ["a", "b"])
    assert table.cells[0, 0] == first


@pytest.mark.parametrize(("delimiter", "inner"), list(permutations(",;\t|", 2)))
def test_a_list_within_a_column_does_not_set_the_delimiter(delimiter, inner):
    rows = [["1.5", "2.5", inner.join("345678"), label] for label in "01" * 15]
    table = read("\n".join(map(delimiter.join, [["a", "b", "c", "y"], *rows])), drop=["c"])
    assert (table.detected["delimiter"], table.cells.tolist()) == (delimiter, [[1.5, 2.5]] * 30)


def test_commas_in_names_a_title_and_a_note_do_not_set_the_delimiter():
    rows = "Oak, red;3;p\nElm, white;4;q\n" * 10
    table = read(f"Survey, spring\ntree;age;label\n{rows}Source: park, east\n")
    assert (table.detected["delimiter"], table.feature_names) == (";", ["tree", "age"])


def test_a_file_that_lost_its_line_ends_says_so():
    assert "--data-binary" in refusal(CLEAN.replace("\n", "")).detail
    assert read("1,2,yes", one_label=True).cells.tolist() == [[1, 2]]

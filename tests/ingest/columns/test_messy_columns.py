import pytest

from tests.ingest.files import CLEAN, assert_clean, labels_of, listed, read, refusal, rows_for

ARFF = "@relation r\n@attribute a real\n@attribute b real\n@attribute label {no,yes}\n@data\n"


def with_column(name, cell, rows=40):
    lines = (f"{cell(row)},{row % 7}.5,{'pq'[row % 2]}\n" for row in range(rows))
    return (f"{name},size,label\n" if name is not None else "") + "".join(lines)


@pytest.mark.parametrize(
    "cell",
    [
        lambda row: f"{20 + row % 25}{'' if row % 8 else '_'}",
        lambda row: f"{1 + row % 3}{'' if row % 8 else '_'}",
        lambda row: f"{row}.2{'' if row % 8 else '*'}",
        lambda row: f"{row % 4}.5" if row % 3 == 1 else "-",
        lambda row: f"{row % 4}.5" if row % 3 == 1 else "none",
        lambda row: row % 5 if row % 8 else "unknown",
        lambda row: row % 5 if row % 8 else "x",
    ],
)
def test_stray_marks_among_numbers_are_refused(cell):
    assert refusal(with_column("a", cell, 400)).facts == {"line": 2, "column": "a"}


@pytest.mark.parametrize(("mark", "options"), [(".", {}), ("-", {"missing": "mean"})])
def test_a_lone_period_or_dash_among_numbers_is_a_gap(mark, options):
    table = read(with_column("a", lambda row: mark if row % 3 else row, 30), **options)
    assert [row[0] for row in listed(table.cells)[:4]] == [0, None, None, 3]
    assert "20 missing cells" in table.warnings[0]


@pytest.mark.parametrize(
    ("cell", "value"), [(" $-  ", 0), ("- €", 0), ("#DIV/0!", None), ("#NV", None)]
)
def test_what_a_spreadsheet_writes_for_zero_or_an_error_is_read(cell, value):
    assert listed(read(f"{CLEAN}{cell},1,no\n").cells)[-1] == [value, 1]


@pytest.mark.parametrize(
    "cells", [[*map(str, range(2, 11)), *"JQKA"], [*"000000ab"], [*"0000a"], ["0", "1", "2", "3+"]]
)
def test_short_codes_of_digits_and_letters_are_categories(cells):
    table = read(with_column("a", lambda row: cells[row % len(cells)]))
    assert table.categories == {0: sorted(set(cells))}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("", lambda row: row % 15),
        ("index", lambda row: row * 7 % 30),
        ("userid", lambda row: 1000 + 7 * row),
        ("CLIENTNUM", lambda row: 768805383 + 991 * row),
        ("EmployeeNumber", lambda row: 2 * row + 1),
        ("Ticket", lambda row: 3000 + row if row % 4 else f"A/5 {2000 + row}"),
    ],
)
def test_ids_are_left_out(name, cell):
    table = read(with_column(name, cell, 30))
    assert table.feature_names == ["size"]
    assert "ids" in table.warnings[0] or "free text" in table.warnings[0]


def test_a_first_column_of_distinct_large_integers_gets_a_warning():
    table = read(with_column(None, lambda row: 842302 + 1377 * row))
    assert table.cells.shape == (40, 2)
    assert "`drop`" in table.warnings[0]


def test_an_empty_column_can_be_kept():
    table = read("a,b,label\n1,,p\n2,,q\n", keep=["b"])
    assert listed(table.cells) == [[1, None], [2, None]]


@pytest.mark.parametrize("last", ["Total,40,80,20", "Mean,1,2,0.5", ",40,80,20"])
def test_a_row_of_totals_is_skipped(last):
    rows = "".join(f"n{row},1,2,{row % 2}\n" for row in range(40))
    table = read(f"name,a,b,label\n{rows}{last}\n")
    assert (table.labels, len(table.cells)) == ([0, 1], 40)
    assert "totals below the table, from line 42" in table.warnings[0]


def test_a_row_that_is_only_called_total_stays():
    table = read("firm,a,label\nShell,1,p\nBP,2,q\nEni,4,q\nTotal,3,p\n")
    assert len(table.cells) == 4
    assert "Line 5" in table.warnings[0]


def test_the_period_that_ends_a_line_of_c45_is_not_part_of_the_label():
    train = "39, Private, <=50K\n50, State, >50K\n" * 5
    test = train.replace("\n", ".\n")
    for content in (test, "|1x3 Cross validator\n" + test, train + test):
        table = read(content)
        assert table.labels == ["<=50K", ">50K"]
        assert any("period" in warning for warning in table.warnings)
    assert read("a,label\n1,Jr.\n2,Sr.\n").labels == ["Jr.", "Sr."]


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_a_short_table_of_r_has_row_names_and_escaped_quotes(delimiter):
    content = '"a"|"label"\n"2"|1.5|"x_\\"q\\""\n"5"|2.5|"v"\n'
    table = read(content.replace("|", delimiter).replace("_", " "))
    assert table.cells.tolist() == [[1.5], [2.5]]
    assert labels_of(table) == ['x "q"', "v"]


def test_a_quoted_path_may_end_in_a_backslash():
    assert read('label,a\n"C:\\",1\n"D:\\",2\n').labels == ["C:\\", "D:\\"]


def test_a_header_may_omit_the_label_column():
    table = read(";;; a note\n\nA,B\n\nSKY,1,2\nPATH,3,4\nSKY,5,6\n", label_index=0)
    assert (table.feature_names, table.labels) == (["A", "B"], ["PATH", "SKY"])


@pytest.mark.parametrize(
    "row",
    ["1.5,-2,yes % it's so", "1.5\t-2\t'yes'", "1.5 -2 yes", "1.5,-2,yes,", "1.5,-2,yes,{2}"],
)
def test_an_arff_row_may_be_written_as_weka_takes_it(row):
    table = read(f"{ARFF}{row}\n1234.5,0,no\n0.25,7,yes\n")
    assert_clean(table)
    assert table.warnings == []
    assert table.weights.tolist() == [2, 1, 1] if "{" in row else table.weights is None


def test_a_sparse_arff_row_may_have_a_weight():
    table = read(ARFF + "{0 1.5,1 -2,2 yes}, {2}\n{0 1234.5} % note\n{0 0.25,1 7,2 yes}\n")
    assert_clean(table)
    assert table.weights.tolist() == [2, 1, 1]


def test_only_a_question_mark_is_a_missing_category_in_arff():
    header = "@relation r\n@attribute a {NA,EU}\n@attribute c {NA,50%}\n@data\n"
    table = read(header + "NA,50%\nEU,NA\n?,NA\n")
    assert (table.categories, table.labels) == ({0: ["EU", "NA"]}, ["50%", "NA"])
    assert listed(table.cells) == [[1], [0], [None]]
    for content in ("a\nNA\n?\n", '[{"a": "NA"}, {"a": null}]', header + "NA,?\n?,?\n"):
        assert listed(rows_for(table, content)) == [[1], [None]]

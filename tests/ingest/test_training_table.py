import pytest

from novikoff.limits import Limits
from tests.ingest.files import CLEAN, labels_of, listed, read, refusal

GAPS = "size,colour,label\n1,red,a\n?,blue,b\n3,NA,a\n4,red,b\n5,blue,\n"


def with_column(name, cell):
    rows = (f"{cell(row)},{row % 7}.5,{'pq'[row % 2]}\n" for row in range(24))
    return f"{name},size,label\n" + "".join(rows)


@pytest.mark.parametrize(
    ("header", "options", "label"),
    [
        ("a,b,c", {}, "c"),
        ("a,Target,c", {}, "Target"),
        ("y,class,c", {}, "class"),
        ("a,b,label", {"label_column": "A"}, "a"),
        ("a,b,label", {"label_index": 1}, "b"),
        ("a,b,c", {"drop": ["c"]}, "b"),
    ],
)
def test_the_label_is_the_one_named_or_so_called_or_the_last(header, options, label):
    assert read(header + "\n1,2,3\n4,5,6\n", **options).detected["label_column"] == label


def test_a_continuous_last_column_is_refused_with_the_likely_labels():
    content = "kind,size\n" + "".join(f"{'pq'[row % 2]},{row}.5\n" for row in range(12))
    assert refusal(content).facts["likely_columns"] == ["kind"]
    assert len(read(content, label_column="size").labels) == 12


def test_a_likely_first_column_puts_the_last_in_doubt():
    error = refusal("kind,size,year\np,1,2007\nq,2,2008\np,3,2008\n")
    assert error.facts["likely_columns"] == ["kind", "year"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["+1", "1.0", "-1", "1"], [-1, 1]),
        (["10", "9", "'9'"], [9, 10]),
        (["0.5", "2"], [0.5, 2]),
        (["9007199254740993", "9007199254740992"], [9007199254740992, 9007199254740993]),
        (["b", "1", "a"], ["1", "a", "b"]),
    ],
)
def test_labels_are_numbers_if_they_all_are(cells, labels):
    table = read("a,label\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert repr(table.labels) == repr(labels)


def test_labels_that_differ_by_case_or_spaces_are_one_with_a_warning():
    table = read("a,label\n1,Yes\n2,yes\n3,no\n4,yes \n")
    assert labels_of(table) == ["yes", "yes", "no", "yes"]
    assert "case" in table.warnings[0]
    assert "spaces" in table.warnings[1]


def test_a_stray_word_among_numeric_labels_is_named():
    content = "a,label\n" + "1,0\n2,1\n" * 3 + "3,l\n"
    assert refusal(content).facts == {"line": 8, "column": "label"}
    assert read(content, categorical=["label"]).labels == ["0", "1", "l"]


def test_one_label_is_refused_with_its_count():
    assert refusal("a,label\n1,x\n2,X\n3,x\n").facts == {"labels": [{"label": "x", "count": 3}]}


def test_too_many_labels_are_refused():
    assert "limit is 2" in refusal(CLEAN + "1,2,maybe\n", limits=Limits(labels=2)).detail


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("id", lambda row: 7 * row, "ids"),
        ("PassengerId", lambda row: row + 1, "ids"),
        ("Unnamed: 0", str, "ids"),
        ("#", str, "ids"),
        ("ticket", lambda row: f"PC{row}" if row % 2 else row, "ids"),
        ("seen", lambda row: f"2024-03-0{row % 2 + 1}", "dates"),
        ("seen", lambda row: f"{row + 1}/3/24 10:00", "dates"),
        ("date", lambda row: 45000 + row, "dates"),
        ("note", lambda row: f"called back on day {row}", "free text"),
    ],
)
def test_ids_dates_and_free_text_are_left_out_unless_kept(name, cell, reason):
    content = with_column(name, cell)
    table = read(content)
    assert table.feature_names == ["size"]
    assert table.detected["drop"] == [name]
    assert reason in table.warnings[0]
    assert read(content, keep=[name]).feature_names == [name, "size"]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("x", str),
        ("grid", str),
        ("time", lambda row: 17e11 + row),
    ],
)
def test_numbers_that_only_resemble_ids_stay(name, cell):
    assert read(with_column(name, cell)).feature_names == [name, "size"]


@pytest.mark.parametrize(
    "cells", [["2", "4", "5more"], ["10-19", "20-29"], ["False", "True"], ["None", "Some"]]
)
def test_other_text_is_categories(cells):
    table = read(with_column("kind", lambda row: cells[row % len(cells)]))
    assert table.categories == {0: cells}
    assert table.cells[:2, 0].tolist() == [0, 1]


def test_numbers_are_categories_on_request():
    assert read(CLEAN, categorical=["b"]).categories == {1: ["-2", "0", "7"]}


def test_numbers_with_units_do_not_become_categories():
    assert "unit" in refusal(with_column("mass", lambda row: f"{row % 3}.5 kg")).detail


def test_missing_cells_are_kept_and_counted_and_unlabelled_rows_dropped():
    table = read(GAPS)
    assert listed(table.cells) == [[1, 1], [None, 0], [3, None], [4, 1]]
    assert table.categories == {1: ["blue", "red"]}
    assert table.detected["missing_cells"] == 2
    assert "1 row (line 6)" in table.warnings[0]
    assert "2 missing cells" in table.warnings[1]


def test_dropping_incomplete_rows_leaves_no_trace_of_them():
    table = read(GAPS, missing="drop")
    assert listed(table.cells) == [[1, 0], [4, 0]]
    assert table.categories == {1: ["red"]}
    assert table.lines.tolist() == [2, 5]


def test_nan_is_missing_only_when_asked():
    content = CLEAN + "NaN,1,no\n"
    assert 'Line 5, column "a" is NaN' in refusal(content).detail
    assert listed(read(content, missing="mean").cells)[-1] == [None, 1]
    assert len(read(content, missing="drop").cells) == 3


def test_empty_and_repeated_names_are_made_distinct():
    table = read("a,a,,label\n1,2,3,p\n4,5,6,q\n")
    assert table.feature_names == ["a", "a_1", "column_2"]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (CLEAN, {"label_column": "kind"}, 'Its columns are "a", "b", "label"'),
        (CLEAN, {"label_index": 3}, "from 0 to 2"),
        (CLEAN, {"label_column": "a", "label_index": 1}, "only one"),
        (CLEAN, {"drop": ["c"]}, 'drop names "c"'),
        (CLEAN, {"drop": ["a"], "keep": ["a"]}, "Name it once"),
        (CLEAN, {"drop": ["a", "b"], "label_index": 2}, "no feature column"),
        ("1,2,p\n3,4,q\n", {"label_column": "kind"}, "no header"),
        ("a,b,kind\n1,2,\n3,4,\n", {}, 'No row has a label in column "kind"'),
        (CLEAN + "?,1,no\n", {"missing": "reject"}, 'Line 5, column "a" is missing'),
        (CLEAN + "inf,1,no\n", {"missing": "mean"}, "infinite"),
        ("a,b,y\n?,1,p\n2,?,q\n", {"missing": "drop"}, "leaves none"),
    ],
)
def test_a_choice_that_cannot_be_met_is_explained(content, options, words):
    assert words in refusal(content, **options).detail


@pytest.mark.parametrize(
    ("header", "label", "rival"),
    [
        ("x,y,colour", "y", "colour"),
        ("age,Class,survived", "Class", "survived"),
        ("age,class,target", "class", "target"),
        ("x,label,y", "label", None),
        ("a,y,b", "y", None),
        ("y,x,z", "y", None),
    ],
)
def test_a_label_chosen_by_name_is_refused_if_it_has_a_rival(header, label, rival):
    content = header + "\n" + "0,0,0\n1,1,1\n1,2,0\n" * 3
    if rival:
        assert refusal(content).facts["likely_columns"] == [rival, label]
    else:
        assert (read(content).detected["label_column"], read(content).warnings) == (label, [])


def with_categories(cells):
    return "kind,label\n" + "".join(f"{cell},{row % 2}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize("stray", ["MALE", "male.", "Male.", "\uff4d\uff41\uff4c\uff45"])
def test_a_stray_spelling_of_a_category_is_merged_unless_the_column_is_named(stray):
    content = with_categories([stray, *["male", "female"] * 20])
    table = read(content)
    assert table.categories == {0: ["female", "male"]}
    assert listed(table.cells)[:3] == [[1], [1], [0]]
    assert [f'"{stray}"' in warning for warning in table.warnings] == [True]
    assert stray in read(content, categorical=["kind"]).categories[0]


@pytest.mark.parametrize(
    ("usual", "other", "rows"),
    [("male", "MALE", 10), ("M", "m", 1), ("Aa", "aa", 1), ("hid", "hId", 1), ("A1b", "A1B", 1)],
)
def test_codes_and_spellings_of_many_rows_stay_apart_as_categories(usual, other, rows):
    table = read(with_categories([usual, "none"] * 20 + [other] * rows))
    assert table.categories == {0: sorted([usual, other, "none"])}


def test_free_text_is_used_beside_features_that_never_vary():
    rows = "".join(f"see you at gate {row},en,1,{'ab'[row % 2]}\n" for row in range(12))
    content = f"message,language,version,label\n{rows}"
    table = read(content)
    assert table.feature_names == ["message", "language", "version"]
    assert table.detected["text"] == ["message"]
    assert read(content.replace(",en,", ",de,", 3)).feature_names == ["language", "version"]

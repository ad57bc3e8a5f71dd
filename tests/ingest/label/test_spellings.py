"""Labels that are written differently are merged only where that is plainly right."""

import json

import pytest

from tests.ingest.columns.test_missing import as_parquet
from tests.ingest.files import labels_of, read, refusal


def labelled(labels, header="u,label\n"):
    return header + "".join(f"{row % 7}.5,{label}\n" for row, label in enumerate(labels))


def forms(labels):
    columns = {"u": [row % 7 + 0.5 for row in range(len(labels))], "label": labels}
    libsvm = "".join(f"{label} 1:{row + 1}\n" for row, label in enumerate(labels))
    return [labelled(labels), json.dumps(columns), as_parquet(columns), libsvm]


@pytest.mark.parametrize(
    "labels",
    [["Aa", "aa", "AA", "bb"], ["hid", "hId", "had", "hAd"], ["NA", "EU"], ["Na", "K", "Ca"]],
)
def test_codes_stay_labels_of_their_own(labels):
    for content in forms(labels * 6):
        assert labels_of(read(content)) == labels * 6


def test_where_case_matters_even_a_lone_spelling_is_a_label():
    labels = ["hid", "hId", "had"] * 6 + ["hAd"]
    assert labels_of(read(labelled(labels))) == labels


@pytest.mark.parametrize(
    ("labels", "merged"),
    [
        (["yes", "Yes", "no"], ["no", "yes"]),
        (["A", "a", "b"], ["A", "b"]),
        (["1.1", "1.10", "1.2"], [1.1, 1.2]),
        (["1", "01", "2"], [1, 2]),
    ],
)
def test_spellings_with_many_rows_each_are_asked_about(labels, merged):
    for content in forms(labels * 8):
        detail = refusal(content).detail
        assert f'"{labels[0]}" and "{labels[1]}"' in detail
        assert "merge_labels=false" in detail
        assert labels_of(read(content, merge_labels=False)) == labels * 8
        assert read(content, merge_labels=True).labels == merged
    assert labels_of(read(labelled(labels * 8), categorical=["label"])) == labels * 8


@pytest.mark.parametrize("twin", ["1.10", "01.1"])
@pytest.mark.parametrize("header", ["u,label\n", "u,release\n", ""])
def test_a_spelling_that_starts_late_in_a_long_file_is_seen(twin, header):
    content = labelled(["1.1", "2"] * 50_000 + [twin] * 50, header)
    assert f'"1.1" and "{twin}"' in refusal(content).detail


@pytest.mark.parametrize(
    ("usual", "slip", "label"), [("yes", "Yes", "yes"), ("yes", "\uff59es", "yes"), ("1", "01", 1)]
)
def test_a_stray_spelling_is_a_slip(usual, slip, label):
    other = "no" if usual == "yes" else "0"
    table = read(labelled([usual, other] * 40 + [slip] * 2))
    assert (len(table.labels), labels_of(table)[-1]) == (2, label)
    assert f'"{usual}" and "{slip}"' in table.warnings[0]


@pytest.mark.parametrize(
    ("labels", "two"),
    [
        (["False", "True"] * 6 + ["0", "1"] * 6, ["False", "True"]),
        (["FALSE", "TRUE"] * 7 + ["false", "true"] * 6, ["FALSE", "TRUE"]),
        (["0", "1"] * 9 + ["0.0", "True"], [0, 1]),
        (["no", "yes"] * 7 + ["N", "Y"] * 3 + ["0", "1"], ["no", "yes"]),
    ],
)
def test_ways_to_write_false_and_true_are_two_labels(labels, two):
    for content in forms(labels):
        assert labels_of(read(content)) == two * (len(labels) // 2)


@pytest.mark.parametrize("labels", [["True", "False", "1", "2"], ["T", "F", "N", "Y"]])
def test_they_are_not_where_other_labels_stand_beside_them(labels):
    assert labels_of(read(labelled(labels * 6))) == labels * 6


def test_a_feature_s_false_and_true_are_two_categories():
    content = "member,label\n" + "True,a\nFalse,b\nTrue,b\n1,a\n0,b\n" * 4
    assert read(content).categories == {0: ["False", "True"]}
    assert len(read(content, categorical=["member"]).categories[0]) == 4


def test_labels_that_a_file_declares_are_never_merged():
    header = "@relation r\n@attribute u real\n@attribute c {yes,Yes,no}\n@data\n"
    labels = ["yes", "no"] * 9 + ["Yes"]
    assert labels_of(read(labelled(labels, header))) == labels


@pytest.mark.parametrize("mark", ["NA", "N/A", "null"])
def test_a_mark_of_a_gap_with_as_many_rows_as_a_label_is_asked_about(mark):
    content = labelled(["good", "bad", mark] * 8)
    assert refusal(content).facts == {"line": 4, "column": "label"}
    assert mark in read(content, categorical=["label"]).labels
    for options in ({"missing_values": [mark]}, {"missing": "drop"}):
        assert labels_of(read(content, **options)) == ["good", "bad"] * 8


@pytest.mark.parametrize(
    "labels", [["good", "bad"] * 20 + ["NA"] * 3, ["0", "1", "NA"] * 20, ["good", "bad", "?"] * 20]
)
def test_other_marks_are_rows_without_a_label(labels):
    table = read(labelled(labels))
    assert (len(table.labels), len(table.cells)) == (2, 40)
    assert "for having no label" in table.warnings[0]


def test_a_slip_is_merged_beside_codes_that_are_kept_apart():
    labels = ["yes", "no"] * 100 + ["Aa", "aa"] * 20
    table = read(labelled([*labels, "Yes"]))
    assert labels_of(table) == [*labels, "yes"]
    assert len(table.warnings) == 2


@pytest.mark.parametrize("rows", [3, 9])
def test_a_rare_code_is_no_slip(rows):
    labels = ["hid"] * 200 + ["hId"] * rows + ["had"] * 40
    assert labels_of(read(labelled(labels))) == labels
    for usual, rare, other in (("1.1", "1.10", "1.2"), ("1", "01", "2"), ("A", "a", "B")):
        content = labelled([usual] * 200 + [rare] * rows + [other] * 40)
        assert f'"{usual}" and "{rare}"' in refusal(content).detail
    content = "release,label\n" + "1.1,a\n1.2,b\n" * 200 + "1.10,a\n" * rows
    assert read(content).categories == {0: ["1.1", "1.10", "1.2"]}


def test_false_and_true_are_merged_beside_a_third_answer():
    answers = ["True", "False", "maybe"] * 7 + ["1", "0", "maybe"] * 6
    table = read(labelled(answers))
    assert labels_of(table) == ["True", "False", "maybe"] * 13
    assert "merge_labels=false" in table.warnings[0]
    content = "member,label\n" + "".join(f"{one},{at % 2}\n" for at, one in enumerate(answers))
    assert read(content).categories == {0: ["False", "True", "maybe"]}


def test_a_code_in_full_width_letters_is_that_code():
    labels = ["Aa", "aa"] * 6
    assert labels_of(read(labelled([*labels, "\uff21\uff41"]))) == [*labels, "Aa"]

"""What is read as the caller may not expect gets a warning, and what is refused its true cause."""

import json
import zlib

import pytest

from tests.ingest.files import read, refusal


def labelled(name, labels):
    return f"x,{name}\n" + "".join(f"{n / 7},{label}\n" for n, label in enumerate(labels))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("class", [100 + 3 * (n % 60) for n in range(120)]),
        ("class", [n % 60 for n in range(120)]),
        ("label", [18 + n % 60 for n in range(3000)]),
        ("price", [n % 15 / 4 for n in range(300)]),
    ],
)
def test_a_regression_target_gets_a_warning(name, labels):
    request = {"features": [[n] for n in range(len(labels))], "labels": labels}
    for table in (read(labelled(name, labels), label_column=name), read(json.dumps(request))):
        (warning,) = table.warnings
        assert "regression" in warning
        assert f"{len(set(labels))} different numbers" in warning


@pytest.mark.parametrize("labels", [range(40), range(1, 27), [10, 20, 35], [0.5, 1.5]])
def test_many_rows_of_each_class_get_none(labels):
    assert read(labelled("class", [*labels] * 10)).warnings == []


@pytest.mark.parametrize(
    ("content", "rival"),
    [
        ("survived,age,port\n0,22,S\n1,38,C\n1,26,S\n0,35,Q\n", '"survived"'),
        ("age,churn,plan\n22,0,a\n38,1,b\n26,1,a\n35,0,b\n", '"churn"'),
        ("won,age,port\n0,22,S\n1,38,C\n1,26,S\n0,35,Q\n", '"won"'),
        ("age,sick,rooms\n22,no,1\n38,yes,2\n26,no,3\n35,no,1\n", '"sick"'),
        ("amt,isFraud,zone\n1.5,0,1\n2.5,1,2\n3.5,1,3\n4.5,0,1\n", '"isFraud"'),
        ("1,0.5,3\n0,0.7,2\n1,0.1,3\n0,0.2,1\n", "column 0"),
        ("survived,class,age\n0,1,22\n1,2,38\n1,3,26\n0,1,35\n", '"survived"'),
        ("survived,age,sex\n0,22,m\n1,38,f\n1,26,f\n0,35,m\n", '"survived"'),
        ("id,won,age,sex\n1,0,22,m\n2,1,38,f\n3,1,26,f\n4,0,35,m\n", '"won"'),
        ("is_sick,age,smoker\n0,22,no\n1,38,yes\n1,26,no\n0,35,no\n", '"is_sick"'),
        ("isLate,km,toll\n0,22,no\n1,38,yes\n1,26,no\n0,35,no\n", '"isLate"'),
        ("relapse,age,married\n0,22,no\n1,38,yes\n1,26,no\n0,35,no\n", '"relapse"'),
        ("type,cap,habitat\np,x,u\ne,b,g\ne,f,m\np,x,g\n", '"type"'),
        ("left,y,n,y,n,y,y\nright,n,y,n,y,n,n\n" * 12, "column 0"),
    ],
)
def test_a_label_in_doubt_is_refused_with_both_columns(content, rival):
    error = refusal(content)
    chosen = error.facts["column"]
    assert f"The label may be column {json.dumps(chosen)}" in error.detail
    assert rival in error.detail
    assert error.facts["likely_columns"][1:] == [chosen]
    assert read(content, label_index=0).warnings == []


def test_a_column_that_is_nearly_as_likely_is_only_mentioned():
    assert '"type"' in read("type,size,sold\na,1,no\nb,2,no\na,3,yes\n").warnings[0]
    content = "age,default,housing,deposit\n30,no,yes,no\n41,yes,no,no\n52,no,no,yes\n"
    (warning,) = read(content).warnings
    assert warning.startswith(
        'The label is column "deposit", the last. If it should be column "def'
    )


@pytest.mark.parametrize(
    "content",
    [
        "smokes,age,outcome\n0,22,1\n1,38,0\n1,26,1\n0,35,1\n",
        "rooms,size,sold\n1,22,1\n2,38,0\n3,26,1\n1,35,1\n",
        "a,b,out\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n",
        "1,0.5,g\n0,0.7,b\n1,0.1,g\n",
        "sex,age,sold\nm,22,1\nf,38,0\nf,26,1\nm,35,1\n",
        "is_male,age,sold\n0,22,1\n1,38,0\n1,26,1\n0,35,1\n",
        "smoker,age,is_sick\nno,22,1\nyes,38,0\nyes,26,1\nno,35,1\n",
        "gender,tenure,Churn\nm,22,No\nf,38,Yes\nf,26,No\nm,35,No\n",
        "loan_status,age,class\nok,22,good\nlate,38,bad\nok,26,bad\nok,35,good\n",
        "hair,milk,legs,type\n1,1,4,1\n0,0,2,2\n0,1,0,3\n1,0,6,1\n",
    ],
)
def test_a_label_that_stands_out_needs_no_warning(content):
    assert read(content).warnings == []


@pytest.mark.parametrize(
    "levels",
    [("1. Low", "2. High"), ("1.Low", "2.High"), ("1.0 Low", "2.0 High"), ("1. Grade", "2. Grade")],
)
def test_numbered_levels_are_categories(levels):
    content = "level,label\n" + f"{levels[0]},a\n{levels[1]},b\n" * 2
    assert read(content).categories == {0: list(levels)}
    assert "a number with a unit" in refusal("w,label\n" + "1.5 kg,a\n2.5 lb,b\n" * 2).detail


def test_a_json_dataset_warns_of_columns_that_make_poor_features():
    rows = [{"day": f"2020-01-{n:02}", "zip": f"1{n % 2}", "label": n % 2} for n in range(1, 29)]
    table = read(json.dumps({"features": rows, "labels": [0] * 14 + [1] * 14}))
    expected = ['"label" is a feature', '"day" seems to hold dates', '"zip" holds numbers as']
    assert all(words in one for words, one in zip(expected, table.warnings, strict=True))


@pytest.mark.parametrize(
    "start",
    [
        b"\x89PNG\r\n\x1a\n",
        b"\xff\xd8\xff\xe0",
        b"GIF89a",
        b"RIFF1234WEBP",
        b"II*\0",
        b"BM1234\0\0\0\0",
    ],
)
def test_a_picture_is_called_a_picture(start):
    assert "is a picture" in refusal(start + zlib.compress(bytes(range(256)))).detail


def test_other_binary_files_are_not_blamed_on_their_encoding_and_text_still_is():
    assert "is binary" in refusal(b"\x80\x04" + bytes(range(256))).detail
    for encoding in ("cp1252", "utf-16"):
        assert "Name the file's charset" in refusal("é,b\n1,a\n2,b\n".encode(encoding)).detail


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("2024-03-{:02}", "holds dates or times"),
        ("this is what customer {} said", "holds free text"),
        ("AB{}", "holds ids"),
        ("{}.25", "looks continuous"),
    ],
)
def test_a_last_column_that_is_no_label_is_called_what_it_is(cell, cause):
    content = labelled("last", [cell.format(n) for n in range(1, 29)])
    assert f'column "last", but that {cause}' in refusal(content).detail

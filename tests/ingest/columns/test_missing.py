"""Which cells are gaps."""

import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.ingest.files import labels_of, listed, read, refusal, rows_for

REGIONS = {"x": [1, 2, 3], "home": ["NA", "EU", "NA"], "label": ["NA", "EU", "AS"]}
AS_CSV = "x,home,label\n1,NA,NA\n2,EU,EU\n3,NA,AS\n"


def as_parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [AS_CSV, gzip.compress(AS_CSV.encode()), json.dumps(REGIONS), as_parquet(REGIONS)],
    ids=["csv", "gzip", "json", "parquet"],
)
def test_na_can_be_a_value(content):
    table = read(content, missing_values=[""])
    assert (labels_of(table), table.categories) == (REGIONS["label"], {1: ["EU", "NA"]})
    assert (table.warnings, table.detected["missing_values"]) == ([], [])
    assert listed(rows_for(table, content)) == listed(table.cells)


def test_whatever_loses_a_value_to_a_mark_names_the_option():
    assert all("`missing_values`" in warning for warning in read(AS_CSV).warnings)
    assert len(read(AS_CSV).warnings) == 2
    for content, options in [
        ("x,label\n1,NA\n2,EU\n", {}),
        ("x,label\n1,NA\n2,NA\n", {}),
        (AS_CSV, {"missing": "reject"}),
        ("x,label\n1,a\n2,b\n3,a\n4.5,b\nunknown,a\n", {}),
    ]:
        assert "`missing_values`" in refusal(content, **options).detail


@pytest.mark.parametrize("rows", [1, 10_000], ids=["small", "large"])
def test_given_marks_replace_the_usual_ones(rows):
    body = "1.5,2,a\n" * (3 * rows) + "-999,Unknown,b\n-999.0,nan,a\n,4,b\n"
    table = read("x,z,label\n" + body, missing_values=["-999", "unknown", "NaN"])
    assert listed(table.cells)[-4:] == [[1.5, 2], [None, None], [None, None], [None, 4]]
    assert listed(rows_for(table, "x,z\n-999,UNKNOWN\n")) == [[None, None]]
    refused = refusal("x,z,label\n" + body + "NA,1,a\n", missing_values=["unknown", "nan"])
    assert '"NA", which is not a number' in refused.detail


def test_a_given_number_is_read_with_the_column_s_own_decimal_mark():
    table = read('z,label\n"999,000",a\n"1,200,000",b\n999.0,a\n', missing_values=["999"])
    assert listed(table.cells) == [[999_000], [1_200_000], [None]]
    table = read("z;label\n9,999;a\n-;b\n4,25;a\n9999,0;b\n", missing_values=["9999", "-"])
    assert listed(table.cells) == [[9.999], [None], [4.25], [None]]


def test_a_number_cannot_be_a_gap_in_sparse_data():
    assert "sparse" in refusal("1 1:-999\n0 2:1\n", missing_values=["-999"]).detail


@pytest.mark.parametrize("mark", ["Null", "na", "N/a", "nULL", "#n/a", "<na>"])
def test_letter_case_does_not_matter_to_a_gap(mark):
    table = read(f"{mark},red,a\n2.5,{mark},b\n3,red,a\n1,blue,{mark}\n4,blue,b\n")
    assert listed(table.cells) == [[None, 1], [2.5, None], [3, 1], [4, 0]]
    assert listed(rows_for(table, f"{mark},{mark}\n")) == [[None, None]]


@pytest.mark.parametrize("mark", ["nan", "NaN", "Nan"])
def test_nan_among_categories_is_a_gap(mark):
    table = read(f"1,'red','a'\n2,{mark},'b'\n3,'red','a'\n4,'blue','b'\n5,'red',{mark}\n")
    assert listed(table.cells) == [[1, 1], [2, None], [3, 1], [4, 0]]
    assert listed(rows_for(table, f"1,{mark}\n")) == [[1, None]]
    assert "is NaN" in refusal(f"x,label\n1,a\n{mark},b\n").detail


def test_a_column_may_be_called_na():
    assert read("RI,Na,kind\n1.5,13,a\n1.6,14,b\n").feature_names == ["RI", "Na"]

"""Ordinary tables that pack very well are read, and rows made to swell are refused."""

import gzip
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from novikoff.errors import InvalidError, TooLargeError
from novikoff.ingest import expansion
from novikoff.sdk import packing
from tests.ingest.files import read


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(expansion, "FREE_ITEMS", 100_000)


def sorted_one_hot(count):
    stores = np.arange(count) * 20 // count
    return pa.table({f"store_{at}": (stores == at) * 1.0 for at in range(20)} | {"y": stores % 2})


@pytest.mark.usefixtures("small_allowance")
def test_one_hot_columns_are_read_from_parquet_and_however_many_from_a_frame():
    pq.write_table(sorted_one_hot(10_000), file := io.BytesIO())
    assert read(file.getvalue()).cells.shape == (10_000, 20)
    pq.write_table(many := sorted_one_hot(400_000), file := io.BytesIO(), write_statistics=False)
    with pytest.raises(TooLargeError):
        read(file.getvalue())
    assert read(packing.to_predict(many, {})[0].getvalue()).cells.shape == (400_000, 20)


@pytest.mark.usefixtures("small_allowance")
def test_the_keys_and_indentation_of_json_do_not_count_but_its_values_do():
    keys = [f"question_about_customer_satisfaction_{at}" for at in range(10)]
    records = [dict.fromkeys(keys, row % 2) | {"label": row % 2} for row in range(900)]
    assert read(gzip.compress(json.dumps(records, indent=2).encode())).cells.shape == (900, 10)
    with pytest.raises(TooLargeError, match="values"):
        read(gzip.compress(b"[" + b"[]," * 20_000 + b"[]]"))


def test_a_row_whose_quotes_join_line_after_line_is_refused_early():
    with pytest.raises(
        InvalidError, match=r"Line 4 begins a row whose quotes run on past line 1\d{5},"
    ):
        read(b"a,label\n1,0\n2,1\n" + b'"x\n",' * 300_000 + b"1\n", delimiter=",")

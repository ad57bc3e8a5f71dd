"""A small file that stands for a great deal is refused before that is in memory."""

import datetime
import decimal
import io
import json
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from novikoff.errors import InvalidError, TooLargeError
from novikoff.ingest import expansion
from novikoff.ingest.formats import parquet_batches, xlsx
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts.rows import merged
from novikoff.ingest.reading import read_file_rows
from novikoff.ingest.table import Columns
from novikoff.limits import Limits
from novikoff.predicting.file_parts import read_parts
from tests.ingest.files import LIMITS, as_file, listed, read, refusal
from tests.support import packed_files as files
from tests.support.packed_files import csv_of, gzipped

LONG = ["a" * 32_000, "b" * 32_000]
LABELS = np.arange(300) % 2
OF_TEXT = Columns(1, ["review"], {}, texts=(0,))
MERGED = '<mergeCells><mergeCell ref="A2:A301"/></mergeCells>'
TEXT = {"text": ["review"]}


@pytest.fixture(autouse=True)
def little_is_free(monkeypatch):
    monkeypatch.setattr(expansion, "FREE_ITEMS", 10_000)
    monkeypatch.setattr(expansion, "FREE_BYTES", 100_000)


def fixed_width():
    cells = pa.array([one.encode() for one in LONG] * 150, pa.binary(32_000))
    return files.parquet({"review": cells, "label": LABELS}, row_group_size=300)


BULKY = {
    "shared strings": (lambda: files.workbook(LONG, 300), {}),
    "a dictionary as text": (lambda: files.dictionary_parquet(LONG, 300), TEXT),
    "a dictionary as ids": (
        lambda: files.parquet(
            {
                "key": files.shared(["k" * 1000], 3000),
                "size": np.arange(3000) % 3,
                "label": np.arange(3000) % 2,
            }
        ),
        {"id_column": "key"},
    ),
    "a dictionary as groups": (
        lambda: files.parquet(
            {"key": files.shared(["k" * 1000], 3000), "size": [1, 2] * 1500, "y": [0, 1] * 1500}
        ),
        {"group_column": "key"},
    ),
    "deltas": (lambda: files.delta_parquet(LONG[0], 300), {}),
    "strings of one width": (fixed_width, TEXT),
    "runs": (lambda: files.parquet({"size": np.ones(10**6), "y": np.arange(10**6) > 5}), {}),
    "ARFF's first value": (lambda: files.sparse_arff(LONG[0] * 3, 300), TEXT),
    "ARFF's left out cells": (lambda: gzipped(files.sparse_arff("a", 5000, 30)), {}),
    "padded strings": (lambda: files.npz(X=np.ones((300, 1)), y=LABELS.astype("U9000")), {}),
    "zeros": (lambda: files.npz(X=np.zeros((10**5, 9), np.uint8), y=np.arange(10**5) > 5), {}),
    "gzipped cells": (lambda: gzipped(b"0,0,n\n0,0,y\n" * 50_000), {}),
    "gzipped columns": (lambda: gzipped((b"0," * 5000 + b"n\n") * 2), {}),
    "gzipped blank lines": (lambda: gzipped(b"0,n\n1,y\n" * 9 + b"\n" * 10**6), {}),
    "gzipped texts": (lambda: gzipped(csv_of(*(f"{LONG[0]}{n}" for n in range(30)))), {}),
    "gzipped JSON": (lambda: gzipped(json.dumps([{}] * 10**5).encode()), {}),
    "text that grows": (lambda: gzipped(csv_of("a", files.LIGATURE * 2000)), TEXT),
}


@pytest.mark.parametrize(("make", "options"), BULKY.values(), ids=BULKY)
def test_it_is_refused_with_the_variable_that_lifts_the_limit(make, options):
    assert "NOVIKOFF_MAX_EXPANSION" in refusal(make(), TooLargeError, **options).detail


@pytest.mark.parametrize("kind", ["shared strings", "deltas", "a dictionary as text"])
def test_with_a_higher_limit_it_is_read(kind):
    make, _ = BULKY[kind]
    texts = read(make(), Limits(expansion=10**6), **TEXT).cells.texts[0]
    assert [text[:32_000] for text in texts[:2]] == ([LONG[0]] * 2 if kind == "deltas" else LONG)


def test_predict_counts_a_text_for_each_row_too():
    content = as_file(files.dictionary_parquet(LONG, 300))
    with pytest.raises(TooLargeError, match="counted for each row"):
        read_file_rows(content, None, ReadOptions(), OF_TEXT, LIMITS)


def test_a_category_is_held_once_however_many_rows_have_it():
    assert read(files.dictionary_parquet(LONG, 300)).categories == {0: LONG}


def test_categories_are_not_offered_as_words_if_those_would_be_too_many():
    subjects = [f"late parcel {'and more ' * 50}{n}" for n in range(25)]
    for rows, offered in ((100, ["review"]), (3000, [])):
        table = read(files.dictionary_parquet(subjects, rows))
        assert [one["name"] for one in table.other_readings] == offered


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="A{row}" t="s"><v>{string}</v></c>',
        "<c t = 's' r='A{row}'>\n<v>{string}</v>\n</c>",
        '<c r="A{row}" t="s"><f>B1</f><v>{string}</v></c>',
        '<c r="A{row}" t="s"><v>0</v><v>{string}</v></c>',
        '<c r="A{row}" t="s"><v>0000000000{string}</v></c>',
        '<x:c r="A{row}" t="s" xmlns:x="http://a/b"><x:v>{string}</x:v></x:c>',
    ],
)
def test_shared_strings_are_counted_before_calamine_copies_them(cell, monkeypatch):
    monkeypatch.delattr(xlsx, "CalamineWorkbook")
    refusal(files.workbook(LONG, 300, cell), TooLargeError)


def test_one_long_shared_string_counts_only_where_it_is_used():
    strings = [LONG[0], *(f"word {n}" for n in range(299))]
    assert sorted(read(files.workbook(strings, 300), **TEXT).cells.texts[0]) == sorted(strings)


def test_a_cell_that_is_merged_down_counts_for_each_row():
    only_first = '<c r="A2" t="s"><v>2</v></c>'
    content = files.workbook(LONG[:1], 300, "", MERGED, first=only_first)
    assert "NOVIKOFF_MAX_EXPANSION" in refusal(content, TooLargeError).detail


def test_a_far_cell_is_found_even_if_it_does_not_say_where_it_is(monkeypatch):
    monkeypatch.delattr(xlsx, "CalamineWorkbook")
    far = '</row><row r="1000000">' + "<c><v>1</v></c>" * 9000
    assert "almost empty" in refusal(files.workbook(["a"], 2, first=far)).detail


def test_the_size_of_a_parquet_page_is_not_taken_from_the_footer():
    content = files.parquet({"review": ["a" * 500_000, "b"], "label": [0, 1]})
    metadata = pq.read_metadata(io.BytesIO(content))
    group, start = metadata.row_group(0), len(content) - 8 - metadata.serialized_size
    footer = content[start:]
    for size in (group.total_byte_size, group.column(0).total_uncompressed_size):
        written = bytes([2 * size & 127 | 128, 2 * size >> 7 & 127 | 128, 2 * size >> 14])
        footer = footer.replace(written, b"\x82\x80\x00")
    content = content[:start] + footer
    assert pq.read_metadata(io.BytesIO(content)).row_group(0).total_byte_size == 1
    assert "bytes of text" in refusal(content, TooLargeError).detail


def test_a_dropped_column_of_lists_is_not_read_at_all():
    records = [{"a": [1, 2], "b": "x" * 500_000}] * 2
    content = files.parquet({"nested": records, "size": [1, 2], "label": [0, 1]})
    assert listed(read(content, drop=["nested"]).cells) == [[1], [2]]
    with pytest.raises(InvalidError, match="holds lists or records"):
        read(content)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_every_encoding_of_parquet_gives_the_same_rows(encoding, version, monkeypatch):
    monkeypatch.setattr(parquet_batches, "_BATCH_BYTES", 3000)
    reviews = [f"review {n % 70}" if n % 9 else None for n in range(300)]
    content = files.parquet(
        {"review": reviews, "size": np.arange(300), "label": LABELS},
        use_dictionary=False,
        column_encoding={"review": encoding, "size": "DELTA_BINARY_PACKED"},
        data_page_version=version,
        row_group_size=130,
    )
    columns = Columns(2, ["review", "size"], {}, texts=(0,))
    parts = read_parts(as_file(content), None, ReadOptions(), columns, LIMITS, 50)
    whole = read_file_rows(as_file(content), None, ReadOptions(), columns, LIMITS)
    for cells in (whole, merged([part.read() for part in parts]).cells):
        assert cells.texts[0].tolist() == [one or "" for one in reviews]
        assert cells.numbers[:, 1].tolist() == list(range(300))


@pytest.mark.parametrize(
    ("values", "kind", "written"),
    [
        ([True, False], None, ["true", "false"]),
        ([2**60, 1], None, [str(2**60), "1"]),
        ([decimal.Decimal("1.5"), decimal.Decimal(2)], None, ["1.5", "2"]),
        ([decimal.Decimal("1.5"), decimal.Decimal(2)], pa.decimal32(3, 1), ["1.5", "2"]),
        ([datetime.date(2024, 3, 1)] * 2, None, ["2024-03-01"] * 2),
        (["a", "b"], pa.large_string(), ["a", "b"]),
        (["a", "b"], pa.string_view(), ["a", "b"]),
        (["1", "[2]"], pa.json_(), ["1", "[2]"]),
        ([b"a", b"b"], pa.binary(1), ["a", "b"]),
        ([bytes(16)] * 2, pa.uuid(), [str(uuid.UUID(int=0))] * 2),
        ([1.5, 2], pa.float16(), ["1.5", "2"]),
        ([None, None], None, ["", ""]),
    ],
)
def test_each_type_of_parquet_is_read_by_its_distinct_values(values, kind, written):
    content = files.parquet({"review": pa.array([*values, None] * 2, kind)}, row_group_size=4)
    whole = read_file_rows(as_file(content), None, ReadOptions(), OF_TEXT, LIMITS)
    parts = read_parts(as_file(content), None, ReadOptions(), OF_TEXT, LIMITS)
    for cells in (whole, merged([part.read() for part in parts]).cells):
        assert cells.texts[0].tolist() == [*written, ""] * 2


@pytest.mark.parametrize(("first", "is_shared"), [("short", False), (LONG[0], True)], ids=[0, 1])
def test_strings_are_copied_for_each_row_only_if_those_that_repeat_are_short(first, is_shared):
    reviews = [first] * 100 + [f"review {n}" for n in range(200)]
    limited = {"dictionary_pagesize_limit": len(first) + 100, "write_batch_size": 10}
    content = files.parquet({"review": reviews}, **limited)
    source = parquet_batches.ParquetColumns(as_file(content), expansion.ExpansionLimit(0, LIMITS))
    (batch,) = source.batches([0], 300)
    assert batch[0].to_pylist() == reviews
    assert pa.types.is_dictionary(batch[0].type) == is_shared


def test_a_damaged_parquet_footer_is_refused():
    content = files.parquet({"size": [1.5, None], "label": [0, 1]}, store_schema=False)
    # A column that may have no gaps now, though its statistics count two levels of them.
    damaged = content.replace(b"\x25\x02\x18\x04size", b"\x25\x00\x18\x04size")
    assert damaged != content
    assert "cannot be read as Parquet" in refusal(damaged).detail


def test_a_sheet_whose_name_cannot_be_stored_is_refused():
    assert "NUL character" in refusal(files.workbook(["a", "b"], 4, sheet="She\0et")).detail

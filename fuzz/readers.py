"""Fuzzes the readers: any input must give a sound table or one of the service's own errors.

Accepted text must be within the limits, and a file that predict takes whole must give the same
rows when it is read in parts.

    pip install atheris
    python fuzz/readers.py CORPUS_FOLDER -max_total_time=300 -timeout=10 -max_len=8192

An empty folder is first filled with a small file of each format.
"""

import gzip
import io
import json
import sys
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import atheris
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import issparse

with atheris.instrument_imports(include=["novikoff", "arff"]):
    from novikoff.errors import NovikoffError
    from novikoff.ingest import expansion
    from novikoff.ingest.bodies.json_dataset import read_dataset
    from novikoff.ingest.bodies.json_rows import read_rows
    from novikoff.ingest.bodies.json_values import decode_object, decode_value
    from novikoff.ingest.layout import records
    from novikoff.ingest.options import FORMATS, ReadOptions
    from novikoff.ingest.parts import text as text_parts
    from novikoff.ingest.parts.rows import PartRows, merged
    from novikoff.ingest.reading import read_file, read_file_rows_and_ids
    from novikoff.ingest.table import Cells, Columns, Table
    from novikoff.learning.cells import parts_of
    from novikoff.limits import Limits
    from novikoff.predicting.file_parts import read_parts

LIMITS = Limits(
    body_bytes=1 << 20,
    cells=100_000,
    features=10_000,
    labels=100,
    cell_characters=60,
    name_characters=20,
    line_bytes=400,
)
OPTIONS = [
    *[ReadOptions()] * 8,
    *(ReadOptions(format=kind) for kind in FORMATS),
    *(ReadOptions(encoding=name) for name in ("utf-16", "cp1252", "utf-7")),
    ReadOptions(header=True, missing="drop"),
    ReadOptions(header=False, missing="mean", label_index=0),
    ReadOptions(label_column="b", keep=["a"], missing="reject"),
    ReadOptions(decimal=",", categorical=["0"]),
    ReadOptions(delimiter="whitespace", skip_lines=1, drop=["1"]),
    ReadOptions(merge_labels=True, group_column=""),
    ReadOptions(merge_labels=False, weight_column=""),
    ReadOptions(index_base=1, sheet="Sheet"),
    ReadOptions(text=["b"], id_column="id"),
]
TRAINED = [
    Columns(2, None, {}),
    Columns(2, ["a", "b"], {1: ["1", "red"]}, takes_missing=True),
    Columns(1, ["a"], {}, detected={"decimal": ",", "delimiter": ";"}),
    Columns(3, None, {}, sparse=True, detected={"index_base": 1}),
    Columns(2, ["a", "b"], {}, texts=(1,), takes_missing=True),
]
TEXT_SEEDS = [
    "id,a,b,label\n1,0.5,red,yes\n2,?,blue,no\n3,1e3,red,Yes\n",
    'Title\n\na;b;c\n"1.234,5";2024-01-02;1\n−2,5;2024-01-03;0\n',
    "# a b y\n1.5 2\t1\n3  4\t-1\n",
    "1,2,3,a\n4,5,6,b\n" * 40,
    "+1 qid:1 1:0.5 3:2 # note\n-1 2:1\n",
    "@relation r\n@attribute a real\n@attribute b {x,y}\n@attribute c {p,q}\n@data\n1,x,p\n?,y,q\n",
    "@relation r\n@attribute a real\n@attribute c {p,q}\n@data\n{0 1}\n{0 2,1 q}\n",
    '{"features": [[1, 2], [3, 4]], "labels": [true, false], "feature_names": ["a", "b"]}',
    '{"features": [{"a": 1, "b": "red"}, [null, NaN]]}',
    '[{"a": 1, "b": [2, 3], "y": "p"}, {"a": null, "y": "q"}]',
    '{"columns": ["a", "y"], "data": [[1, 0], [2, 1]]}',
    "id,a,b,y\n" + "".join(f'r{n},{n}.5,"so, so {n}",{n % 2}\n' for n in range(60)),
    f"id,a,b,y\n1,2,{'ﷺ' * 3},p\n2,3,{'long ' * 12},q\n",
    '{"a": 1, "b": "red"}\n' * 60,
    "1 1:0.5 3:2\n-1 2:1\n" * 30,
    '{"a": 1, "y": 0}\n{"a": 2.5, "y": 1}\n',
]


def check_cells(cells: Cells, width: int) -> None:
    cells, texts = parts_of(cells)
    for column in texts.values():
        check_lengths(column, LIMITS.cell_characters)
    assert cells.dtype == np.float64
    assert cells.shape[0] > 0
    assert cells.shape[1] == width > 0
    assert np.isfinite(cells.data).all() if issparse(cells) else not np.isinf(cells).any()


def check_lengths(texts: Iterable[object], most: int) -> None:
    for text in texts:
        assert not isinstance(text, str) or len(unicodedata.normalize("NFKC", text)) <= most


def check_storable(value: object) -> None:
    assert "\\u0000" not in json.dumps(value, allow_nan=False).replace("\\\\", "")
    json.dumps(value, ensure_ascii=False).encode()


def check_table(table: Table) -> None:
    names = table.feature_names
    check_cells(table.cells, table.cells.shape[1] if names is None else len(set(names)))
    assert len(table.label_codes) == table.cells.shape[0]
    assert set(table.label_codes.tolist()) == set(range(len(table.labels))) != {0}
    check_storable([names, table.labels, table.detected, table.warnings, table.categories])
    for categories in table.categories.values():
        check_lengths(categories, LIMITS.cell_characters)
    repeated = [*table.labels, *(() if table.ids is None else table.ids)]
    assert all(len(one) <= LIMITS.name_characters for one in repeated if isinstance(one, str))


def read_as_file(body: bytes, options: ReadOptions, columns: Columns) -> None:
    table = read_file(io.BytesIO(body), None, options, LIMITS)
    check_table(table)
    width = table.cells.shape[1]
    sparse = issparse(table.cells)
    texts = tuple(parts_of(table.cells)[1])
    own = Columns(width, table.feature_names, table.categories, texts, sparse, True, table.detected)
    read_as_rows(body, options, own)


def read_as_rows(body: bytes, options: ReadOptions, columns: Columns) -> None:
    cells, ids = read_file_rows_and_ids(io.BytesIO(body), None, options, columns, LIMITS)
    check_cells(cells, columns.count)
    try:
        rows = read_in_parts(body, options, columns)
    except NovikoffError as error:
        raise AssertionError(f"Only the parts are refused: {error.detail}") from error
    # In parts, a column that has shown no decimal mark takes that of the first column that has.
    if any("decimal mark" in error for error in rows.errors.values()):
        return
    assert not rows.errors, rows.errors
    assert as_lists(rows.cells) == as_lists(cells)
    assert (None if rows.ids is None else rows.ids.to_pylist()) == (ids and ids.values.tolist())


def read_in_parts(body: bytes, options: ReadOptions, columns: Columns) -> PartRows:
    parts = read_parts(io.BytesIO(body), None, options, columns, LIMITS, most_rows=7)
    rows = merged([part.read() for part in parts])
    check_storable(list(rows.errors.values()))
    if rows.cells is not None:
        check_cells(rows.cells, columns.count)
        assert rows.cells.shape[0] == len(rows.lines) - len(rows.errors)
    return rows


def as_lists(cells: Cells) -> object:
    numbers, texts = parts_of(cells)
    numbers = numbers.toarray() if issparse(numbers) else numbers
    rows = np.where(np.isnan(numbers), None, numbers).tolist()
    return rows, {column: one.tolist() for column, one in texts.items()}


def read_as_request(body: bytes, options: ReadOptions, columns: Columns) -> None:
    fields = decode_object(body)
    if "features" in fields:
        with suppress(NovikoffError):
            check_cells(read_rows(fields["features"], columns, LIMITS), columns.count)
        if "labels" in fields:
            check_table(read_dataset(fields["features"], fields["labels"], None, LIMITS))
    for name, raw in fields.items():
        decode_value(raw, name)


def rezipped(body: bytes) -> bytes:
    """Mutations break a zip's checksums, so its members are fuzzed as `ZIP|name|bytes|...`."""
    parts = body.split(b"|~|")[1:]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        members = {n.decode("latin-1"): m for n, m in zip(parts[::2], parts[1::2], strict=False)}
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo("".join(filter(str.isprintable, name))), member)
    return packed.getvalue()


def unzipped(packed: io.BytesIO) -> bytes:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.startswith(("xl/theme", "docProps"))]
    return b"|~|".join([b"ZIP", *(part for n in names for part in (n.encode(), archive.read(n)))])


def test_one(data: bytes) -> None:
    if len(data) < 2:
        return
    options, columns, body = (
        OPTIONS[data[0] % len(OPTIONS)],
        TRAINED[data[1] % len(TRAINED)],
        data[2:],
    )
    if body.startswith(b"ZIP"):
        body = rezipped(body)
    for read in (read_as_file, read_as_rows, read_in_parts, read_as_request):
        try:
            read(body, options, columns)
        except NovikoffError as error:
            json.dumps([error.detail, error.facts], allow_nan=False, ensure_ascii=False).encode()
        except BaseException:
            print(read.__name__, asdict(options), columns, file=sys.stderr)
            raise


def seeds() -> list[bytes]:
    dense, sparse, workbook, parquet, deltas = (io.BytesIO() for _ in range(5))
    np.savez(dense, X=np.eye(2), y=["p", "q"], feature_names=["a", "b"])
    np.savez(sparse, data=[1.0, 2], indices=[0, 1], indptr=[0, 1, 2], shape=[2, 2], y=[0, 1])
    book = openpyxl.Workbook()
    for row in (["a", "b", "y"], [1.5, "red", True], [2, None, False]):
        book.active.append(row)
    book.save(workbook)
    table = pa.table({"a": [1.5, None], "b": ["red", "blue"], "y": [0, 1]})
    pq.write_table(table, parquet)
    plain = {"use_dictionary": False, "compression": "none", "store_schema": False}
    pq.write_table(table, deltas, column_encoding={"b": "DELTA_BYTE_ARRAY"}, **plain)
    texts = [text.encode() for text in TEXT_SEEDS]
    binary = [gzip.compress(texts[0]), parquet.getvalue(), deltas.getvalue(), dense.getvalue()]
    return [*texts, *binary, *map(unzipped, (dense, sparse, workbook))]


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    # Small inputs must reach the code for a file's later blocks.
    records._BLOCK_CELLS = 4
    text_parts.HEAD_LINES, text_parts._LAST_LINES = 40, 5
    expansion.FREE_ITEMS = expansion.FREE_BYTES = 10_000
    corpus = Path(sys.argv[1])
    if corpus.is_dir() and not any(corpus.iterdir()):
        for number, seed in enumerate(seeds()):
            for trained in range(len(TRAINED)):
                (corpus / f"seed-{number}-{trained}").write_bytes(bytes([0, trained]) + seed)
    atheris.Setup(sys.argv, test_one)
    atheris.Fuzz()

"""Text past the limits is refused in every format. In a file to score it is one bad row."""

import io
import json
import unicodedata

import numpy as np
import pytest

from novikoff.errors import TooLargeError
from novikoff.ingest.long_text import long_lines
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts.rows import FilePosition, merged
from novikoff.ingest.reading import read_file_rows
from novikoff.ingest.table import Columns
from novikoff.learning import text_length
from novikoff.limits import Limits
from novikoff.predicting.file_parts import read_parts
from tests.ingest.files import as_file, read, refusal
from tests.support import packed_files as files
from tests.support.packed_files import LIGATURE, csv_of, gzipped

SMALL = Limits(cell_characters=2000, name_characters=30, line_bytes=20_000)
OF_TEXT = Columns(1, ["review"], {}, texts=(0,))
OF_CATEGORIES = Columns(1, ["review"], {0: ["good"]})
TOO_LONG = {
    "letters": ("a" * 2001, "NOVIKOFF_MAX_CELL_CHARACTERS"),
    "growing": (LIGATURE * 112, "once they are normalized"),
    "accents": ("e" + "\u0301\u0323" * 300, "accents on one letter"),
    "accents once normalized": ("e" + "\uff9e\u0301" * 300, "accents on one letter"),
}


def records(reviews):
    return [{"review": one, "label": "ny"[row % 2]} for row, one in enumerate(reviews)]


def arff(*reviews):
    rows = "".join(f"{one['review']},{one['label']}\n" for one in records(reviews))
    return f"@relation r\n@attribute review string\n@attribute label {{n,y}}\n@data\n{rows}"


def request(*reviews):
    labels = [one["label"] for one in records(reviews)]
    return json.dumps({"features": [{"review": one} for one in reviews], "labels": labels})


FORMATS = {
    "csv": csv_of,
    "gzip": lambda *cells: gzipped(csv_of(*cells)),
    "json": lambda *cells: json.dumps(records(cells)),
    "jsonl": lambda *cells: "\n".join(map(json.dumps, records(cells))),
    "request": request,
    "arff": arff,
    "xlsx": lambda *cells: files.workbook([*cells[-2:], *cells[:-2]], len(cells)),
    "parquet": lambda *cells: files.dictionary_parquet(list(cells), len(cells)),
    "npz": lambda *cells: files.npz(
        X=np.array(cells)[:, None], y=np.arange(len(cells)) % 2, feature_names=["review"]
    ),
}


def parts_of(content, columns=OF_TEXT, limits=SMALL, start=FilePosition(), **options):  # noqa: B008
    how = ReadOptions(**options)
    return read_parts(as_file(content), None, how, columns, limits, start=start)


def scored(content, *more, **options):
    return merged([part.read() for part in parts_of(content, *more, **options)])


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("cell", "words"), TOO_LONG.values(), ids=TOO_LONG)
def test_too_long_a_cell_is_refused_or_is_one_bad_row(kind, cell, words):
    content = FORMATS[kind]("good", "bad", cell, "fine")
    detail = refusal(content, TooLargeError, limits=SMALL).detail
    assert words in detail
    assert 'column "review"' in detail
    for columns in (OF_TEXT, OF_CATEGORIES):
        with pytest.raises(TooLargeError, match=words):
            read_file_rows(as_file(content), None, ReadOptions(), columns, SMALL)
        rows = scored(content, columns)
        assert rows.is_good.tolist() == [True, True, False, True]
        assert all(words in error for error in rows.errors.values())
    assert scored(content).cells.texts[0].tolist() == ["good", "bad", "fine"]


@pytest.mark.parametrize("kind", FORMATS)
def test_a_cell_at_the_limit_is_read_whole(kind):
    cells = ["good", "a" * 2000, LIGATURE * 111, "é" * 2000]
    content = FORMATS[kind](*cells)
    assert read(content, SMALL, text=["review"]).cells.texts[0].tolist() == cells
    assert scored(content).errors == {}


def test_no_character_grows_more_than_is_reckoned():
    lengths = []
    for start in range(0, 0x110000, 0x1000):
        text = " ".join(map(chr, range(start, start + 0x1000)))
        lengths.append(len(unicodedata.normalize("NFKC", text).casefold()))
        assert text_length.normalized_length(text) == lengths[-1]
    assert max(lengths) > len(text)
    assert text_length._tables()[0].max() == text_length.MOST_GROWTH


def test_a_long_cell_does_no_harm_in_a_column_that_is_not_used():
    content = f"size,picture,label\n1,{'a' * 3000},n\n2,b,y\n"
    assert read(content, SMALL, drop=["picture"]).feature_names == ["size"]
    assert scored(content, Columns(1, ["size"], {})).cells.tolist() == [[1], [2]]


@pytest.mark.parametrize("kind", ["csv", "gzip", "jsonl", "arff"])
@pytest.mark.parametrize("place", [0, 5, 900, 999])
def test_too_long_a_line_is_refused_or_is_one_bad_row(kind, place):
    cells = [f"word{row}" for row in range(1000)]
    content = FORMATS[kind](*cells[:place], "a" * 25_000, *cells[place + 1 :])
    line = place + {"jsonl": 1, "arff": 5}.get(kind, 2)
    fault = refusal(content, TooLargeError, limits=SMALL)
    assert fault.detail.startswith(f"Line {line} has more than 20,000 bytes")
    rows = scored(content)
    assert rows.errors == {line: fault.detail}
    assert rows.cells.texts[0].tolist() == cells[:place] + cells[place + 1 :]
    assert kind not in ("csv", "gzip") or rows.ids[place].as_py() == f"r{place}"


@pytest.mark.parametrize(
    ("content", "options", "what"),
    [
        (f"{'n' * 31},label\n1,n\n2,y\n", {}, "column name"),
        (f"size,label\n1,{'n' * 31}\n2,y\n", {}, "label"),
        (f"{'n' * 31} 1:1\ny 1:2\n", {}, "label"),
        (f"key,size,label\n{'k' * 31},1,n\nk,2,y\n", {"id_column": "key"}, "id"),
        (json.dumps([{"n" * 31: [1, 2], "label": 0}]), {}, "field"),
        (json.dumps({"features": [[1], [2]], "labels": ["n" * 31, "y"]}), {}, "label"),
        (json.dumps({"features": [{"n" * 31: 1}] * 2, "labels": [0, 1]}), {}, "column name"),
    ],
)
def test_what_answers_repeat_must_be_short(content, options, what):
    detail = refusal(content, TooLargeError, limits=SMALL, **options).detail
    assert f'{what} "' in detail
    assert "NOVIKOFF_MAX_NAME_CHARACTERS" in detail


def test_long_cells_that_never_repeat_are_not_taken_for_ids():
    lines = [f"{files.letters(1001, row)},{row % 3},{row % 2}\n" for row in range(30)]
    assert read("sequence,size,label\n" + "".join(lines)).ids is None


@pytest.mark.parametrize("place", [1, 800])
def test_too_long_an_id_is_one_bad_row_and_is_not_repeated(place):
    ids, reviews = [f"r{row}" for row in range(1000)], ["good"] * 1000
    ids[place] = "r" * 31
    content = csv_of(*reviews).replace(f"\nr{place},".encode(), f"\n{ids[place]},".encode())
    body = json.dumps({"features": [{"id": one, "review": "good"} for one in ids]})
    for one in (content, files.parquet({"id": ids, "review": reviews}), body):
        rows = scored(one)
        assert np.flatnonzero(~rows.is_good).tolist() == [place]
        assert rows.ids.to_pylist() == [*ids[:place], "", *ids[place + 1 :]]
        with pytest.raises(TooLargeError, match="NOVIKOFF_MAX_NAME_CHARACTERS"):
            read_file_rows(as_file(one), None, ReadOptions(), OF_TEXT, SMALL)


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "request"])
def test_a_part_has_few_rows_if_their_texts_are_long(kind, monkeypatch):
    monkeypatch.setattr(text_length, "BATCH_CHARACTERS", 4000)
    cells = [f"{'a' * 1500}{row}" for row in range(7)]
    content = FORMATS[kind](*cells)
    parts = list(parts_of(content))
    assert [len(part.read().lines) for part in parts] == [2, 2, 2, 1]
    assert scored(content, start=parts[1].end).cells.texts[0].tolist() == cells[4:]


@pytest.mark.parametrize("seed", range(20))
def test_skipping_ahead_misses_no_line_that_is_too_long(seed):
    most, random = 200_000, np.random.default_rng(seed)
    lengths = random.choice([0, 70, 60_000, most - 1, most, most + 1, 2 * most], 30).tolist()
    ending = b"\r" if seed % 4 == 0 else b"\n"
    file = io.BytesIO(ending.join(b"x" * length for length in lengths))
    starts = np.cumsum([0, *(length + 1 for length in lengths)]).tolist()
    long = [range(at, at + n) for at, n in zip(starts, lengths, strict=False) if n > most]
    assert list(long_lines(file, Limits(line_bytes=most))) == long != []

"""A file that is read in parts gives the rows of the whole file, and sets its bad rows aside."""

import gzip
import io
import json
import uuid
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from novikoff.errors import InvalidError
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts import text as text_parts
from novikoff.ingest.parts.rows import FilePosition, merged
from novikoff.predicting.file_parts import read_parts
from tests.ingest.files import LIMITS, as_file, columns_of, listed, read, rows_for

HEADER = "customer_id,amount,plan,visits,label"
COUNT = 1500


def make_lines(count=COUNT, seed=0):
    random = np.random.default_rng(seed)
    amounts, plans = (
        random.normal(900, 400, count).round(2),
        random.choice(["a b", "01", "1"], count),
    )
    visits = [str(n) if n else "" for n in random.integers(0, 30, count)]
    rows = enumerate(zip(amounts, plans, visits, strict=True))
    return [f"{row:05},{amount},{plan},{n},{'ny'[row % 2]}" for row, (amount, plan, n) in rows]


LINES = make_lines()
IDS = [line[:5] for line in LINES]


def file_of(lines, header=HEADER):
    return "\n".join([header, *lines, ""])


TABLE = read(file_of(LINES), categorical=["plan"])
CELLS = listed(rows_for(TABLE, file_of(LINES)))


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(text_parts, "PART_BYTES", 5000)


def parts_of(content, table=TABLE, start=FilePosition(), **options):  # noqa: B008
    how, columns = ReadOptions(**options), columns_of(table, False)
    return read_parts(as_file(content), None, how, columns, LIMITS, 400, start)


def rows_of(content, table=TABLE, **options):
    return merged([part.read() for part in parts_of(content, table, **options)])


def with_cells(change):
    return file_of([",".join(change(*line.split(","))) for line in LINES])


def _in_dollars(id_, amount, *rest):
    return id_, f'"${float(amount):,}"' if float(amount) > 1500 else amount, *rest


SAVED = {
    "plain": file_of(LINES),
    "no last line end": file_of(LINES).rstrip(),
    "windows": "\ufeff" + file_of(LINES).replace("\n", "\r\n"),
    "old mac": file_of(LINES).replace("\n", "\r"),
    "gzipped": gzip.compress(file_of(LINES).encode()),
    "german": file_of(LINES).replace(",", ";").replace(".", ","),
    "tabs": file_of(LINES).replace(",", "\t"),
    "padded": file_of(LINES).replace(",", ", "),
    "quoted": with_cells(lambda *cells: (f'"{cell}"' for cell in cells)),
    "single quotes": with_cells(lambda *cells: (f"'{cell}'" for cell in cells)),
    "dollars": with_cells(_in_dollars),
    "gaps as NA": with_cells(lambda *cells: (cell or "NA" for cell in cells)),
    "trailing commas": file_of([f"{line}," for line in LINES]),
    "title and note": "Customers of March\n\n" + file_of(LINES) + "\nSource: our own books\n",
    "header again": file_of([*LINES[:900], HEADER, *LINES[900:]]),
    "blank lines": file_of([*LINES[:900], "", "  ", *LINES[900:], ""]),
    "comment": file_of([*LINES[:900], "# up, to, here, by, hand", *LINES[900:]]),
    "other order": "\n".join(",".join(x.split(",")[::-1]) for x in [HEADER, *LINES]),
    "cells of several lines": file_of(
        [f'{line},"{row * 7 % 3 * "a,"}\n""b""\nc"' for row, line in enumerate(LINES)],
        f"{HEADER},address",
    ),
    "inches": file_of([f'{line},a 5" disk' for line in LINES], f"{HEADER},item"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_rows_of_the_clean_one(name):
    rows = rows_of(SAVED[name])
    assert (rows.errors, rows.ids.to_pylist()) == ({}, IDS)
    assert listed(rows.cells) == CELLS


def test_a_row_whose_id_starts_with_a_hash_is_scored():
    hashed = [f"# {line}" if row % 7 == 0 else line for row, line in enumerate(LINES)]
    rows = rows_of(file_of(hashed))
    assert (listed(rows.cells), rows.ids.to_pylist()) == (CELLS, [x.split(",")[0] for x in hashed])


def test_a_file_in_another_charset_is_read_too():
    rows = rows_of(file_of(LINES).encode("utf-16"), encoding="utf-16")
    assert (listed(rows.cells), rows.ids.to_pylist()) == (CELLS, IDS)


def test_rows_without_a_header_match_by_position():
    rows = rows_of("\n".join(LINES))
    assert (listed(rows.cells), rows.ids.to_pylist()) == (CELLS, IDS)


def _arrow_table():
    kinds = pa.csv.ConvertOptions(column_types={"customer_id": pa.string(), "plan": pa.string()})
    return pa.csv.read_csv(as_file(file_of(LINES)), convert_options=kinds)


def _parquet(table):
    pq.write_table(table, file := io.BytesIO(), row_group_size=700)
    return file.getvalue()


def _arff(lines):
    kinds = ["string", "numeric", "{'a b',01,1}", "numeric", "{n,y}"]
    head = [f"@attribute {n} {kind}" for n, kind in zip(HEADER.split(","), kinds, strict=True)]
    rows = [line.replace("a b", "'a b'").replace(",,", ",?,") for line in lines]
    return "\n".join(["@relation r", *head, "@data", *rows])


OTHER_FORMATS = {
    "parquet": lambda: _parquet(_arrow_table().append_column("list", pa.array([[1]] * COUNT))),
    "json lines": lambda: "\n".join(map(json.dumps, _arrow_table().to_pylist())),
    "json": lambda: json.dumps(_arrow_table().to_pylist()),
    "arff": lambda: _arff(LINES),
    "csv": lambda: SAVED["cells of several lines"],
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_every_format_gives_the_same_rows_and_goes_on_from_any_part(name):
    content = OTHER_FORMATS[name]()
    parts = list(parts_of(content))
    rows = merged([part.read() for part in parts])
    assert (listed(rows.cells), rows.ids.to_pylist()) == (CELLS, IDS)
    assert {part.id_name for part in parts} == {"customer_id"}
    assert len(parts) > 3
    assert [part.progress for part in parts] == sorted({part.progress for part in parts} | {1})
    for done in (1, 2, len(parts)):
        later = parts_of(content, start=parts[done - 1].end)
        ids = [one for part in [*parts[:done], *later] for one in part.read().ids.to_pylist()]
        assert ids == IDS


FAULTS = {
    'is "lots", which is not a number': b"%s,lots,01,3,y",
    'is "1,5", but the column\'s decimal mark': b'%s,"1,5",01,3,y',
    "is infinite": b"%s,1e999,01,3,y",
    "has 2 cells but the table has 5": b"%s,12.5",
    "has 6 cells but the table has 5": b"%s,12.5,01,3,y,z",
    "opens a quote": b'%s,"12.5,01,3,y',
    "is not UTF-8 text": b"%s,12.5,caf\xe9,3,y",
    "holds a NUL": b"%s,12.5,a\0b,3,y",
    "has 1 cell but": b"the export broke off at %s",
}


@pytest.mark.parametrize("seed", range(6))
def test_each_bad_row_gets_its_own_error_and_the_others_are_read(seed):
    random = np.random.default_rng(seed)
    kinds = [kind for kind in FAULTS if seed % 2 or "1,5" not in kind]
    places = random.choice(np.arange(seed // 3, COUNT - 1), 40, replace=False).tolist()
    planted = dict(zip(places, random.choice(kinds, 40).tolist(), strict=True))
    lines = [
        FAULTS[planted[row]] % IDS[row].encode() if row in planted else line.encode()
        for row, line in enumerate(LINES)
    ]
    rows = rows_of(b"\n".join([HEADER.encode(), *lines]))
    assert rows.lines.tolist() == list(range(2, COUNT + 2))
    assert listed(rows.cells) == [cells for row, cells in enumerate(CELLS) if row not in planted]
    for row, kind in planted.items():
        assert rows.errors[row + 2].startswith(f"Line {row + 2}")
        assert kind in rows.errors[row + 2]
    is_nameless = {row for row, kind in planted.items() if kind == "has 1 cell but"}
    assert rows.ids.to_pylist() == ["" if row in is_nameless else IDS[row] for row in range(COUNT)]


def test_a_column_that_is_wrong_throughout_gives_each_row_its_own_cell():
    rows = rows_of(with_cells(lambda id_, _, *rest: (id_, f"no.{id_}", *rest)))
    assert (rows.cells, len(rows.errors)) == (None, COUNT)
    assert all(f'"no.{id_}"' in rows.errors[row + 2] for row, id_ in enumerate(IDS))


def test_a_broken_line_of_json_lines_arff_or_libsvm_is_one_bad_row():
    lines = OTHER_FORMATS["json lines"]().split("\n")
    lines[0], lines[1000] = lines[0][:20], "[1, 2]"
    rows = rows_of("\n".join(lines), format="jsonl")
    assert (list(rows.errors), listed(rows.cells)) == ([1, 1001], CELLS[1:1000] + CELLS[1001:])

    rows = rows_of(_arff([*LINES[:1000], "1,2", *LINES[1000:]]))
    assert (list(rows.errors), listed(rows.cells)) == ([1008], CELLS)

    lines = [f"{row % 2} 1:{row + 1} {2 + row % 5}:1" for row in range(COUNT)]
    table = read("\n".join(lines))
    rows = rows_of("\n".join([*lines[:1000], "1 1:x", *lines[1000:]]), table)
    assert (list(rows.errors), listed(rows.cells)) == ([1001], listed(table.cells))


def test_a_bad_cell_in_parquet_is_one_bad_row():
    table = _arrow_table()
    amounts = table["amount"].to_pylist()
    amounts[800] = float("inf")
    rows = rows_of(_parquet(table.set_column(1, "amount", pa.array(amounts))))
    assert rows.errors[801].startswith('Row 801, column "amount" is infinite')
    assert listed(rows.cells) == CELLS[:800] + CELLS[801:]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (HEADER, "no rows"),
        (file_of(LINES, HEADER.replace("plan", "tariff")), 'lacks "plan"'),
        (file_of(LINES).replace("y\n", "é\n").replace("n\n", "ñ\n").encode("cp1252"), "charset"),
        (file_of(LINES).encode("utf-16"), "charset"),
        # Without its header, the file would be matched by position.
        (file_of(LINES, HEADER + "é").encode("cp1252"), "Line 1 is not UTF-8"),
        (_parquet(_arrow_table())[:-20], "cannot be read as Parquet"),
    ],
    ids=range(7),
)
def test_a_fault_of_the_whole_file_is_raised(content, words):
    with pytest.raises(InvalidError, match=words):
        rows_of(content, **({"format": "csv"} if words == "no rows" else {}))


def test_the_real_files_read_in_parts_as_they_do_whole(real_file):
    names = ["telco.csv", "bank.csv", "titanic.csv", "income.csv", "superstore.csv", "vote.arff"]
    names += ["heart_scale", "Default.xlsx", "Smarket_R.csv", "Smarket_title_row.csv"]
    for name in [*names, "hw1_18_train.dat", "banknote_authentication.csv", "mammography.csv"]:
        content = real_file(name)
        if name.endswith(".csv"):
            content = b"".join(content.splitlines(keepends=True)[:1300])
        labels = {"superstore.csv": "Segment", "titanic.csv": "Survived", "Default.xlsx": "default"}
        table = read(content, label_column=labels.get(name))
        rows = rows_of(content, table)
        assert listed(rows.cells) == listed(rows_for(table, content)), name
        assert table.ids is None or rows.ids.to_pylist() == table.ids.tolist(), name


def test_a_bad_row_of_several_lines_near_the_top_is_one_bad_row():
    rows = rows_of(file_of([*LINES[:3], f'{LINES[3]},"one\ncell too many"', *LINES[4:]]))
    assert list(rows.errors) == [5]
    assert listed(rows.cells) == CELLS[:3] + CELLS[4:]


def test_a_small_arff_file_may_have_more_attributes_than_a_head_has_lines():
    head = [f"@attribute a{at} real" for at in range(700)]
    rows = [f"{{{row} 1,700 {'ny'[row % 2]}}}" for row in range(100)]
    content = "\n".join(["@relation r", *head, "@attribute label {n,y}", "@data", *rows])
    table = read(content)
    assert listed(rows_of(content, table).cells) == listed(table.cells)


def test_a_text_that_looks_like_a_number_is_as_written_whatever_the_other_rows_hold():
    table, texts = read("note,size,label\nso so,1,n\nfine,2,y\n", text=["note"]), ["007", "1.50"]
    content = "note,size\n" + "007,1\n1.50,2\n" * 500
    for cells in (rows_for(table, content), rows_of(content, table).cells):
        assert cells.texts[0].tolist() == texts * 500


AMOUNTS = read("id,amount,age,label\n" + "".join(f"r{n},{n},{n % 50},{n % 2}\n" for n in range(60)))


def amounts_file(delimiter, planted):
    rows = [(f"r{row}", planted.get(row, "5"), "30") for row in range(COUNT)]
    return "\n".join(map(delimiter.join, [("id", "amount", "age"), *rows]))


@pytest.mark.parametrize("telling_row", [20, 800, COUNT - 2])
@pytest.mark.parametrize(
    ("delimiter", "doubtful", "telling", "value"),
    [
        (";", "2.900", "12,5", 2900),
        (";", "2.900", "0.125", 2.9),
        ("\t", "2,900", "12.5", 2900),
        (" ", "2.900", "12,5", 2900),
        (",", '"2,900"', "12.5", 2900),
        (",", "2.900", '"12,5"', None),
        (";", "2.900", "12", None),
    ],
)
def test_a_number_reads_the_same_wherever_it_stands(
    delimiter, doubtful, telling, value, telling_row
):
    places = [10, 700, COUNT - 5]
    content = amounts_file(delimiter, dict.fromkeys(places, doubtful) | {telling_row: telling})
    rows = rows_of(content, AMOUNTS)
    if value is None:
        assert sorted(rows.errors) == [row + 2 for row in places]
        assert all("does not settle" in error for error in rows.errors.values())
    else:
        assert (rows.errors, rows.cells[places, 0].tolist()) == ({}, [value] * 3)
        assert listed(rows.cells) == listed(rows_for(AMOUNTS, content))


def test_one_stray_point_among_decimal_commas_is_the_one_bad_row():
    planted = {1: "12,5", 2: "7,25", 3: "12.5", 4: "2.900"}
    rows = rows_of(amounts_file(";", planted), AMOUNTS)
    assert (list(rows.errors), rows.cells[1:4, 0].tolist()) == ([5], [12.5, 7.25, 2900])


def test_many_first_rows_with_a_cell_too_many_are_not_taken_for_named_rows():
    lines = [f"{1000 + row},2900,30" + (",1" if row < 399 else "") for row in range(1000)]
    with pytest.raises(InvalidError, match="Line 401 has 3 cells"):
        rows_of(file_of(lines, "id,amount,age"), AMOUNTS)


def test_a_row_of_dashes_is_a_row_unless_it_rules_off_the_header():
    lines = ["---,---,---", *(f"r{row},5,30" for row in range(COUNT))]
    lines[3] = lines[900] = "---,---,---"
    rows = rows_of(file_of(lines, "id,amount,age"), AMOUNTS)
    assert (len(rows.lines), sorted(rows.errors)) == (COUNT, [5, 902])


def test_json_lines_may_first_name_a_column_or_the_ids_far_down():
    records = [{"amount": row} for row in range(COUNT)]
    records[700]["age"], records[900]["id"] = 30, "late"
    table = replace(AMOUNTS, detected=AMOUNTS.detected | {"missing_cells": 1})
    rows = rows_of("\n".join(map(json.dumps, records)), table)
    assert listed(rows.cells) == [[row, 30 if row == 700 else None] for row in range(COUNT)]
    assert rows.ids.to_pylist() == ["late" if row == 900 else "" for row in range(COUNT)]


def test_a_huge_index_in_libsvm_is_one_bad_row():
    lines = [f"{row % 2} 1:{row + 1}" for row in range(10)]
    rows = rows_of("\n".join([*lines, "1 999999999999:1"]), read("\n".join(lines)))
    assert (list(rows.errors), rows.cells.shape) == ([11], (10, 1))


def test_ids_in_parquet_may_be_uuids():
    ids = [uuid.UUID(int=2**127 + row) for row in range(3)]
    table = pa.table({"id": pa.array(ids, pa.uuid()), "amount": [1, 2, 3], "age": [4, 5, 6]})
    assert rows_of(_parquet(table), AMOUNTS).ids.to_pylist() == list(map(str, ids))

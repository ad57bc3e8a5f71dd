import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from novikoff.errors import InvalidError
from novikoff.ingest.gaps import USUAL_GAPS
from novikoff.ingest.layout import records
from novikoff.ingest.layout.arrow_blocks import BlockReader
from novikoff.ingest.layout.column_builder import ColumnBuilder
from tests.ingest.files import listed, read


def read_fast(cells):
    """No numbers at all where the block is left to float()."""
    builders = [ColumnBuilder(".", USUAL_GAPS, as_text=False, most_written=0) for _ in range(2)]
    reader = BlockReader(",", builders)
    if block := reader.parse("".join(f"{cell},0\n" for cell in cells)):
        reader.add(block)
    return builders[0].numbers.values.tolist()


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.eE+-", min_size=1, max_size=24))
@example("9007199254740993")
@example("18446744073709551617")
@example("2.2250738585072011e-308")
@example("1e00005")
def test_whatever_the_fast_way_reads_is_what_float_reads(cell):
    numbers = read_fast([cell])
    assert numbers == [] or numbers == [float(cell)]


def test_long_numbers_are_read_to_the_bit():
    random = np.random.default_rng(0)
    digits = random.integers(10**19, size=50_000, dtype=np.uint64) >> random.integers(
        24, size=50_000, dtype=np.uint64
    )
    cells = [f"{d}e{p}" for d, p in zip(digits, random.integers(-300, 281, 50_000), strict=True)]
    assert read_fast(cells) == list(map(float, cells))


def outcome(content, **options):
    try:
        table = read(content, **options)
    except InvalidError as error:
        return error.detail, error.facts
    arrays = listed(table.cells), table.label_codes.tolist(), table.lines.tolist()
    return *arrays, table.labels, table.categories, table.detected, table.warnings


@pytest.fixture
def both_ways(monkeypatch):
    """Give what a file is read as with the fast way, and with the general way alone."""
    monkeypatch.setattr(records, "_BLOCK_CELLS", 50)
    add, added = BlockReader.add, []
    monkeypatch.setattr(BlockReader, "add", lambda *both: added.append(1) or add(*both))

    def read_twice(content, **options):
        fast = outcome(content, **options)
        assert added
        monkeypatch.setattr(BlockReader, "parse", lambda *_: None)
        return fast, outcome(content, **options)

    return read_twice


@pytest.mark.parametrize(
    "line",
    [
        "?,,red,big,new,p",
        '1.5,2,"red",big,new, p',
        '1.5,2, "red",big,new,p',
        '1.5,2,"r,ed",big,new,p',
        "1.5,2,'r,ed',big,p",
        '1.5,2,"two\nlines",big,new,p',
        '1.5,2,"say ""red""",big,new,p',
        "1.5,02,red,big,new,p",
        "1.5,many,red,big,new,p",
        "oops,2,red,big,new,p",
        "1.5,2,red,big,new",
        "1.5,2,red,big,new,",
        "# 1.5,2,red,big,new,p",
        ",,,,,",
        "---,---,---,---,---,---",
        "a,b,c,d,e,y",
    ],
)
@pytest.mark.parametrize("is_varied", [False, True])
def test_a_table_of_mostly_words_reads_alike_both_ways(line, is_varied, both_ways):
    rows = "".join(
        f"{n * is_varied}.5,{n % 3},red,big,old,p\n2.25,1,blue,small,new,q\n" for n in range(2100)
    )
    fast, general = both_ways(f"a,b,c,d,e,y\n{rows}{line}\n{rows[:3000].rpartition('q')[0]}q\n")
    assert fast == general


def test_a_quote_left_open_on_the_last_line_of_words_is_refused(both_ways):
    fast, general = both_ways("a,b,y\n" + "1,red,p\n2,blue,q\n" * 300 + '1,red,"p')
    assert fast == general
    assert fast[1] == {"line": 602}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_that_were_read_ahead_of_an_odd_line_are_read_again(encoding, line_end, both_ways):
    words = ["é", "?", "red"] * 300 + ['"two\nlines"']
    lines = [f"{n}.5,{words[n % len(words)]},{n % 2}" for n in range(4000)]
    content = "\n".join(["A title", "a,b,y", *lines]).replace("\n", line_end).encode(encoding)
    fast, general = both_ways(content, encoding=encoding, skip_lines=1)
    assert fast == general
    assert [row[0] for row in fast[0]] == [n + 0.5 for n in range(4000)]


def test_a_bad_byte_that_was_read_ahead_does_not_hide_an_earlier_fault(monkeypatch):
    monkeypatch.setattr(records, "_BLOCK_CELLS", 300)
    row = b"1.5,2.5,3.5,4.5,p\n1.5,2.5,3.5,4.5,q\n"
    tail = row * 700 + b"\xff" + row
    assert outcome(row * 3000 + b"1,2\n" + tail, format="csv")[1] == {"line": 6001}
    assert outcome(row * 3000 + tail, format="csv")[1] == {"line": 7401, "field": "encoding"}

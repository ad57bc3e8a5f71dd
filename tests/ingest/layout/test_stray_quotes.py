"""A quote may hold a cell together over several lines, but it swallows no rows."""

import csv
import io
import random

import pytest

from novikoff.ingest.layout import records
from novikoff.learning.cells import parts_of
from tests.ingest.files import read, refusal


def messages(changed, delimiter, rows=10, lengths=True):
    texts = [changed.get(row, f"see you at gate {row}") for row in range(rows)]
    lines = [["label", "message", "length"]]
    lines += [[["spam", "ham"][row % 2], text, str(20 + row % 9)] for row, text in enumerate(texts)]
    return texts, "".join(delimiter.join(line[: 2 + lengths]) + "\n" for line in lines)


def texts_in(content, **options):
    return parts_of(read(content, text=["message"], **options).cells)[1][0].tolist()


STRAY = [
    {3: '"Never give up', 5: 'He is 6 foot 2"'},
    {3: '"Never', 4: 'say "no" again'},
    {3: '"No'},
]


@pytest.mark.parametrize("changed", STRAY)
@pytest.mark.parametrize("lengths", [True, False])
def test_between_tabs_a_stray_quote_is_part_of_its_cell(changed, lengths):
    texts, content = messages(changed, "\t", lengths=lengths)
    assert texts_in(content) == texts


def test_also_late_in_a_long_file(monkeypatch):
    monkeypatch.setattr(records, "_BLOCK_CELLS", 100)
    for first in range(500, 560, 7):
        texts, content = messages({first: '"Never', first + 40: '6 foot 2"', 700: '"No'}, "\t", 900)
        assert texts_in(content) == texts


@pytest.mark.parametrize("changed", STRAY)
@pytest.mark.parametrize("lengths", [True, False])
@pytest.mark.parametrize("delimiter", ",;")
def test_elsewhere_its_line_is_named(changed, lengths, delimiter):
    error = refusal(messages(changed, delimiter, lengths=lengths)[1])
    assert error.detail.startswith("Line 5 opens a quote")


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("seed", range(5))
def test_whatever_a_csv_writer_wrote_is_read_back(seed, delimiter):
    chance, parts = random.Random(seed), ['\\"', '"', "\\", "\n", ",", "\t", " so ", "it"]
    texts = [f"a{''.join(chance.choices(parts, k=6))}z" for _ in range(60)]
    file = io.StringIO()
    rows = [[["ham", "spam"][row % 2], text] for row, text in enumerate(texts)]
    csv.writer(file, delimiter=delimiter).writerows([["label", "message"], *rows])
    assert texts_in(file.getvalue()) == texts


def test_a_quote_that_r_escaped_at_the_end_of_a_cell_ends_nothing_else():
    content = '"label","message"\n"ham","6 foot 2\\""\n"spam","no"\n'
    assert texts_in(content) == ['6 foot 2"', "no"]


@pytest.mark.parametrize(
    ("swallowed", "line"),
    [
        ('c\td\t2\ty\ne 5"\t3\tx\n', 3),
        ('c\t2\ty\t9\ne 5"\t3\tx\n', 3),
        ('c 2\ty\ne 5"\t3\tx\n', 3),
        ('c\t2\ty\ne\t5"\t3\tx\n', 4),
        ('e\t5"\t3\tx\n', 3),
    ],
)
def test_a_swallowed_line_of_another_width_is_named(swallowed, line):
    content = f't\tn\tlabel\n"a b\t1\tx\n{swallowed}f\t4\ty\ng\t5\tx\n'
    assert refusal(content, text=["t"], label_column="label").facts["line"] == line


def test_so_is_the_quote_that_swallows_one_between_commas():
    content = messages({3: '"Never', 4: "yes, please", 5: '6 foot 2"'}, ",")[1]
    assert refusal(content).detail.startswith("Line 5 opens a quote")

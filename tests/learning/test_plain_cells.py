import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novikoff.learning import plain_cells
from novikoff.learning.plain_cells import split_plain


def lines_of(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows).encode()


def test_short_numbers_are_read_to_the_bit():
    random = np.random.default_rng(0)
    numbers = random.normal(size=5000) * 10.0 ** random.integers(-6, 7, 5000)
    cells = [form % one for one in numbers for form in ("%.7f", "%.11e", "%.3E", "%.0f", "%g")]
    cells += ["-0", "-0.0", "9007199254740992", ".5", "5.", "1e22", "1e-22"]
    found = split_plain(lines_of([cell] for cell in cells), ",", ".", [True])
    assert found.numbers.tobytes() == np.array(list(map(float, cells))).tobytes()


@pytest.mark.parametrize(
    "cell",
    [
        *("9007199254740993", "18446744073709551617", "1e23", "1e-23", "0.1e-22", "007", "-01.5"),
        *("1e18446744073709551617", "1e", "1e+", "e5", "-", ".", "1.2.3", "1 ", " 1", "nan", "1,2"),
    ],
)
def test_any_other_number_is_left_to_a_slower_reader(cell):
    assert split_plain(lines_of([["1", "a"], [cell, "b"]]), ",", ".", [True, False]) is None


@pytest.mark.parametrize(
    "text", [b"1,ab\n2\n", b"1,a,b\n", b"1,ab\n\n", b"1,a\n2,b", b"1\na\n", b""]
)
def test_so_are_lines_of_another_width_or_without_an_end(text):
    assert split_plain(text, ",", ".", [True, False]) is None


def test_a_decimal_comma_and_gaps_are_read():
    numbers = split_plain(b"1,5;\n;-2\n", ";", ",", [True, True]).numbers
    np.testing.assert_array_equal(numbers, [[1.5, np.nan], [np.nan, -2]])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.text("ab é'1", max_size=3)] * 2), min_size=1, max_size=60))
def test_words_are_listed_in_the_order_met(rows):
    words = split_plain(lines_of(rows), ",", ".", [False, False]).words
    for (distinct, codes), cells in zip(words, zip(*rows, strict=True), strict=True):
        assert distinct == list(dict.fromkeys(cells))
        assert tuple(distinct[code] for code in codes) == cells


def test_words_that_crowd_one_slot_are_refused_rather_than_compared_in_pairs():
    def slot(word):
        hashed = golden = int(plain_cells._GOLDEN)
        for byte in word.encode():
            hashed = (hashed ^ byte) * int(plain_cells._PRIME) % 2**64
        return (hashed * golden >> 32) % 128

    words = [str(number) for number in range(20_000)]
    crowd = [word for word in words if slot(word) == 0][:50]
    assert split_plain(lines_of(zip(crowd)), ",", ".", [False]) is None
    assert split_plain(lines_of(zip(words)), ",", ".", [False]).words[0][0] == words

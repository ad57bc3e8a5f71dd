import math

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from novikoff.ingest.layout.scanning import scan


def scanned(cells):
    """NaN where the scan leaves a cell to float()."""
    data = np.frombuffer("".join(f"{cell},0\n" for cell in cells).encode(), np.uint8)
    numbers, ends = np.empty((len(cells), 2)), np.empty((len(cells), 2), np.int64)
    assert scan(data, ord(","), ord("."), numbers, ends)
    return numbers[:, 0]


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.eE+-", max_size=24))
@example("9007199254740993")
@example("18446744073709551617")
@example("2.2250738585072011e-308")
@example("1e00005")
def test_whatever_the_scan_reads_is_what_float_reads(cell):
    [number] = scanned([cell])
    assert math.isnan(number) or number == float(cell)


def test_nearly_all_long_numbers_are_read_and_all_to_the_bit():
    random = np.random.default_rng(0)
    digits = random.integers(10**19, size=50_000, dtype=np.uint64) >> random.integers(
        24, size=50_000, dtype=np.uint64
    )
    cells = [f"{d}e{p}" for d, p in zip(digits, random.integers(-300, 281, 50_000), strict=True)]
    numbers, expected = scanned(cells), np.array(list(map(float, cells)))
    read = ~np.isnan(numbers)
    assert read.mean() > 0.99
    assert np.array_equal(numbers[read], expected[read])

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from novikoff.ingest.gaps import USUAL_GAPS
from novikoff.ingest.layout.arrow_blocks import add_block
from novikoff.ingest.layout.column_builder import ColumnBuilder


def read_by_arrow(cells):
    """No numbers at all where the block is left to float()."""
    builders = [ColumnBuilder(".", USUAL_GAPS, as_text=False, most_written=0) for _ in range(2)]
    add_block("".join(f"{cell},0\n" for cell in cells), ",", builders)
    return builders[0].numbers.tolist()


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.eE+-", min_size=1, max_size=24))
@example("9007199254740993")
@example("18446744073709551617")
@example("2.2250738585072011e-308")
@example("1e00005")
def test_whatever_pyarrow_reads_is_what_float_reads(cell):
    numbers = read_by_arrow([cell])
    assert numbers == [] or numbers == [float(cell)]


def test_long_numbers_are_read_to_the_bit():
    random = np.random.default_rng(0)
    digits = random.integers(10**19, size=50_000, dtype=np.uint64) >> random.integers(
        24, size=50_000, dtype=np.uint64
    )
    cells = [f"{d}e{p}" for d, p in zip(digits, random.integers(-300, 281, 50_000), strict=True)]
    assert read_by_arrow(cells) == list(map(float, cells))

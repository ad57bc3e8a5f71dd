import numpy as np
import pytest

from novikoff.datasets import Block

ODD = [-0.0, np.nan, np.inf, 256, -1, 32_768, 2**24 + 1, 0.1, 1e300, 5e-324]


@pytest.mark.parametrize("row", [0, 99])
def test_narrowed_columns_come_back_bit_for_bit(row):
    cells = np.tile(np.arange(100.0)[:, None], 2 * len(ODD))
    cells[row, ::2] = ODD
    blob = Block(cells, np.zeros(100, np.int64)).pack()
    again = Block.unpack(blob).cells
    assert (again.tobytes(), again.flags.c_contiguous) == (cells.tobytes(), True)
    assert len(blob) < cells.nbytes / 2


def test_pixels_take_a_byte_each():
    cells = np.random.default_rng(0).integers(0, 256, (160, 784)).astype(float)
    blob = Block(cells, np.zeros(160, np.int64)).pack()
    assert len(blob) < 1.02 * cells.size
    assert np.array_equal(Block.unpack(blob).cells, cells)

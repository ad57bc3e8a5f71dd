"""The usual `features` of a JSON body: rows of numbers, all of one width."""

import struct

import msgspec
import numpy as np

from novikoff.ingest.bodies.json_values import DECODE_FAULTS
from novikoff.learning.arrays import Floats

ROWS = msgspec.json.Decoder(list[msgspec.Raw])
_NUMBERS = msgspec.json.Decoder(list[float])


def read_matrix(features: msgspec.Raw, width: int, most_cells: int) -> Floats | None:
    """None for anything but rows of `width` finite numbers."""
    try:
        rows = ROWS.decode(features)
        if not 0 < len(rows) * width <= min(most_cells, len(features)):
            return None
        cells = np.empty((len(rows), width))
        memory, row_format = cells.data, f"{width}d"
        # Row by row, as a Python float takes four times the room of one in the matrix.
        # struct copies them in half of NumPy's time, and refuses a row of another width.
        for row, raw in enumerate(rows):
            struct.pack_into(row_format, memory, 8 * width * row, *_NUMBERS.decode(raw))
    except (*DECODE_FAULTS, struct.error):
        return None
    return cells

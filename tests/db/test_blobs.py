import numpy as np
import pytest

from novikoff.db import blobs

CONTENT = {
    "vector": np.array([-0.0, 5e-324, 1.7e308]),
    "empty": np.zeros((0, 3), np.uint16),
    "n": 2,
}


@pytest.mark.parametrize("compress", [False, True])
def test_arrays_come_back_bit_for_bit_and_writable(compress):
    found = blobs.unpack(blobs.pack(CONTENT, compress))
    assert found["vector"].tobytes() == CONTENT["vector"].tobytes()
    assert found["vector"].flags.writeable
    assert (found["empty"].shape, found["empty"].dtype, found["n"]) == ((0, 3), np.uint16, 2)


def test_any_damage_is_noticed():
    blob = blobs.pack(CONTENT)
    for place in range(len(blob)):
        flipped = blob[:place] + bytes([blob[place] ^ 1]) + blob[place + 1 :]
        for damaged in (flipped, blob[:place]):
            with pytest.raises(blobs.DamagedBlobError):
                blobs.unpack(damaged)

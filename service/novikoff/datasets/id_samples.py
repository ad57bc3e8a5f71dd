"""A sample of a dataset's ids, which shows whether they repeat once it is joined with others.

It is the ids with the lowest hashes, so two samples pick the same of the ids that they share.
"""

import zlib

import numpy as np

from novikoff.db import blobs
from novikoff.learning.cells import Texts

MOST_UNSAMPLED_ROWS = 10_000
_SAMPLED_IDS = 2000


def sampled_ids(ids: Texts) -> Texts:
    ids = ids[np.flatnonzero(ids != "")]
    if len(ids) > _SAMPLED_IDS:
        hashes = np.fromiter(map(zlib.crc32, map(str.encode, ids.tolist())), np.uint32, len(ids))
        ids = ids[hashes.argpartition(_SAMPLED_IDS)[:_SAMPLED_IDS]]
    return ids


def pack_id_sample(ids: Texts | None, n_rows: int = 0) -> bytes | None:
    """`n_rows` are those that the ids stand for, if these are a sample already."""
    if ids is None or max(len(ids), n_rows) <= MOST_UNSAMPLED_ROWS:
        return None
    return blobs.pack({"ids": sorted(sampled_ids(ids).tolist())}, compress=True)


def unpack_id_sample(blob: bytes) -> Texts:
    return np.array(blobs.unpack(blob)["ids"], object)

"""Codecs for a run's checkpoints, predictors and encoding, and for a bound's certificate."""

from dataclasses import asdict

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.margin.certificate import Certificate, Separator
from novikoff.learning.margin.evidence import Witness
from novikoff.learning.training import Position, State
from novikoff.storage import blobs


def pack_checkpoint(state: State) -> bytes:
    # The window is a ring; until it has gone round, its tail is zeros.
    content = {"vector": state.vector, "window": state.window, "position": state.position._asdict()}
    return blobs.pack(content, compress=True)


def unpack_checkpoint(blob: bytes) -> State:
    content = blobs.unpack(blob)
    return State(content["vector"], content["window"], Position(**content["position"]))


def pack_predictor(vector: Floats) -> bytes:
    return blobs.pack({"vector": vector}, compress=True)


def unpack_predictor(blob: bytes) -> Floats:
    return np.asarray(blobs.unpack(blob)["vector"])


def pack_encoding(encoding: Encoding) -> bytes:
    return blobs.pack(asdict(encoding), compress=True)


def unpack_encoding(blob: bytes) -> Encoding:
    return Encoding(**blobs.unpack(blob))


def pack_certificate(certificate: Certificate) -> bytes:
    return blobs.pack(asdict(certificate), compress=True)


def unpack_certificate(blob: bytes) -> Certificate:
    content = blobs.unpack(blob)
    for part, kind in (("separator", Separator), ("witness", Witness)):
        content[part] = content[part] and kind(**content[part])
    return Certificate(**content)

"""Codecs for a run's checkpoints, predictors and encoding, and for a bound's certificate."""

from dataclasses import fields
from typing import Any

from novikoff.learning.encoding import Encoding
from novikoff.learning.margin.certificate import Certificate, Separator
from novikoff.learning.margin.evidence import Witness
from novikoff.learning.predictor import Predictor
from novikoff.learning.state import State
from novikoff.storage import blobs


def pack_checkpoint(state: State) -> bytes:
    return blobs.pack(state.to_dict())


def unpack_checkpoint(blob: bytes | None) -> State:
    return State.from_dict(blobs.unpack(blob or b""))


def pack_predictor(predictor: Predictor) -> bytes:
    return blobs.pack(predictor.to_dict())


def unpack_predictor(blob: bytes | None) -> Predictor:
    return Predictor.from_dict(blobs.unpack(blob or b""))


def pack_encoding(encoding: Encoding) -> bytes:
    return blobs.pack(_by_field(encoding), compress=True)


def unpack_encoding(blob: bytes) -> Encoding:
    return Encoding(**blobs.unpack(blob))


def pack_certificate(certificate: Certificate) -> bytes:
    return blobs.pack(_by_field(certificate), compress=True)


def unpack_certificate(blob: bytes) -> Certificate:
    content = blobs.unpack(blob)
    for part, kind in (("separator", Separator), ("witness", Witness)):
        content[part] = content[part] and kind(**content[part])
    return Certificate(**content)


def _by_field(value: Encoding | Certificate) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}

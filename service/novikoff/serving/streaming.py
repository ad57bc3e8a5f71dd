"""Write an answer that is made piece by piece."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain
from types import GeneratorType
from typing import Any

import msgspec
from flask import Response

from novikoff.web.lean_flask import PlainResponse

_WHOLE = msgspec.json.Encoder(enc_hook=lambda lists: list(chain.from_iterable(lists)))


def respond(pieces: Iterable[bytes], mimetype: str, is_small: bool) -> Response:
    if is_small:
        return PlainResponse(b"".join(pieces), content_type=mimetype)
    return Response(_taking_turns(pieces), content_type=mimetype)


def respond_json(reply: dict[str, Any], is_small: bool) -> Response:
    """In `reply`, a generator of lists stands for one array of all their items."""
    pieces = [_WHOLE.encode(reply), b"\n"] if is_small else chain(json_pieces(reply), [b"\n"])
    return respond(pieces, "application/json", is_small)


def json_pieces(value: Any) -> Iterator[bytes]:
    """
    >>> b"".join(json_pieces({"a": [{"b": ([n, n] for n in (1, 2))}], "c": [], "d": {}}))
    b'{"a":[{"b":[1,1,2,2]}],"c":[],"d":{}}'
    """
    if isinstance(value, GeneratorType):
        for number, items in enumerate(value):
            yield (b"," if number else b"[") + msgspec.json.encode(items)[1:-1]
        yield b"]"
    elif value and isinstance(value, dict):
        for number, (key, item) in enumerate(value.items()):
            yield (b"," if number else b"{") + msgspec.json.encode(key) + b":"
            yield from json_pieces(item)
        yield b"}"
    elif value and isinstance(value, list):
        for number, item in enumerate(value):
            yield b"," if number else b"["
            yield from json_pieces(item)
        yield b"]"
    else:
        yield msgspec.json.encode(value)


def _taking_turns(pieces: Iterable[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        yield piece
        time.sleep(0)  # Lets other requests have the interpreter.

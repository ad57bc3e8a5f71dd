"""Decodes a file as text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from novikoff.errors import InvalidError, quoted
from novikoff.limits import MIB


@contextmanager
def decoded(file: IO[bytes], encoding: str | None, errors: str = "strict") -> Iterator[IO[str]]:
    """The text, with any line end as `\\n`. `seek(0)` starts it again."""
    file.seek(0)
    try:
        name = codecs.lookup(encoding or "utf-8").name
        text = io.TextIOWrapper(file, "utf-8-sig" if name == "utf-8" else name, errors)
    except (LookupError, ValueError):
        raise InvalidError(
            f"encoding is {quoted(encoding)}, which is not a known charset. "
            "Give one such as utf-8, cp1252 or utf-16.",
            field="encoding",
        ) from None
    try:
        yield text
    except UnicodeError as error:
        line = 0
        if isinstance(error, UnicodeDecodeError):
            line = line_at(file, max(file.tell() - len(error.object) + error.start, 0))
        raise undecodable(error, "UTF-8" if name == "utf-8" else str(encoding), line) from None
    finally:
        # The wrapper would close the caller's file.
        text.detach()


def line_at(file: IO[bytes], offset: int) -> int:
    file.seek(0)
    return 1 + sum(block.count(b"\n") for block in blocks(file, offset))


def blocks(file: IO[bytes], size: int) -> Iterator[bytes]:
    """Read the next `size` bytes, a few at a time."""
    return (file.read(min(MIB, size - start)) for start in range(0, size, MIB))


def undecodable(error: UnicodeError, encoding: str, line: int) -> InvalidError:
    advice = (
        "Name the file's charset with `encoding`, such as cp1252 or utf-16, or save it as UTF-8."
    )
    if not isinstance(error, UnicodeDecodeError):
        return InvalidError(f"The file is not {encoding} text. {advice}", field="encoding")
    return InvalidError(
        f"Line {line} is not {encoding} text: it has the byte "
        f"0x{error.object[error.start : error.start + 1].hex()}. {advice}",
        field="encoding",
        line=line,
    )

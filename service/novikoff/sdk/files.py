"""The files that a client sends and writes."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeAlias

from novikoff.sdk.failures import RefusedError

FilePath: TypeAlias = str | os.PathLike[str]


class Sendable(NamedTuple):
    file: IO[bytes]
    """It is seekable."""
    name: str
    options: dict[str, Any]
    """How to read it."""


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike) or hasattr(type(data), "seekable")


@contextmanager
def opened(source: FilePath | IO[bytes], options: dict[str, Any]) -> Iterator[Sendable]:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file, opened(file, options) as sendable:
            yield sendable
        return
    if isinstance(source.read(0), str):
        raise RefusedError('The file is open as text. Open it with "rb", or give its path.')
    name = os.fsencode(Path(str(getattr(source, "name", "rows"))).name).decode(errors="replace")
    if source.seekable() and source.tell() == 0:
        yield Sendable(source, name, options)
        return
    # A pipe does not know its length, which a request must state.
    with TemporaryFile() as copy:
        shutil.copyfileobj(source, copy)
        copy.seek(0)
        yield Sendable(copy, name, options)


def table_format(path: FilePath) -> str:
    """
    >>> table_format("a.Parquet"), table_format("a.csv"), table_format("/dev/stdout")
    ('parquet', 'csv', 'csv')
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".parquet", ""):
        raise RefusedError(f"Rows are written as .csv or .parquet, not as {suffix}.")
    return suffix[1:] or "csv"


def write_whole(path: FilePath, pieces: Iterable[bytes]) -> None:
    """The file appears with its last piece. Until then, any file of that name stays as it is."""
    if Path(path).exists() and not Path(path).is_file():  # Such as a named pipe.
        with Path(path).open("wb") as stream:
            stream.writelines(pieces)
        return
    target = Path(path).resolve()
    unfinished = target.with_name(f".novikoff-{secrets.token_hex(6)}.part")
    try:
        with unfinished.open("xb") as file:
            if target.exists():
                shutil.copymode(target, unfinished)
            file.writelines(pieces)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)

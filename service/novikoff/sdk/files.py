"""The files that a client sends and writes."""

import gzip
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeAlias, cast

from novikoff.sdk.failures import RefusedError

FilePath: TypeAlias = str | os.PathLike[str]

GZIP, PARQUET = b"\x1f\x8b", b"PAR1"


class Sendable(NamedTuple):
    file: IO[bytes]
    """It is seekable."""
    name: str
    options: dict[str, Any]
    """How to read it."""

    def close(self) -> None:
        self.file.close()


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


def starts_with(file: IO[bytes], magic: bytes) -> bool:
    file.seek(0)
    return file.read(len(magic)) == magic


def unpacking(file: IO[bytes]) -> IO[bytes]:
    """Give the file from its start, unpacked if it is gzipped."""
    is_packed = starts_with(file, GZIP)
    file.seek(0)
    return cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")) if is_packed else file


def holds_more(file: IO[bytes], size: int) -> bool:
    """Say whether its content takes more bytes. The server says what is wrong with a broken one."""
    if file.seek(0, os.SEEK_END) > size:
        return True
    with suppress(OSError, EOFError, ValueError, zlib.error):
        if starts_with(file, PARQUET):
            return parquet_size(file) > size
        if starts_with(file, GZIP):
            return unpacking(file).seek(size + 1) > size
    return False


def parquet_size(file: IO[bytes]) -> int:
    """Reckon it as it is once read."""
    import pyarrow.parquet as pq

    about = pq.read_metadata(file)
    unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    return int(max(unpacked, 8 * about.num_rows * about.num_columns))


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

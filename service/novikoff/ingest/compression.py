"""Opens gzip files and checks zip archives, holding their contents to the size limit."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from novikoff.errors import InvalidError
from novikoff.ingest.sizes import check_unpacked
from novikoff.limits import MIB, Limits

ZIP_MAGIC = b"PK\x03\x04"
# zipfile reports encryption as RuntimeError, and bad offsets as ValueError or OSError.
ZIP_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def peek(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


@contextmanager
def unpacked(file: IO[bytes], limits: Limits) -> Iterator[IO[bytes]]:
    """The file itself, unless it is gzipped."""
    if peek(file, 2) != b"\x1f\x8b":
        yield file
        return
    with SpooledTemporaryFile(8 * MIB) as plain, gzip.GzipFile(fileobj=file, mode="rb") as packed:
        try:
            while block := packed.read(MIB):
                check_unpacked(plain.tell() + len(block), limits)
                plain.write(block)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise damaged("gzip", error) from None
        plain.seek(0)
        yield plain


def open_zip(file: IO[bytes], limits: Limits, kind: str) -> zipfile.ZipFile:
    """zipfile reads no more of a member than its stated size, so the sum of those is a bound."""
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_FAULTS as error:
        raise damaged(kind, error) from None
    check_unpacked(sum(member.file_size for member in archive.infolist()), limits)
    return archive


def damaged(kind: str, error: BaseException) -> InvalidError:
    reason = ascii(str(error)[:200])[1:-1].rstrip(".")
    return InvalidError(
        f"The file cannot be read as {kind}: {reason}. It may be damaged or cut off: "
        "save or download it again, or give its real format with `format`."
    )

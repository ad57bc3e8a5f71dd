"""Tells a file's format from its first bytes. Names mislead: `.txt` and `.dat` may be anything."""

import fnmatch
import re
from importlib import import_module
from typing import IO

from novikoff.errors import InvalidError, listed
from novikoff.ingest.compression import ZIP_MAGIC, open_zip, peek
from novikoff.ingest.file_format import BinaryFormat, ReadContext, TextFormat
from novikoff.ingest.options import FORMATS
from novikoff.ingest.text import decoded
from novikoff.limits import MIB

READERS: dict[str, TextFormat | BinaryFormat] = {
    name: import_module(f"novikoff.ingest.formats.{name}").FORMAT for name in FORMATS
}

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as .xlsx or CSV",
    b"\x93NUMPY": "a single NumPy array. Save it with numpy.savez(file, X=features, y=labels)",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    b"BZh91AY": "packed with bzip2. Unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
    b"\x1f\x8b": "gzipped twice. Unpack it once",
    b"SQLite format 3\0": "an SQLite database. Export the table as CSV",
    b"ARROW1\0": "an Arrow or Feather file. Save it as Parquet or CSV",
    b"\x89HDF": "an HDF5 file. Save the table as CSV, Parquet or .npz",
    b"%PDF-": "a PDF document. Send the table as CSV or .xlsx",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with `git lfs pull`",
}
# PNG, JPEG, GIF, TIFF, WebP, BMP, PPM, and HEIC or AVIF.
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}|P[56]\n\d+ \d+\n255\n"
    rb"|....ftyp(?:hei|avi|mif)",
    re.DOTALL,
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_WEB_PAGE = re.compile(r"\s*+<(?:!doctype|html|\?xml|svg\b)", re.IGNORECASE)


def detect_format(file: IO[bytes], file_name: str | None, context: ReadContext) -> str:
    start = peek(file, 32)
    is_zip = start.startswith(ZIP_MAGIC)
    members = open_zip(file, context.limits, "a zip archive").namelist() if is_zip else []
    for name, reader in READERS.items():
        if (
            isinstance(reader, BinaryFormat)
            and start.startswith(reader.magic)
            and (reader.member is None or fnmatch.filter(members, reader.member))
        ):
            return name
    if is_zip:
        raise InvalidError(
            f"The file is a zip archive of {listed(members, 5)}, and neither .xlsx nor .npz. "
            "Send the table itself, plain or gzipped."
        )
    for magic, what in _UNREAD.items():
        if start.startswith(magic):
            raise InvalidError(f"The file is {what}.")
    if _PICTURE.match(start):
        raise InvalidError("The file is a picture. Send a table, such as CSV or .xlsx.")
    if context.options.encoding is None and _is_binary(peek(file, 1024)):
        raise InvalidError(
            "The file is binary, and in none of the formats that are read. Send a table, such as "
            "CSV or .xlsx. If it is UTF-16 text, say so with `encoding`."
        )
    # A byte that does not fit the charset is for the reader to report, as a fault of its line.
    with decoded(file, context.options.encoding, errors="replace") as text:
        return _text_format(text.read(MIB), (file_name or "").lower().removesuffix(".gz"))


def _is_binary(start: bytes) -> bool:
    """Text may have one control character as its delimiter, but not many different ones."""
    return len(set(_CONTROL.findall(start))) > 3 and not start.startswith(
        (b"\xff\xfe", b"\xfe\xff")
    )


def _text_format(head: str, file_name: str) -> str:
    if _WEB_PAGE.match(head):
        raise InvalidError("The file is a web page or XML, not a table. Download the raw file.")
    readers = {name: one for name, one in READERS.items() if isinstance(one, TextFormat)}
    name = next(name for name in reversed(readers) if readers[name].matches(head))
    if name != "csv":
        return name
    # A fault in its first line hides a file's format. Its name then leads to the right message.
    return next((name for name in readers if file_name.endswith(readers[name].suffixes)), "csv")

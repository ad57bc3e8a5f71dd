"""Tells a file's format from its first bytes. Names mislead: `.txt` and `.dat` may be anything."""

import re
from typing import IO

from novikoff.errors import InvalidError
from novikoff.ingest.formats.compression import open_zip, peek
from novikoff.ingest.formats.text import decoded
from novikoff.ingest.messages import listed
from novikoff.limits import MIB, Limits

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as .xlsx or CSV",
    b"\x93NUMPY": "a single NumPy array. Save it with numpy.savez(file, X=features, y=labels)",
    b"\xfd7zXZ": "packed with xz. Unpack it, or pack it with gzip",
    b"BZh91AY": "packed with bzip2. Unpack it, or pack it with gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or pack it with gzip",
    b"\x1f\x8b": "gzipped twice. Unpack it once",
    b"%PDF-": "a PDF document. Send the table as CSV or .xlsx",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Fetch it with `git lfs pull`",
}
_WEB_PAGE = re.compile(r"\s*+<(?:!doctype|html|\?xml)", re.IGNORECASE)
# A comment above JSON is a fault, but one to report: as CSV the file would be misread.
_JSON = re.compile(r'(?:\s*+(?://|#|```).*+)*+\s*+(?:\{\s*+["}]|\[\s*+[\[{\]])')
# Within one JSON value, a comma would have to stand between these brackets.
_SECOND_VALUE = re.compile(r"[}\]][ \t]*+\n\s*+[{\[]")
_ARFF = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
_PAIR = re.compile(r"(?:qid|[0-9]++):[^:,;]++")


def detect_format(file: IO[bytes], encoding: str | None, limits: Limits) -> str:
    start = peek(file, 32)
    if start.startswith(b"PK\x03\x04"):
        return _zip_format(file, limits)
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    for magic, what in _UNREAD.items():
        if start.startswith(magic):
            raise InvalidError(f"The file is {what}.")
    with decoded(file, encoding) as text:
        head = text.read(MIB)
    if _WEB_PAGE.match(head):
        raise InvalidError("The file is a web page or XML, not a table. Download the raw file.")
    if _JSON.match(head):
        return "jsonl" if _SECOND_VALUE.search(head) else "json"
    if _ARFF.match(head):
        return "arff"
    return "libsvm" if _is_libsvm(head) else "csv"


def _zip_format(file: IO[bytes], limits: Limits) -> str:
    members = open_zip(file, limits, "a zip archive").namelist()
    if "xl/workbook.xml" in members:
        return "xlsx"
    if any(member.endswith(".npy") for member in members):
        return "npz"
    raise InvalidError(
        f"The file is a zip archive of {listed(members, 5)}, and neither .xlsx nor .npz. "
        "Send the table itself, plain or gzipped."
    )


def _is_libsvm(head: str) -> bool:
    """The first line that is more than one word, or has a colon, decides."""
    for line in head.split("\n", 1000)[:1000]:
        words = line.partition("#")[0].split(maxsplit=20)[:20]
        if len(words) > 1 or (words and ":" in words[0]):
            has_label = re.fullmatch("[^,;]++|[0-9,]++", words[0]) is not None
            return has_label and all(map(_PAIR.fullmatch, words[1:] or words))
    return False

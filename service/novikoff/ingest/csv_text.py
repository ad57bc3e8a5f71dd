"""Write text as a cell of CSV that no spreadsheet takes for a formula."""

import csv
import io
import re
from functools import lru_cache

_FORMULA_STARTS = "=+-@＝＋－＠"
# A spreadsheet that splits on another mark than the comma does not see our quotes.
_INNER_FORMULA = re.compile(rf"(?<=[;\t|\r\n])(?=[ \u00a0\"]*+[{re.escape(_FORMULA_STARTS)}])")
PLAIN_TEXT = r"^[\pL\pN(][^\",;\t|\r\n]*$"
"""For pyarrow: texts that `csv_text` leaves as they are, and nearly all of those."""


@lru_cache(maxsize=1024)
def csv_text(value: str) -> bytes:
    """Quote text, and keep a spreadsheet from taking it for a formula.

    >>> print(*(csv_text(value).decode() for value in ("=1+1", "a,b", "x;=1+1")))
    '=1+1 "a,b" "x;'=1+1"
    """
    if value.lstrip().startswith(tuple(_FORMULA_STARTS)) or value.startswith(("\t", "\r")):
        value = f"'{value}"
    value = _INNER_FORMULA.sub("'", value)
    line, has_mark = io.StringIO(), any(mark in value for mark in ";\t|")
    csv.writer(line, quoting=csv.QUOTE_ALL if has_mark else csv.QUOTE_MINIMAL).writerow([value])
    return line.getvalue().removesuffix("\r\n").encode()

"""Reads an uploaded file."""

import csv
import io
import math
from typing import IO

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.formats.labels import code_labels
from novikoff.formats.options import ReadOptions
from novikoff.formats.sizes import check_size
from novikoff.formats.spelling import bare
from novikoff.formats.table import Label, Table
from novikoff.limits import Limits


def read_file(
    file: IO[bytes], file_name: str | None, options: ReadOptions, limits: Limits
) -> Table:
    try:
        reader = csv.reader(io.StringIO(file.read().decode("utf-8-sig"), newline=""))
        rows = [(reader.line_num, [bare(cell) for cell in row]) for row in reader if row]
    except (UnicodeError, csv.Error) as error:
        raise InvalidError(f"The file is not comma-separated UTF-8 text: {error}.") from None
    if len(rows) < 2 or len(rows[0][1]) < 2:
        raise InvalidError("The file needs at least two rows and two columns.")
    width = len(rows[0][1])
    check_size(len(rows) * (width - 1), width - 1, limits)
    header = options.header
    if header is None:
        header = all(_number(cell) is None for cell in rows[0][1])
    names = rows.pop(0)[1] if header else []
    label = width - 1 if options.label_index is None else options.label_index
    if options.label_column is not None:
        label = names.index(options.label_column) if options.label_column in names else -1
    if not 0 <= label < width:
        raise InvalidError("The file has no such label column. Check label_column or label_index.")
    cells = np.empty((len(rows), width))
    for row, (line, texts) in enumerate(rows):
        if len(texts) != width:
            raise InvalidError(f"Line {line} has {len(texts)} cells, not {width}.", line=line)
        for column, text in enumerate(texts):
            number = _number(text)
            if number is None and column != label:
                raise InvalidError(
                    f"Line {line}, column {column} is {quoted(text)}. Give a number.", line=line
                )
            cells[row, column] = math.nan if number is None else number
    values: list[Label] = [texts[label] for _, texts in rows]
    if not np.isnan(cells[:, label]).any():
        values = [int(n) if n.is_integer() else n for n in cells[:, label].tolist()]
    return Table(
        np.ascontiguousarray(np.delete(cells, label, axis=1)),
        names[:label] + names[label + 1 :] or None,
        *code_labels(values, limits),
        lines=np.array([line for line, _ in rows]),
        detected={"format": "csv", "header": header, "label_index": label},
    )


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None

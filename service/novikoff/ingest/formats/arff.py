"""Weka's ARFF, dense or sparse."""

import csv
import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import arff
import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_finite_float
from novikoff.ingest.columns.ids import is_id_name
from novikoff.ingest.columns.typed import column_of_values
from novikoff.ingest.file_format import ReadContext, TextFormat
from novikoff.ingest.grid import UNSTORABLE, Grid, SparseGrid
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size
from novikoff.limits import Limits

_START = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""@attribute\s++('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s{]++)\s*+(\{.*\}|[a-z]++)""",
    re.IGNORECASE,
)
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
# An unquoted 50% is a value.
_BEFORE_COMMENT = re.compile(rf"""(?:{_QUOTED}|\\.|[^%]|(?<=[^\s,'"}}])%)*+""")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*+([0-9.eE+-]++)\s*+\}$")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]++")
_MOST_WITH_IDS = 200
_NUMERIC = ("integer", "real", "numeric")
_CAUSES = {
    arff.BadDataFormat: "does not have one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not list",
    arff.BadAttributeName: "repeats the name of an attribute",
    arff.BadAttributeType: "has a type other than numeric, nominal, string or date",
}
_FAULTS = (arff.ArffException, ValueError, IndexError, TypeError, KeyError, csv.Error)


class _Lines:
    """The file as liac-arff needs it, with the line last given.

    Left as they are, the files of test_arff_types_are_honoured and
    test_an_arff_row_may_be_written_as_weka_takes_it are refused or misread by it.
    """

    def __init__(self, text: IO[str]) -> None:
        self.text = text
        self.number = 0
        self.line = ""
        self.numeric: list[bool] = []
        self.weights: dict[int, str] = {}
        """By line."""

    def __iter__(self) -> Iterator[str]:
        self.text.seek(0)
        self.numeric = []
        in_data = False
        for number, line in enumerate(self.text, 1):
            self.number = number
            self.line = line = line.strip()
            if in_data:
                line = self._row(line)
            elif line[:5].lower() == "@data":
                line, in_data = "@data", True
            elif attribute := _ATTRIBUTE.match(line):
                name, kind = attribute.groups()
                self.numeric.append(kind.lower() in _NUMERIC)
                # It truncates a fraction in an integer column, knows no dates, and does not say
                # which value of a row is no number. As strings, they are read like any cell.
                kind = "string" if kind.lower() in (*_NUMERIC, "date") else kind
                line = f"@attribute {name} {kind}"
            elif line[:9].lower() == "@relation":
                line = "@relation data"
            yield "" if line.startswith("%") else line

    def _row(self, line: str) -> str:
        """Weka takes comments, weights, tabs and spare commas in a row. liac-arff does not."""
        if "%" in line and (before := _BEFORE_COMMENT.match(line)):
            line = before[0].rstrip()
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            line = line[: weight.start()].rstrip(", \t")
            self.weights[self.number] = weight[1]
        width = len(self.numeric)
        odd = "\t" in line or line.endswith(",") or line.count(",") < width - 1
        if odd and not line.startswith("{") and len(values := _VALUE.findall(line)) == width:
            return ",".join(values)
        return line

    def fault(self, error: Exception) -> InvalidError:
        cause = _CAUSES.get(type(error), "is not valid ARFF, or the file ends before its @data")
        return InvalidError(
            f"Line {self.number} {cause}: {quoted(self.line)}. Correct it.", line=self.number
        )


def read_arff(text: IO[str], context: ReadContext) -> Grid | SparseGrid:
    lines, limits = _Lines(text), context.limits
    try:
        read = _read_sparse(lines, context.options, limits) or _read_dense(lines, context)
    except UnicodeError:
        raise
    except _FAULTS as error:
        raise lines.fault(error) from None
    if context.trained or not lines.weights:
        return read
    if isinstance(read, Grid):
        return _with_weights(read, lines.weights, context.options)
    return replace(read, labels=_with_weights(read.labels, lines.weights, context.options))


def _with_weights(grid: Grid, written: dict[int, str], options: ReadOptions) -> Grid:
    """A row that states no weight has the weight 1."""
    if options.weight_column is not None:
        grid.warnings.append("The instance weights are left out, since `weight_column` is given.")
        return grid
    for line, weight in written.items():
        if not is_finite_float(weight) or float(weight) < 0:
            detail = f"Line {line} has the weight {quoted(weight)}. Give a number from 0 up."
            raise InvalidError(detail, line=line)
    weights = [float(written.get(line, 1)) + 0.0 for line in grid.lines.tolist()]
    return replace(grid, weights=np.array(weights))


def _read_dense(lines: _Lines, context: ReadContext) -> Grid:
    document = arff.load(lines, return_type=arff.DENSE_GEN)
    attributes = document["attributes"]
    if not attributes:
        raise arff.BadLayout
    expansion = context.expansion
    expansion.check_table(0, len(attributes))
    rows, numbers = [], []
    for row in document["data"]:
        rows.append(row)
        numbers.append(lines.number)
        expansion.check_table(len(rows), len(attributes))
    if not rows:
        raise InvalidError("The file has no rows after @data. Send a file with rows.")
    grid = _grid(zip(*rows, strict=True), attributes, numbers)
    numeric = frozenset(at for at, is_numeric in enumerate(lines.numeric) if is_numeric)
    return replace(grid, numeric=numeric, detected={"decimal": "."})


def _read_sparse(lines: _Lines, options: ReadOptions, limits: Limits) -> SparseGrid | None:
    """None unless the rows are sparse and every feature of them is a quantity."""
    document = arff.load(lines, return_type=arff.LOD_GEN)
    names = [name for name, _ in document["attributes"]]
    if set(options.naming_columns()) - {"label_column"} or UNSTORABLE.search("".join(names)):
        return None
    # Among thousands of attributes, id is a word that was counted.
    if len(names) <= _MOST_WITH_IDS and any(map(is_id_name, names)):
        return None
    folded = [name.casefold() for name in names]
    called = [folded.index(name) for name in LABEL_NAMES if name in folded]
    label = called[0] if called else len(names) - 1
    if options.label_column is not None:
        label = names.index(options.label_column) if options.label_column in names else -1
    numeric = lines.numeric
    if label < 0 or not all(numeric[:label] + numeric[label + 1 :]):
        return None
    kind = document["attributes"][label][1]
    implied = kind[0] if isinstance(kind, list) else "0"

    labels: list[Any] = []
    numbers, indices, starts, values = [], array("q"), [0], array("d")
    try:
        for row in document["data"]:
            labels.append(row.pop(label, implied))
            indices.extend(at - (at > label) for at in row)
            values.extend(math.nan if cell is None else float(cell) for cell in row.values())
            starts.append(len(values))
            numbers.append(lines.number)
            check_size(max(len(values), len(labels)), len(names) - 1, limits)
    except arff.BadLayout:
        return None
    if not labels or np.isnan(np.frombuffer(values)).any():
        return None
    grid = _grid([labels], [(names.pop(label), kind)], numbers)
    cells = csr_array((np.array(values), np.array(indices), starts), (len(labels), len(names)))
    grid.detected.update({"label_column": grid.key(0), "label_index": label})
    return SparseGrid(cells, names, grid).checked()


def _grid(columns: Iterable[Sequence[Any]], attributes: list[Any], numbers: list[int]) -> Grid:
    nominal = frozenset(at for at, (_, kind) in enumerate(attributes) if isinstance(kind, list))
    typed = list(map(column_of_values, columns))
    names = [name for name, _ in attributes]
    return Grid(typed, names, np.array(numbers), nominal=nominal)


FORMAT = TextFormat(read_arff, lambda head: bool(_START.match(head)), (".arff",))

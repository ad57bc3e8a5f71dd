"""LIBSVM and SVMlight text: `label index:value index:value ...`."""

import re
from array import array
from dataclasses import replace
from typing import IO

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import is_finite_float
from novikoff.ingest.columns.typed import column_of_values
from novikoff.ingest.file_format import ReadContext, TextFormat
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.sizes import check_size

_PAIR = re.compile(r"[0-9]{1,15}+:[0-9eE.+-]++")
_PAIRS = re.compile(rf"(?:{_PAIR.pattern}(?:\s++|$))*+")
_LIKE_PAIR = re.compile(r"(?:qid|[0-9]++):[^:,;]++")
_QUERY = re.compile(r"qid:(\S*+)\s*+")


def read_libsvm(text: IO[str], context: ReadContext) -> SparseGrid:
    options, limits, trained = context.options, context.limits, context.trained
    names_queries = options.group_column == "qid"
    options.refuse_columns("a LIBSVM file", but=("group_column",) if names_queries else ())
    labels: list[str] = []
    lines, indices, starts, values = array("q"), array("q"), array("q", [0]), array("d")
    queries: list[str] = []
    for number, line in enumerate(text, 1):
        line = line.partition("#")[0].strip()
        if not line or number <= (options.skip_lines or 0):
            continue
        label = line.split(maxsplit=1)[0]
        label = "" if ":" in label else label
        if "," in label:
            raise InvalidError(
                f"Line {number} has several labels, {quoted(label)}. Give each row one.",
                line=number,
            )
        pairs = line[len(label) :].lstrip()
        if query := _QUERY.match(pairs):
            pairs = pairs[query.end() :]
        queries.append(query[1] if query else "")
        if not _PAIRS.fullmatch(pairs):
            raise _bad_pair(number, pairs)
        words = pairs.replace(":", " ").split()
        try:
            values.extend(map(float, words[1::2]))
        except ValueError:
            raise _bad_pair(number, pairs) from None
        indices.extend(map(int, words[::2]))
        starts.append(len(values))
        lines.append(number)
        labels.append(label)
        check_size(max(len(values), len(lines)), 0, limits)
    if not lines:
        raise InvalidError("The file has no rows. Send lines such as `+1 1:0.5 3:2`.")

    columns = np.frombuffer(indices, np.int64)
    has_zero = len(columns) > 0 and columns.min() == 0
    base = options.index_base
    if base is None and trained:
        base = trained.detected.get("index_base")
    if base is None:
        base = 0 if has_zero else 1
    if has_zero and base == 1:
        line_of_zero = lines[int(np.searchsorted(starts, columns.argmin(), "right")) - 1]
        raise InvalidError(
            f"Line {line_of_zero} has the index 0, but features count from 1 here. Set "
            "index_base=0, for the training file too.",
            line=line_of_zero,
        )
    columns -= base
    width = int(columns.max(initial=-1)) + 1
    if width > limits.features and context.ragged is not None:  # It is one bad row to score.
        widest = lines[int(np.searchsorted(starts, columns.argmax(), "right")) - 1]
        raise InvalidError(
            f"Line {widest} has the index {width - 1 + base:,}, and the limit is "
            f"{limits.features:,} features. Correct it.",
            line=widest,
        )
    check_size(0, width, limits)
    grid = Grid(
        [column_of_values(labels)],
        ["label"],
        np.frombuffer(lines, np.int64),
        detected={"index_base": base},
    )
    if options.group_column != "" and not trained:
        grid = _with_queries(grid, queries, names_queries)
    cells = csr_array((np.frombuffer(values), columns, np.array(starts)), (len(lines), width))
    return SparseGrid(cells, None, grid).checked(base)


def _with_queries(grid: Grid, queries: list[str], is_asked_for: bool) -> Grid:
    """The rows of one query are a group."""
    if not any(queries):
        if is_asked_for:
            detail = 'group_column names "qid", but no row of the file has one. Leave it out.'
            raise InvalidError(detail, field="group_column")
        return grid
    if len(set(queries)) == 1 and not is_asked_for:
        grid.warnings.append("Every row has the same query id (qid), so there are no groups.")
        return grid
    grid.detected["group_column"] = "qid"
    grid.warnings.append(
        "Rows with the same query id (qid) stay on one side of every split. An empty "
        "`group_column` overrides this."
    )
    return replace(grid, groups=column_of_values(queries))


def _bad_pair(line: int, pairs: str) -> InvalidError:
    faulty = (
        w for w in pairs.split() if not (_PAIR.fullmatch(w) and is_finite_float(w.split(":")[1]))
    )
    pair = next(faulty, pairs)
    return InvalidError(
        f"Line {line} has {quoted(pair)}, which is not a whole index, a colon and a finite number, "
        "such as 3:0.5. Correct it, or set `format` if the file is not LIBSVM.",
        line=line,
    )


def _is_libsvm(head: str) -> bool:
    """The first line that is more than one word, or has a colon, decides."""
    for line in head.split("\n", 1000)[:1000]:
        words = line.partition("#")[0].split(maxsplit=20)[:20]
        if len(words) > 1 or (words and ":" in words[0]):
            has_label = re.fullmatch("[^,;]++|[0-9,]++", words[0]) is not None
            return has_label and all(map(_LIKE_PAIR.fullmatch, words[1:] or words))
    return False


FORMAT = TextFormat(read_libsvm, _is_libsvm, (".libsvm",))

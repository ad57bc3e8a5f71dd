"""Chooses a file's label column."""

import re

import numpy as np

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_number
from novikoff.ingest.columns.ids import is_id
from novikoff.ingest.columns.labels import MOST_PLAIN_CLASSES
from novikoff.ingest.columns.roles import Role, is_empty, role_of_words
from novikoff.ingest.grid import Grid, Numbers, Texts
from novikoff.ingest.options import ReadOptions

_MOST_LIKELY_CLASSES = 10
# Names that a label often has, though not so surely as those in LABEL_NAMES.
_OUTCOME = re.compile(
    r"(?:.*[ _.])?(?:surviv(?:ed|al)|outcome|result|response|diagnosis|churn(?:ed)?|default(?:ed)?"
    r"|species|fraud|spam|attrition|exited|approved|purchased|passed|status|disease|label"
    r"|class|target)"
)


def named_label(grid: Grid, options: ReadOptions) -> int | None:
    """The label column that the request names."""
    index = options.label_index
    if index is not None and not 0 <= index < len(grid.columns):
        raise InvalidError(
            f"label_index is {index}, but the file's columns count from 0 to "
            f"{len(grid.columns) - 1}. Give one of those.",
            field="label_index",
        )
    if options.label_column is None:
        return index
    if options.label_column in grid.detected.get("arrays", ())[1:]:
        return grid.label
    if grid.names is None:
        raise InvalidError(
            f"label_column names {quoted(options.label_column)}, but the file has no header. Give "
            "label_index, a position from 0, or header=true if its first row holds names.",
            field="label_column",
        )
    if index is not None and index not in grid.search(options.label_column):
        raise InvalidError(
            "label_column and label_index name different columns. Give only one of them.",
            field="label_index",
        )
    return grid.find(options.label_column, "label_column") if index is None else index


def choose_label(grid: Grid, options: ReadOptions, dropped: set[int], spoken_for: set[int]) -> int:
    """A column that is `spoken_for` has another use, and so is not guessed to be the label."""
    named = named_label(grid, options)
    if named in dropped:
        raise InvalidError("drop names the label column. Take it out of drop.", field="drop")
    if named is not None:
        return named
    if grid.label is not None:
        return grid.label
    usable = [c for c in range(len(grid.columns)) if c not in dropped and not _is_blank(grid, c)]
    features, usable = usable, [c for c in usable if c not in spoken_for]
    if len(features) < 2 or not usable:
        raise InvalidError(
            "The file needs a label column and at least one feature column, but fewer than two "
            "columns are left to use. Check `delimiter` and `drop`."
        )
    called = [c for name in LABEL_NAMES for c in grid.search(name) if c not in dropped | spoken_for]
    column = called[0] if called else usable[-1]
    if _looks_continuous(grid, column):
        likely = [grid.key(c) for c in usable[:5000] if _could_be_label(grid, c)]
        raise InvalidError(
            f"The label would be {grid.title(column)}, but that {_unlike_labels(grid, column)}: it "
            f"has {_distinct(grid, column):,} different values. Name the label with `label_column` "
            "or `label_index`. "
            + (f"Likely columns: {listed(likely)}." if likely else "No column looks like one."),
            column=grid.key(column),
            likely_columns=likely[:100],
        )
    others = [c for c in usable[:5000] if c != column]
    if not others:
        return column
    rivals = (
        _rivals_of_name(grid, called, usable) if called else _rivals_of_last(grid, column, others)
    )
    rivals = [c for c in rivals if c != column and _could_be_label(grid, c)]
    if rivals:
        grid.warnings.append(
            f"The label is {grid.title(column)}, {'by its name' if called else 'the last'}. If it "
            f"should be {', '.join(map(grid.title, rivals[:3]))} or another, give `label_column` "
            "or `label_index`."
        )
    return column


def _unlike_labels(grid: Grid, column: int) -> str:
    cells = grid.columns[column]
    counts = cells.counts() if isinstance(cells, Texts) else {}
    words = [cell for cell in counts if not is_number(cell)]
    if 2 * len(words) <= len(counts):
        return "looks continuous"
    role = role_of_words(counts, words)
    return "holds text that seldom repeats" if role is Role.CATEGORIES else f"holds {role.value}"


def _rivals_of_name(grid: Grid, called: list[int], usable: list[int]) -> list[int]:
    """Columns that may have been meant instead: y is also a coordinate, and class a ticket's."""
    name, last = str(grid.key(called[0])).casefold(), usable[-1]
    if name == "y":
        return [last] if any(x < called[0] for x in grid.search("x")) else []
    if name == "class" and len(called) == 1:
        is_graded = _distinct(grid, called[0]) > 2
        ends = [last] if _distinct(grid, last) == 2 and is_graded else []
        return list(dict.fromkeys([c for c in usable if _is_outcome(grid, c)] + ends))
    return [column for column in called[1:] if column not in grid.search("y")]


def _rivals_of_last(grid: Grid, last: int, others: list[int]) -> list[int]:
    """Columns that are as likely as the last: by their name, their place or their few values."""
    others = others[1:] if len(others) > 1 and is_id(grid, others[0]) else others
    first = grid.columns[others[0]]
    starts_with_words = isinstance(first, Texts) and len(first.distinct) < len(grid.lines)
    rivals = [c for c in others if _is_outcome(grid, c)] + others[:1] * starts_with_words
    # Without names, words beside numbers are far likelier to be the label than the numbers are.
    stands_out = not grid.names and isinstance(grid.columns[last], Texts)
    if not (stands_out or _is_outcome(grid, last)):
        most = min(_distinct(grid, last), len(grid.lines) - 1)
        alike = [c for c in others if _could_be_label(grid, c) and _distinct(grid, c) <= most]
        if len(alike) == len(others) > 1 and all(_distinct(grid, c) == most for c in alike):
            alike = []  # In a table of truth values, the result stands last.
        # Among many such columns, only the two ends stand out.
        rivals += alike if grid.names and len(alike) <= 3 else [c for c in alike if c == others[0]]
    return list(dict.fromkeys(rivals))


def _is_outcome(grid: Grid, column: int) -> bool:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", str(grid.key(column)))
    return _OUTCOME.fullmatch(name.casefold()) is not None


def _is_blank(grid: Grid, column: int) -> bool:
    """An empty column with a name may be the label of a test file: that must not pass unseen."""
    name = grid.names[column] if grid.names else ""
    return (not name or name.startswith("Unnamed: ")) and is_empty(grid.columns[column])


def _distinct(grid: Grid, column: int) -> int:
    cells = grid.columns[column]
    if isinstance(cells, Texts):
        return len({cell.casefold() for cell in cells.counts()})
    return len(np.unique(cells.values[~np.isnan(cells.values)]))


def _looks_continuous(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    distinct = _distinct(grid, column)
    mostly_unique = 2 * distinct > len(grid.lines)
    if isinstance(cells, Numbers):
        numeric, fractions = True, bool((cells.values > np.floor(cells.values)).any())
    else:
        numeric = all(map(is_number, cells.counts()))
        fractions = numeric and any(re.search(r"[.,]\d*[1-9]", cell) for cell in cells.distinct)
    if fractions and distinct > 2 and (distinct > 10 or mostly_unique):
        return True
    is_called_label = str(grid.key(column)).casefold() in LABEL_NAMES[:2]
    too_many = numeric and distinct > MOST_PLAIN_CLASSES and not is_called_label
    return too_many or (distinct > 10 and mostly_unique)


def _could_be_label(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    # The first rows rule out most columns, which spares sorting them.
    if isinstance(cells, Numbers) and len(np.unique(cells.values[:100])) > _MOST_LIKELY_CLASSES + 1:
        return False
    has_few = 2 <= _distinct(grid, column) <= _MOST_LIKELY_CLASSES
    return has_few and not _looks_continuous(grid, column)

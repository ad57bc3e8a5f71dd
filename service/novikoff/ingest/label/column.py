"""Chooses a file's label column."""

import re

import numpy as np

from novikoff.errors import InvalidError, listed, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_number
from novikoff.ingest.columns.ids import is_id
from novikoff.ingest.columns.labels import MOST_PLAIN_CLASSES
from novikoff.ingest.columns.roles import ColumnRole, is_empty, role_of_words
from novikoff.ingest.columns.spellings import truth_values
from novikoff.ingest.grid import Grid, Numbers, Texts
from novikoff.ingest.label.names import CLASS, OUTCOME, name_score
from novikoff.ingest.options import ReadOptions

_MOST_LIKELY_CLASSES = 10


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
    runners_up: list[int] = []
    if called:
        alternatives = _alternatives_to_named(grid, called, usable)
    else:
        alternatives, runners_up = _alternatives_to_last(grid, column, others)
    if alternatives:
        likely = [grid.key(c) for c in (*alternatives, column)]
        reason = "has a label's name" if called else "is the last"
        raise InvalidError(
            f"The label may be {grid.title(column)}, which {reason}, but just as well "
            f"{' or '.join(map(grid.title, alternatives[:3]))}. "
            "Name it with `label_column` or `label_index`.",
            column=grid.key(column),
            likely_columns=likely[-100:],
        )
    if runners_up:
        grid.warnings.append(
            f"The label is {grid.title(column)}, the last. If it should be "
            f"{grid.title(runners_up[0])} or another, give `label_column` or `label_index`."
        )
    return column


def _unlike_labels(grid: Grid, column: int) -> str:
    cells = grid.columns[column]
    counts = cells.counts() if isinstance(cells, Texts) else {}
    words = [cell for cell in counts if not is_number(cell)]
    if 2 * len(words) <= len(counts):
        return "looks continuous"
    role = role_of_words(counts, words)
    return (
        "holds text that seldom repeats" if role is ColumnRole.CATEGORIES else f"holds {role.value}"
    )


def _alternatives_to_named(grid: Grid, called: list[int], usable: list[int]) -> list[int]:
    """Columns that may have been meant instead: y is also a coordinate, and class a ticket's."""
    name, last = str(grid.key(called[0])).casefold(), usable[-1]
    if name == "y":
        alternatives = [last] if any(x < called[0] for x in grid.search("x")) else []
    elif name == "class" and len(called) == 1:
        alternatives = [c for c in usable if _name_score(grid, c) == OUTCOME]
        if _distinct(grid, called[0]) > 2:
            alternatives += (
                [last] if _distinct(grid, last) == 2 and _name_score(grid, last) >= 0 else []
            )
        elif called[0] == last:
            alternatives = []
    else:
        alternatives = [column for column in called[1:] if column not in grid.search("y")]
    return [c for c in dict.fromkeys(alternatives) if c != called[0] and _could_be_label(grid, c)]


def _alternatives_to_last(grid: Grid, last: int, others: list[int]) -> tuple[list[int], list[int]]:
    """Give the columns that are as likely as the last to be the label, and those that nearly are.

    A column scores for its name, for standing at an end of the table, and for having two values.
    """
    first = next((c for c in others if not is_id(grid, c)), others[0])
    values = {c: _values(grid, c) for c in others if _could_be_label(grid, c)}
    if not values:
        return [], []
    own = _values(grid, last)
    are_words = {c: _has_words(grid, c) for c in (*values, last)}
    # One of a run of columns with the same values, such as answers to questions, is no label.
    is_one_of_many = sum(one == own for one in values.values()) >= max(5, 0.8 * len(others))
    to_beat = _name_score(grid, last) + (len(own) == 2) + (1 if is_one_of_many else 2)
    scores = {}
    for column, theirs in values.items():
        # Without names, words beside numbers are far likelier to be the label than the numbers are.
        if grid.names or are_words[column] or not are_words[last]:
            stands_first = column == first and theirs != values.get(column + 1)
            stands_first = stands_first and not (is_one_of_many and theirs == own)
            scores[column] = _name_score(grid, column) + (len(theirs) == 2) + stands_first
    if _is_yes_or_no(own):
        # Beside an answer to a question, a kind or a type is more often what was asked about.
        for column in scores:
            if _name_score(grid, column) == CLASS and not _is_yes_or_no(values[column]):
                scores[column] -= CLASS
    ranked = sorted(scores, key=lambda column: -scores[column])
    alternatives = [c for c in ranked if scores[c] >= max(to_beat, 1)]
    return alternatives, [c for c in ranked if scores[c] >= max(to_beat - 1, 1)]


def _is_yes_or_no(values: set[str] | set[float]) -> bool:
    return len(values) == 2 and truth_values(list(map(str, values))) is not None


def _has_words(grid: Grid, column: int) -> bool:
    cells = grid.columns[column]
    return isinstance(cells, Texts) and not all(map(is_number, cells.counts()))


def _name_score(grid: Grid, column: int) -> int:
    return name_score(grid.names[column]) if grid.names else 0


def _is_blank(grid: Grid, column: int) -> bool:
    """An empty column with a name may be the label of a test file: that must not pass unseen."""
    name = grid.names[column] if grid.names else ""
    return (not name or name.startswith("Unnamed: ")) and is_empty(grid.columns[column])


def _values(grid: Grid, column: int) -> set[str] | set[float]:
    cells = grid.columns[column]
    if isinstance(cells, Texts):
        return {cell.casefold() for cell in cells.counts()}
    return set(np.unique(cells.values[~np.isnan(cells.values)]).tolist())


def _distinct(grid: Grid, column: int) -> int:
    cells = grid.columns[column]
    if isinstance(cells, Texts):
        return len(_values(grid, column))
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

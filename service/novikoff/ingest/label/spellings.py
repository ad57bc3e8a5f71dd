"""Decides which of the cells of a label column are one label, and which are none."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

from novikoff.errors import counted, joined, quoted
from novikoff.ingest.cell_text import any_zero_padded, is_ambiguous, is_number, shortest_form
from novikoff.ingest.columns.mixed_cells import Counts
from novikoff.ingest.columns.spellings import case_matters, is_slip, is_slip_of_code, usual_truths
from novikoff.ingest.grid import Grid, Texts
from novikoff.ingest.options import ReadOptions
from novikoff.learning.params import Label

# The other marks of a gap, such as ? and #N/A, are no one's name for a class.
_WORDS = ("na", "n/a", "null")
_MOST_WARNINGS = 10


def is_categorical(grid: Grid, column: int, options: ReadOptions) -> bool:
    return column in grid.find_all(options.categorical, "categorical")


def with_marks_as_labels(grid: Grid, column: int, options: ReadOptions) -> Grid:
    """Give back the label NA to its rows, where it is a class and no gap."""
    cells = grid.columns[column]
    if not isinstance(cells, Texts) or cells.unmarked is None:
        return grid
    counts, written = cells.counts(), cells.unmarked
    marks = {cell: n for cell, n in written.counts().items() if cell.casefold() in _WORDS}
    is_declared = is_categorical(grid, column, options)
    classes = [mark for mark, rows in marks.items() if _is_class(rows, counts)]
    if not is_declared and (options.missing in ("drop", "reject") or all(map(is_number, counts))):
        classes = []
    for mark in classes:
        if not (is_declared or _is_among_codes(mark, counts)):
            raise grid.fault(
                written.where(mark.__eq__),
                column,
                f"is {quoted(mark)}, as are {counted(marks[mark], 'row')} in all. If that is a "
                "label, name the column in `categorical`. If those rows have no label, list it "
                "in `missing_values`, and they are dropped.",
            )
        if not is_declared:
            grid.warnings.append(
                f"{quoted(mark)} is taken as a label like the others. If it marks a missing one, "
                "list it in `missing_values`."
            )
    note_spellings(grid, {mark: None for mark in marks if mark not in classes})
    if not classes:
        return grid
    columns = list(grid.columns)
    columns[column] = written.emptied(lambda cell: cell in options.gaps and cell not in classes)
    return replace(grid, columns=columns)


def _is_class(rows: int, others: Counts) -> bool:
    rarest = min(others.values(), default=0)
    return (rows >= 2 and 2 * rows >= rarest) or (rows >= 5 and 10 * rows >= rarest) or rows >= 20


def _is_among_codes(mark: str, others: Counts) -> bool:
    """As North America is among EU and AS, or sodium among K and Ca."""
    are_short = all(len(one) <= 5 and one.isalpha() for one in others)
    style = str.isupper if mark.isupper() else str.istitle
    return (
        len(mark) == 2
        and are_short
        and all(map(style, [mark, *others]))
        and any(len(one) == 2 for one in others)
        and not {"no", "ok"} & set(map(str.casefold, others))
    )


def merged_spellings(
    grid: Grid, column: int, cells: Texts, options: ReadOptions
) -> dict[str, str] | None:
    """Give the label's usual spelling for each cell, or None if every spelling is a label.

    Spellings that each have many rows are never merged unasked.
    """
    counts, merges = cells.counts(), options.merge_labels
    if merges is False or (merges is None and is_categorical(grid, column, options)):
        return None
    alike = alike_spellings(counts)
    twins = [spellings for spellings in alike if len(spellings) > 1]
    doubtful = [one for one in twins if not merges and may_differ(one, counts)]
    if not merges and column in grid.nominal and twins:
        return None
    if any(case_matters(one) and not is_number(one[0]) for one in doubtful):
        grid.warnings.append(
            f"Labels such as {_named(doubtful[0])} are kept apart. If they are one label, give "
            "merge_labels=true."
        )
        apart = [one for one in twins if one in doubtful or case_matters(one)]
        alike = [one for one in alike if one not in apart]
        alike += [same for one in apart for same in _apart_by_case(one)]
        twins, doubtful = [one for one in alike if len(one) > 1], []
        if not twins:
            return None
    for spellings in doubtful:
        rows = joined([f"{counts[one]:,}" for one in spellings])
        raise grid.fault(
            cells.where(spellings[1].__eq__),
            column,
            f"is {quoted(spellings[1])}, but the labels {_named(spellings)} differ only "
            f"{_difference(spellings)}, and have {rows} rows. Give merge_labels=true if they are "
            "one label, or merge_labels=false to keep them apart.",
        )
    for spellings in [one for one in twins if not _are_one_number(one)][:_MOST_WARNINGS]:
        grid.warnings.append(
            f"The labels {_named(spellings)} differ only {_difference(spellings)}, and are taken "
            "as one. To keep them apart, give merge_labels=false."
        )
    usual = {cell: spellings[0] for spellings in alike for cell in spellings}
    totals = {spellings[0]: sum(map(counts.__getitem__, spellings)) for spellings in alike}
    if column in grid.nominal or not (truths := usual_truths(totals)):
        return usual
    grid.warnings.append(
        f"The labels {_named(list(truths))} are taken as two: {_named(sorted({*truths.values()}))}."
        " To keep them apart, give merge_labels=false."
    )
    return {cell: truths.get(spelling, spelling) for cell, spelling in usual.items()}


def alike_spellings(counts: Counts) -> list[list[str]]:
    """Gather the cells that differ only by case, width or zeros, the commonest first."""
    alike: dict[str, list[str]] = defaultdict(list)
    are_numbers = all(map(is_number, counts))
    for cell in sorted(counts, key=lambda cell: -counts[cell]):
        pointed = cell if is_ambiguous(cell) else cell.replace(",", ".")
        number = shortest_form(pointed) if are_numbers else None
        alike[number or unicodedata.normalize("NFKC", cell).casefold()].append(cell)
    return list(alike.values())


def _apart_by_case(spellings: list[str]) -> list[list[str]]:
    """Where case matters, the width of a letter still does not."""
    alike: dict[str, list[str]] = defaultdict(list)
    for cell in spellings:
        alike[unicodedata.normalize("NFKC", cell)].append(cell)
    return list(alike.values())


def may_differ(spellings: list[str], counts: Counts) -> bool:
    if _are_one_number(spellings) or spellings[0].casefold() in ("true", "false"):
        return False
    is_code = is_number(spellings[0]) or len(spellings[0]) == 1 or case_matters(spellings)
    is_stray = is_slip_of_code if is_code else is_slip
    return not all(is_stray(counts[one], counts[spellings[0]]) for one in spellings[1:])


def _are_one_number(spellings: list[str]) -> bool:
    """No one writes 1, +1 and 1.0 for different things."""
    return all(map(is_number, spellings)) and not any(map(has_spare_zero, spellings))


def has_spare_zero(cell: str) -> bool:
    """
    >>> [has_spare_zero(cell) for cell in ("01", "1.10", "1.0", "1.00", "10", "1.5e10")]
    [True, True, False, False, False, False]
    """
    return any_zero_padded([cell]) or re.fullmatch(r"\d+[.,]0*[1-9]\d*0", cell) is not None


def _difference(spellings: list[str]) -> str:
    if len(set(map(str.casefold, spellings))) == 1:
        return "by case"
    return "by zeros" if all(map(is_number, spellings)) else "in the form of their letters"


def _named(spellings: list[str]) -> str:
    return joined(list(map(quoted, spellings)), 6)


def note_spellings(grid: Grid, read_as: dict[str, Label | None]) -> None:
    """A run that has one of these cells as a label must not take these rows for another."""
    if read_as:
        grid.detected["respelled_labels"] = grid.detected.get("respelled_labels", {}) | read_as

"""Tells whether a table's first row names its columns, by comparing it with the rows below."""

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.cell_text import LABEL_NAMES, is_nan, is_number, is_word
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.layout.header_numbers import Quoting, Row, counts_columns
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.table import Columns

ROWS_COMPARED = 50


def is_header(line: int, first: Row, body: list[Row], context: ReadContext) -> bool:
    """A header has words above the numbers, and above categories words that do not recur."""
    trained, gaps = context.trained, context.options.gaps
    if trained and (verdict := _names_features(line, first, body, trained)) is not None:
        return verdict
    if counts_columns(first, body):
        return True
    above_numbers: list[int] = []
    recurs: list[bool] = []  # For each column of categories, whether its first cell is one of them.
    for column, cell in enumerate(first[:1000]):
        below = [row[column] for row in body if column < len(row)]
        if _names_label(cell, below, context):
            return True
        values = [v for v in below[:ROWS_COMPARED] if v not in gaps and not is_nan(v)]
        if values and 2 * sum(map(is_number, values)) >= len(values):
            above_numbers.append(column)
        elif (cell in below and is_word(cell)) or len(set(values)) < len(values):
            recurs.append(cell in below)

    words = [
        column
        for column in above_numbers
        if not (first[column] in gaps or is_number(first[column]))
    ]
    has_numbers = any(is_number(first[column]) for column in above_numbers)
    if words and (has_numbers or (len(words) == 1 and recurs and all(recurs))):
        raise InvalidError(
            f"Line {line}, column {words[0]} is {quoted(first[words[0]])}, in a row that otherwise "
            "looks like data. If it is the header, give header=true. If not, correct the cell.",
            line=line,
            column=words[0],
        )
    if words or has_numbers:
        return bool(words)

    # No column of numbers tells, so the categories must.
    if (any(map(is_number, first)) and not body) or (trained and trained.has_words):
        return False
    few_recur = 2 * sum(recurs) < len(recurs)
    if few_recur and any(recurs) and len(body) < 20:
        raise InvalidError(
            f"Line {line} may be a header or a row: the rows below repeat only some of its cells. "
            "Give header=true or header=false.",
            line=line,
        )
    return any(map(is_word, first)) and (few_recur or not recurs)


def omits_first_name(body: list[Row], options: ReadOptions, quoting: Quoting) -> bool:
    """Whether a row of names that is one cell short leaves out the first column.

    Some UCI files give their label no name, and R's write.table gives its row names none.
    """
    if not body:
        return False
    starts = [row[0] for row in body]
    may_be_labels = options.label_index == 0 or all(map(is_word, starts))
    if may_be_labels and any(map(is_number, body[0][1:])):
        return True
    counts_rows = all(cell == str(number) for number, cell in enumerate(starts, 1))
    # A few bare numbers may as well be the halves of numbers with a decimal comma.
    names_rows = all(is_word(cell) or (cell.isdigit() and len(body) >= 20) for cell in starts)
    return len(set(starts)) == len(body) and (counts_rows or names_rows or quoting.first_column)


def _names_label(cell: str, below: list[str], context: ReadContext) -> bool:
    if cell in below or (context.trained and not below):
        return False
    # Above a few rows, y may be a yes that happens not to recur.
    is_usual = cell.casefold() in LABEL_NAMES and (cell.casefold() != "y" or len(below) > 20)
    is_named_text = is_word(cell) and cell in (context.options.text or ())
    return is_usual or is_named_text or cell == context.options.label_column


def _names_features(line: int, first: Row, body: list[Row], trained: Columns) -> bool | None:
    """True for a row of the run's feature names, False for one of its categories, else None."""
    names = {name.casefold() for name in trained.required_names or ()}
    if len(first) >= trained.n_required and names and names <= {cell.casefold() for cell in first}:
        if not all(map(is_number, names)):
            return True
        # Features called 0 and 1 can also have the values 0 and 1.
        is_bare = all(map(is_number, first))
        if body and is_bare and [cell for cell in first if cell in names] != trained.required_names:
            raise InvalidError(
                f"Line {line} may be a row, or the names of the run's features in another order. "
                "Give header=true or header=false.",
                line=line,
            )
        return bool(body)
    if any(cell in trained.all_categories for cell in first):
        return False
    return any(is_word(cell) and trained.position(cell) is not None for cell in first) or None

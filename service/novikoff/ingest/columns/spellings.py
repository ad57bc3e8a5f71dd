"""Judges cells that are written differently but may mean the same, such as Yes and yes."""

import unicodedata
from collections.abc import Collection

from novikoff.ingest.cell_text import INITIALS, TRUTHS, is_number, shortest_form
from novikoff.ingest.columns.mixed_cells import Counts
from novikoff.ingest.grid import Texts

_MOST_SLIPS, _MOST_SLIPS_OF_CODE = 19, 2
_MOST_OTHER_ANSWERS = 2


def is_slip(rows: int, usual_rows: int) -> bool:
    """Whether a spelling is too rare, beside the usual one, to be meant as something else.

    >>> [is_slip(*rows) for rows in ((1, 1), (1, 2), (3, 6), (5, 50), (40, 100_000))]
    [False, True, False, True, False]
    """
    return rows <= _MOST_SLIPS and 2 * rows * rows <= usual_rows


def is_slip_of_code(rows: int, usual_rows: int) -> bool:
    """Yes can only mean yes, but hId or 1.10 may be a rare thing of its own."""
    return rows <= _MOST_SLIPS_OF_CODE and is_slip(rows, usual_rows)


def case_matters(spellings: Collection[str]) -> bool:
    """Whether these differ as codes do, and not as a word does from one typist to the next.

    >>> [case_matters(one) for one in (["Aa", "aa"], ["hid", "hId"], ["yes", "Yes"], ["No", "NO"])]
    [True, True, False, False]
    >>> case_matters(["M", "m"])
    False
    """
    if any(one[1:] != one[1:].lower() and one[:1].islower() for one in spellings):
        return True
    return all(
        len(one) == 2 and one.casefold() not in ("no", "ok", "si", "ja") for one in spellings
    )


def slips_of_words(counts: Counts) -> dict[str, str]:
    """Give the usual spelling of each stray word that differs by case, width or a final period.

    >>> slips_of_words({"male": 20, "MALE": 1, "male.": 1, "M": 20, "m": 1})
    {'MALE': 'male', 'male.': 'male'}
    """
    usual_by_form: dict[str, str] = {}
    slips = {}
    for cell in sorted(counts, key=lambda cell: -counts[cell]):
        word = unicodedata.normalize("NFKC", cell).removesuffix(".")
        if len(word) < 2 or any(map(str.isdigit, word)):
            continue
        usual = usual_by_form.setdefault(word.casefold(), cell)
        is_code = case_matters([usual.removesuffix("."), word])
        if is_slip(counts[cell], counts[usual]) and not is_code:
            slips[cell] = usual
    return slips


def truth_values(cells: Collection[str]) -> dict[str, bool] | None:
    """Say what each cell means, if they are all ways to write false and true.

    >>> truth_values(["True", "0", "1.0"]), truth_values(["True", "2"]), truth_values(["N", "1"])
    ({'True': True, '0': False, '1.0': True}, None, None)
    """
    truths = _truths_among(cells)
    return truths if len(truths) == len(cells) else None


def _truths_among(cells: Collection[str]) -> dict[str, bool]:
    if len(cells) > 20:
        return {}
    forms = {cell: shortest_form(cell) or cell.casefold() for cell in cells}
    pairs = TRUTHS + [short for pair, short in INITIALS.items() if {*pair} & {*forms.values()}]
    meanings = {form: bool(place) for pair in pairs for place, form in enumerate(pair)}
    return {cell: meanings[form] for cell, form in forms.items() if form in meanings}


def usual_truths(counts: Counts) -> dict[str, str]:
    """Where false and true are written in several ways, give each cell the commonest pair's word.

    A word or two such as maybe can stand beside them. Beside 2, though, 1 is a number.

    >>> usual_truths({"True": 5, "False": 5, "1": 9})
    {'True': 'True', 'False': 'False', '1': 'True'}
    >>> usual_truths({"yes": 1, "1": 5, "0": 5}), usual_truths({"yes": 5, "0": 5})
    ({'yes': '1', '1': '1', '0': '0'}, {})
    """
    truths = _truths_among(counts)
    if len(truths) < 3 or len(set(truths.values())) < 2:
        return {}
    others = counts.keys() - truths.keys()
    if len(others) > _MOST_OTHER_ANSWERS or any(map(is_number, others)):
        return {}
    pairs: dict[object, dict[bool, str]] = {}
    for cell in sorted(truths, key=lambda cell: -counts[cell]):
        form = shortest_form(cell) or cell.casefold()
        pair = next(pair for pair in (*TRUTHS, *INITIALS.values()) if form in pair)
        pairs.setdefault(pair, {}).setdefault(truths[cell], cell)
    whole = [words for words in pairs.values() if len(words) == 2]
    if len(pairs) < 2 or not whole:
        return {}
    usual = max(whole, key=lambda words: sum(map(counts.__getitem__, words.values())))
    return {cell: usual[truth] for cell, truth in truths.items()}


def respelled(cells: Texts, spellings: dict[str, str]) -> Texts:
    return cells.respelled([spellings.get(cell, cell) for cell in cells.distinct])

"""Judges a column that mixes numbers and words: is it numbers with faults, or categories?

Numbers with faults are refused, with the place of the first. Taken as categories, they would lose
their meaning unseen.
"""

import re

from novikoff.ingest.cell_text import DASHES

Counts = dict[str, int]
"""How many rows hold each distinct cell."""

# A number does not end in a mark, as the `1.` of `1. Low` does.
NUMBER_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]*+(?<![.,])\s?[^\W\d_]{1,6}|[A-Z]{3}\s[+-]?\d[\d.,]*+")
_NUMBER_WITH_MARK = re.compile(r"[\W_]{0,3}+([0-9][0-9.,]*+)[\W_]{0,3}+")  # 3.2*
_OPEN_END = re.compile(r"[<>≤≥+]|-$")
_SERIAL = re.compile(r"[A-Za-z].*[0-9]{3}")  # A/5 2117
_NO_VALUE = frozenset({"na", "nd", "nr", "nk"})
_MOST_RANKS = 13


def is_numeric(counts: Counts, words: Counts) -> bool:
    """`words` are those of the column's cells that are not numbers.

    >>> is_numeric({"1.5": 9, "2.5": 9, "oops": 1}, {"oops": 1})
    True
    >>> is_numeric({"1": 9, "2": 9, "3+": 4}, {"3+": 4})
    False
    """
    numbers = counts.keys() - words.keys()
    words = {word: count for word, count in words.items() if word != "." and word not in DASHES}
    if not numbers or not words:
        return bool(numbers)
    are_whole = all(map(str.isdigit, numbers))
    is_scale = len(counts) <= 10 and all(_ends_scale(*word, numbers) for word in words.items())
    if are_whole and (is_scale or _are_codes(numbers, words)):
        return False
    marked = sum(_NUMBER_WITH_MARK.fullmatch(word) is not None for word in words)
    if 2 * marked > len(words) and len(numbers) > 1:
        return True
    word_share = sum(words.values()) / sum(counts[cell] for cell in (*numbers, *words))
    are_serials = are_whole and len(words) > 1 and all(map(_SERIAL.match, words))
    have_units = all(map(NUMBER_WITH_UNIT.fullmatch, words))
    if (len(words) > 10 or are_serials) and word_share > 0.1 and not have_units:
        return False
    # One word among measurements stands for a gap, however often it occurs.
    is_gap_mark = len(words) == 1 and len(numbers) > 2 and not are_whole
    return is_gap_mark or word_share <= 0.5 or len(numbers) > max(len(words), 5)


def _ends_scale(word: str, count: int, numbers: set[str]) -> bool:
    """Such as `5more` or `5+` after 2, 3 and 4. Beside a 4, `4*` is only a marked number."""
    if count == 1 or not re.search(r"\d|more", word):
        return False
    marked = _NUMBER_WITH_MARK.fullmatch(word)
    return not marked or marked[1] not in numbers or _OPEN_END.search(word) is not None


def _are_codes(numbers: set[str], words: Counts) -> bool:
    """Whether whole numbers and words make up one set of short codes."""
    if not all(word.isalnum() and word.casefold() not in _NO_VALUE for word in words):
        return False
    words_repeat = sum(words.values()) > len(words)
    are_ranks = len(numbers) <= _MOST_RANKS and all(len(number) <= 2 for number in numbers)
    if any(len(word) > 2 for word in words):  # 9, 10, jack, queen, king, ace
        return are_ranks and words_repeat and len(words) > 3 and all(map(str.isalpha, words))
    if len(words) == 1:  # 0, a
        return words_repeat and len(numbers) == 1
    are_padded = any(len(number) > 1 and number[0] == "0" for number in numbers)  # 01, 02, 2A, 2B
    return (are_ranks or are_padded) and (words_repeat or len(words) > 2)

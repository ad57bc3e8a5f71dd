"""Tells numbers with stray words among them from codes that mix digits and letters."""

import re

from novikoff.ingest.columns.spelling import DASHES

MEASURE = re.compile(r"[+-]?\d[\d.,]*+\s?[^\W\d_]{1,6}|[A-Z]{3}\s[+-]?\d[\d.,]*+")
_MARKED = re.compile(r"[\W_]{0,3}+([0-9][0-9.,]*+)[\W_]{0,3}+")
_OPEN_END = re.compile(r"[<>≤≥+]|-$")
_SERIAL = re.compile(r"[A-Za-z].*[0-9]{3}")
_NO_VALUE = frozenset({"na", "nd", "nr", "nk"})
_MOST_RANKS = 13


def is_numeric(counts: dict[str, int], words: dict[str, int]) -> bool:
    """Whether the `words` among a column's cells, if it has any, are strays among numbers."""
    numbers = counts.keys() - words.keys()
    if not numbers:
        return False
    words = {word: count for word, count in words.items() if word != "." and word not in DASHES}
    if not words:
        return True
    rows = sum(counts[cell] for cell in (*numbers, *words))
    word_rows = sum(words.values())
    whole = all(map(str.isdigit, numbers))
    marked = {word: match[1] for word in words if (match := _MARKED.fullmatch(word))}
    # Counts with an open end: 2, 3, 4, 5more.
    open_ended = all(
        count > 1
        and re.search(r"\d|more", word)
        and (marked.get(word) not in numbers or _OPEN_END.search(word))
        for word, count in words.items()
    )
    if whole and ((open_ended and len(counts) <= 10) or _are_codes(numbers, words)):
        return False
    if 2 * len(marked) > len(words) and len(numbers) > 1:
        return True
    # Ticket numbers, some of them with letters.
    serials = whole and len(words) > 1 and all(map(_SERIAL.match, words))
    has_units = all(map(MEASURE.fullmatch, words))
    if (len(words) > 10 or serials) and 10 * word_rows > rows and not has_units:
        return False
    if len(words) == 1 and len(numbers) > 2 and not whole:
        return True
    return 2 * word_rows <= rows or len(numbers) > max(len(words), 5)


def _are_codes(numbers: set[str], words: dict[str, int]) -> bool:
    """Such as the ranks of cards, 0, a and b, or 01, 02 and 2A."""
    if not all(word.isalnum() and word.casefold() not in _NO_VALUE for word in words):
        return False
    repeat = sum(words.values()) > len(words)
    few = len(numbers) <= _MOST_RANKS and all(len(number) <= 2 for number in numbers)
    if any(len(word) > 2 for word in words):
        return few and repeat and len(words) > 3 and all(map(str.isalpha, words))
    padded = any(len(number) > 1 and number[0] == "0" for number in numbers)
    if len(words) == 1:
        return repeat and len(numbers) == 1
    return (few or padded) and (repeat or len(words) > 2)

"""Say in words which columns matter to a run, and which way."""

from collections.abc import Iterator
from itertools import accumulate

from novikoff.errors import joined, quoted
from novikoff.sdk.records import Json

_SHOWN_TERMS, _SHOWN_WORDS = 6, 3
# A term below this share of the most important one is not worth a line.
_LEAST_IMPORTANCE = 0.05
# A point with a smaller share of the rows is too rare to speak for its column.
_LEAST_SHARE = 0.01
# A curve's knots may lie close in its tails, so there this many rows will do.
_ENOUGH_ROWS = 50
# A curve that turns back by less than this share of its range is said to go one way.
_WOBBLE = 0.2


def term_lines(terms: list[Json]) -> Iterator[str]:
    """Describe the most important terms. If there is room, a column recurs for other labels."""
    firsts: dict[tuple[str, ...], Json] = {}
    repeats = []
    for term in terms:
        if term["importance"] < _LEAST_IMPORTANCE * terms[0]["importance"]:
            break
        if firsts.setdefault(tuple(term["columns"]), term) is not term:
            repeats.append(term)
    shown = sorted([*firsts.values(), *repeats][:_SHOWN_TERMS], key=lambda one: -one["importance"])
    for term in shown:
        yield f"{term['importance']:#.3g}  {' × '.join(term['columns'])}: {_in_words(term)}"
    if any(term["is_estimate"] for term in shown):
        yield "(estimates, since a kernel does not take the columns one by one)"


def _in_words(term: Json) -> str:
    """
    >>> points = [{"at": at, "contribution": -at, "n_rows": 5} for at in (1, 2, 3)]
    >>> _in_words({"kind": "curve", "positive_label": "yes", "points": points})
    'lower values speak for "yes"'
    """
    label, points = quoted(term["positive_label"]), term["points"]
    if not isinstance(term["positive_label"], str):
        label = f"label {label}"
    if term["kind"] == "text":
        return _of_words(points, label)
    fewest = _LEAST_SHARE * sum(point["n_rows"] for point in points)
    if term["kind"] == "curve":
        fewest = min(fewest, _ENOUGH_ROWS)
    usual = [point for point in points if point["n_rows"] >= fewest]
    if len(usual) < 2:
        usual = points
    high, low = (pick(usual, key=lambda point: point["contribution"]) for pick in (max, min))
    if term["kind"] in ("line", "curve") and None not in (high["at"], low["at"]):
        values = [point["contribution"] for point in usual if point["at"] is not None]
        if direction := _direction(values, term.get("slope")):
            return f"{direction} values speak for {label}"
    return f"{_place(high)} speaks most for {label}, and {_place(low)} most against"


def _direction(values: list[float], slope: float | None) -> str | None:
    if slope:
        return "higher" if slope > 0 else "lower"
    for direction, rising in (("higher", values), ("lower", values[::-1])):
        fall = max(top - value for top, value in zip(accumulate(rising, max), rising, strict=True))
        if fall < _WOBBLE * (max(values) - min(values)):
            return direction
    return None


def _of_words(points: list[Json], label: str) -> str:
    def words(sign: int) -> list[str]:
        return [quoted(one["at"]) for one in points if sign * one["contribution"] > 0][
            :_SHOWN_WORDS
        ]

    sides = ((words(1), "for"), (words(-1), "against"))
    return "; ".join(f"{joined(found)} {side} {label}" for found, side in sides if found)


def _place(point: Json) -> str:
    if "part" in point:
        return f"hour {point['at']}" if point["part"] == "hour" else str(point["at"])
    cells = point["at"] if isinstance(point["at"], list) else [point["at"]]
    return " with ".join(map(_cell, cells))


def _cell(cell: float | str | None) -> str:
    if cell is None:
        return "a missing value"
    if isinstance(cell, str):
        return quoted(cell)
    return f"{cell:,.0f}" if 10_000 <= abs(cell) < 1e15 else f"{cell:.4g}"

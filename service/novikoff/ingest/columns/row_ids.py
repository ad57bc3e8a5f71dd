"""Finds the column that names the rows to predict."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from novikoff.ingest.columns.ids import is_id_name
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Texts
from novikoff.limits import Limits

# A table with thousands of unused columns is not searched to its end.
_MOST_TRIED = 100
_is_id_name = lru_cache(maxsize=1024)(is_id_name)


class Ids(NamedTuple):
    name: str
    values: Texts
    """A missing id is the empty text."""


def id_name(detected: Mapping[str, Any]) -> str:
    """Name the ids of a stored dataset. A column that had no name goes by its position there."""
    name: str = detected.get("id_column", "")
    return name if name and not name.isdecimal() else "id"


def find_id_column(
    names: list[str] | None, width: int, trained: Columns, asked: str | None
) -> int | None:
    """Take the one that is `asked` for, or else the training file's, or one that is named like it.

    If `asked` is empty, the rows have no ids.
    """
    if asked is None and not names:
        return _place_in_training(width, trained)
    wanted = trained.detected.get("id_column") if asked is None else asked
    folded = [name.casefold() for name in names or ()]
    if wanted and (name := wanted.strip().casefold()) in folded:
        return folded.index(name)
    if asked is not None or not names:
        return next((at for at in range(width) if str(at) == asked), None)
    features = {name.casefold() for name in trained.required_names or ()}
    unused = [at for at, name in enumerate(folded) if name not in features][:_MOST_TRIED]
    short = (at for at in unused if len(names[at]) <= Limits.name_characters)
    found = [at for at in short if _is_id_name(names[at])]
    # A column with no name is a data frame's index, and counts only if there is no other.
    return min(found, key=lambda at: not folded[at], default=None)


def _place_in_training(width: int, trained: Columns) -> int | None:
    """Rows without names have ids if they are laid out as the training file, but for its label."""
    detected = trained.detected
    if width == trained.count or "id_column" not in detected:
        return None
    places = dict(zip(detected.get("drop", ()), detected.get("drop_indices", ()), strict=False))
    place: int | None = places.get(detected["id_column"])
    absent = detected.get("n_columns", 0) - width
    if place is not None and absent == 1 and len(trained.feature_places(width)) == 1:
        return place - int(place > detected["label_index"])
    return place if absent == 0 else None

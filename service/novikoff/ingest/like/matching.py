"""Find the columns of an earlier file in a new one."""

from collections import defaultdict

from novikoff.errors import InvalidError, counted, listed
from novikoff.ingest.cell_text import distinct_names
from novikoff.ingest.grid import Grid
from novikoff.ingest.label.copies import has_label_name
from novikoff.ingest.like.template import Template

Places = list[int | None]


def find_slots(grid: Grid, template: Template, label: int | None, dropped: set[int]) -> Places:
    """Give the file's column for each slot: by name if both have names, or else by position.

    `label` is the column that the caller or the format says is the label.
    """
    slots = template.slots
    places = places_by_name([slot.name for slot in slots], distinct_names(grid.names or []))
    features = (
        place for slot, place in zip(slots, places, strict=True) if slot.feature is not None
    )
    if grid.names is None or (template.features.names is None and None in features):
        return _by_position(grid, template, label, dropped)
    at = next(at for at, slot in enumerate(slots) if slot.is_label)
    if places[at] is None and not template.detected.get("label_column"):
        # Rows in JSON had a copy of their labels. In a file, that column is the label itself.
        for copy, slot in enumerate(slots):
            if label is None and not slot.is_stored and has_label_name(slot.name):
                places[copy] = None
    if places[at] is None:
        spare = set(range(len(grid.columns))) - set(places) - dropped
        if label is None and len(spare) == 1 and not template.detected.get("label_column"):
            (label,) = spare
        places[at] = label if label in spare else None
    return places


def places_by_name(wanted: list[str], names: list[str]) -> Places:
    """A name also matches in another case, if that can mean only one column.

    >>> places_by_name(["b", "A", "c", "C"], ["a", "C", "b"])
    [2, 0, None, 1]
    """
    exact, taken = {name: at for at, name in enumerate(names)}, set(wanted)
    others = defaultdict(list)
    for name in exact.keys() - taken:
        others[name.strip().casefold()].append(exact[name])
    places: Places = []
    for name in wanted:
        alike = [] if name in exact else others.pop(name.strip().casefold(), [])
        places.append(alike[0] if len(alike) == 1 else exact.get(name))
    return places


def lacking_columns_fault(lacking: list[str], names: list[str], advice: str) -> InvalidError:
    return InvalidError(
        f"The file lacks {listed(lacking)}, which the dataset in `like` has. Its columns are "
        f"{listed(names, 20)}. {advice}",
        column=lacking[0],
    )


def _by_position(grid: Grid, template: Template, label: int | None, dropped: set[int]) -> Places:
    """The file may lack all of the columns that were left out, and have others in `drop`."""
    slots = template.slots
    every = [at for at, slot in enumerate(slots) if label is None or not slot.is_label]
    columns = [column for column in range(len(grid.columns)) if column != label]
    for present in (columns, [column for column in columns if column not in dropped]):
        for wanted in (every, [at for at in every if slots[at].is_stored]):
            if len(wanted) == len(present):
                found = dict(zip(wanted, present, strict=True))
                return [
                    found.get(at, label if one.is_label else None) for at, one in enumerate(slots)
                ]
    raise other_width_fault(len(grid.columns), len(slots))


def other_width_fault(width: int, expected: int) -> InvalidError:
    return InvalidError(
        f"The file has {counted(width, 'column')}, but that of the dataset in `like` had "
        f"{expected:,}. Unless both have names, columns are matched by position. Send the same "
        "ones, and name any others in `drop`.",
        field="like",
    )

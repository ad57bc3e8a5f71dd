"""Adds up how often the parts of a file have each category, label and day.

A sample has only some of the file's values, and those in other shares. Where that may have misled
it, it is judged again by these counts.
"""

from collections import Counter, defaultdict
from itertools import islice

from novikoff.errors import joined, quoted
from novikoff.ingest.cell_text import is_number
from novikoff.ingest.columns.ids import may_name_ids
from novikoff.ingest.columns.mixed_cells import Counts
from novikoff.ingest.columns.roles import MOST_CATEGORIES
from novikoff.ingest.columns.spellings import case_matters, slips_of_words, usual_truths
from novikoff.ingest.date_text import order_shown
from novikoff.ingest.label.spellings import alike_spellings, may_differ
from novikoff.ingest.sample import MOST_COUNTED
from novikoff.sdk.failures import RefusedError
from novikoff.sdk.records import Json


class FileCounts:
    """Columns go by their positions. Parts that are like another dataset count only days."""

    def __init__(self, sample: Json) -> None:
        self._sample = sample
        self._counts = defaultdict[int, Counter[str]](Counter)
        self._styles = defaultdict[int, set[str]](set)
        self._merges: set[tuple[str, str, str]] = set()

    def add(self, part: Json) -> None:
        for column, counts in part["detected"].get("counts", {}).items():
            self._counts[int(column)].update(counts)
        for column, style in _date_styles(part).items():
            self._styles[column].add(style)
        if "like" not in self._sample["detected"]:
            self._merges |= _merges(part)

    def in_doubt(self) -> dict[int, Counts]:
        """Give those of the columns that the whole file might have read in another way."""
        found: dict[int, Counts] = {}
        for column, styles in self._styles.items():
            shown = set(map(order_shown, days := self._counts[column])) - {None}
            if days and (styles != shown or len(styles) > 1):
                found[column] = days
        detected, merged = self._sample["detected"], {name for name, *_ in self._merges}
        others = {detected["label_index"], *detected["drop_indices"]}
        features = (column for column in range(detected["n_columns"]) if column not in others)
        for at, column in enumerate(features):
            name = self._sample["feature_names"][at] if self._sample["feature_names"] else f"x{at}"
            counts = dict(islice(self._counts[column].items(), MOST_COUNTED))
            if counts and (name in merged or _is_in_doubt(name, counts)):
                found[column] = counts
        return found

    def were_read_as(self, sample: Json) -> bool:
        """Say whether the parts are as they would be like this other sample."""
        before, now = self._sample["detected"], sample["detected"]
        return (
            all(before.get(one) == now.get(one) for one in ("drop", "categorical", "group_column"))
            and self._styles == {column: {one} for column, one in _date_styles(sample).items()}
            and ("like" in now or self._merges == _merges(sample))
        )

    def check_labels(self, labels: set[object], must_merge: bool) -> None:
        """Refuse spellings of these that one upload would not have merged, or kept, as they are."""
        counts = self._counts[self._sample["detected"]["label_index"]]
        for spellings in (one for one in alike_spellings(counts) if len(one) > 1):
            kept = [one for one in spellings if one in labels]
            if must_merge or not may_differ(spellings, counts):
                is_right, advice = len(kept) <= 1, "Write them one way"
            else:
                is_right = kept == spellings and case_matters(spellings)
                advice = "Give merge_labels=true"
            if not is_right:
                rows = joined([f"{counts[one]:,}" for one in spellings])
                raise RefusedError(
                    f"The labels {joined(list(map(quoted, spellings)))} differ only in how they "
                    f"are written, and have {rows} rows. {advice} if they are one label, or give "
                    "merge_labels=false to keep them apart."
                )


def _is_in_doubt(name: str, counts: Counts) -> bool:
    is_mixed = len(set(map(is_number, counts))) > 1
    has_twins = len(set(map(str.casefold, counts))) < len(counts)
    may_merge = has_twins or bool(slips_of_words(counts) or usual_truths(counts))
    return len(counts) > MOST_CATEGORIES or is_mixed or may_merge or may_name_ids(name)


def _date_styles(piece: Json) -> dict[int, str]:
    return {int(at): style for at, style in piece["detected"]["date_styles"].items()}


def _merges(piece: Json) -> set[tuple[str, str, str]]:
    return {
        (name, written, read)
        for name, merged in piece["detected"].get("respelled_categories", {}).items()
        for written, read in merged.items()
        if not (is_number(written) and is_number(read))
    }

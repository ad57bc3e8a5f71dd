"""A run's terms, as they are stored and shown."""

from enum import StrEnum
from typing import Annotated, NotRequired, TypeAlias, TypedDict

from novikoff.jobs.tables import Status
from novikoff.learning.params import Label
from novikoff.web.fields import Text
from novikoff.web.schemas import Strict

MOST_TERMS, MOST_POINTS = 100, 50
OTHER = "(other)"

Cell: TypeAlias = float | str | None
_CELL = {"type": ["number", "string", "null"]}
_AT = {"type": ["number", "string", "null", "array"], "items": _CELL}


class TermsQuery(Strict):
    classifier = Text("Give only the terms of the classifier with this positive label.")


class TermKind(StrEnum):
    LINE = "line"
    CURVE = "curve"
    CATEGORIES = "categories"
    PAIR = "pair"
    DATE = "date"
    TEXT = "text"


class TermPoint(TypedDict):
    at: Annotated[
        Cell | list[Cell],
        "A number in the file's own units, a category, a word, or a month, weekday or hour. Null "
        "is a missing cell. A pair has one for each of its columns.",
        _AT,
    ]
    contribution: Annotated[float, "For a word, the mean in the rows that have it."]
    n_rows: Annotated[int, "The measured rows that have this value, or lie nearest to it."]
    part: NotRequired[Annotated[str, "Of a date: `month`, `weekday` or `hour`."]]
    n_categories: NotRequired[Annotated[int, f"How many a point at `{OTHER}` stands for."]]


class TermView(TypedDict):
    columns: list[str]
    kind: Annotated[
        TermKind,
        "A `curve` is straight between its points, and flat beyond them. A `pair` is a grid "
        "that adds to what its columns do alone. A `date` adds the sum of its parts. "
        "`categories` and `text` list the 50 values or words that count most.",
    ]
    classifier: Annotated[str, "The text of its positive label."]
    positive_label: Annotated[Label, "A contribution above 0 speaks for it."]
    importance: Annotated[float, "Its mean absolute contribution, about the mean."]
    is_estimate: Annotated[bool, "True where a kernel has a share in it."]
    slope: NotRequired[Annotated[float, "Of a line: what one unit of the column adds."]]
    points: Annotated[
        list[TermPoint],
        "Its shape, in which 0 is what it adds to the average training row. A word is counted "
        "from a text without it. With a kernel, a point is the mean effect of the rows near "
        "it.",
    ]


class ClassifierTerms(TypedDict):
    classifier: str
    positive_label: Label
    mean_score: Annotated[float, "That of the measured rows. Contributions are counted from it."]
    n_terms: Annotated[int, "All that have any effect on those rows, listed or not."]


class TermList(TypedDict):
    run_id: str
    terms: Annotated[
        list[TermView], f"The most important first, and at most {MOST_TERMS} for a classifier."
    ]
    classifiers: list[ClassifierTerms]
    n_rows: Annotated[int, "The training rows on which the figures were measured."]
    is_sample: Annotated[bool, "True if those are a random sample of the training rows."]


class TermsProgress(TypedDict):
    run_id: str
    status: Status

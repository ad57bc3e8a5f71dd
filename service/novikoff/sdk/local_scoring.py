"""A scoring with no server: the same parts, the same scorer and the same files."""

import sys
from collections.abc import Generator
from contextlib import closing
from dataclasses import fields
from typing import Any

from novikoff.errors import listed
from novikoff.ingest.options import DECIMALS, FORMATS, INDEX_BASES, ReadOptions
from novikoff.limits import Limits
from novikoff.predicting.answer_columns import Wanted
from novikoff.predicting.drift import find_drift
from novikoff.predicting.file_parts import read_parts
from novikoff.predicting.model import Model
from novikoff.predicting.scored_rows import Scorer
from novikoff.predicting.tally import ScoredTally
from novikoff.predicting.writing import as_csv, as_parquet
from novikoff.sdk.failures import RefusedError, refusing
from novikoff.sdk.files import Sendable
from novikoff.sdk.progress import progress_bar
from novikoff.sdk.records import Json

# Limits protect a server from its callers. Here the caller's own memory is the limit.
NO_LIMITS = Limits(
    body_bytes=sys.maxsize,
    cells=sys.maxsize,
    cell_characters=sys.maxsize,
    name_characters=sys.maxsize,
    line_bytes=sys.maxsize,
    predicted_characters=sys.maxsize,
    expansion=sys.maxsize,
)
_CHOICES: dict[str, tuple[object, ...]] = {
    "format": FORMATS,
    "decimal": DECIMALS,
    "index_base": INDEX_BASES,
    "missing": ("mean", "reject"),
}


def read_options(given: Json) -> ReadOptions:
    """Take them as the API's query does."""
    for name, choices in _CHOICES.items():
        if given.get(name) not in (None, *choices):
            raise RefusedError(f"{name}: it must be one of {listed(choices)}.")
    if (spellings := given.get("missing_values")) is not None:
        spellings = spellings if isinstance(spellings, str) else ",".join(map(str, spellings))
        given = given | {"missing_values": spellings.split(",")}
    return ReadOptions(**given)


class LocalScoring:
    def __init__(self, model: Model, source: Sendable, shows_progress: bool) -> None:
        self._model, self._source, self._shows_progress = model, source, shows_progress
        options = {name: value for name, value in source.options.items() if value is not None}
        asked = {one.name: options.pop(one.name) for one in fields(Wanted) if one.name in options}
        self._wanted, self._options = _checked(Wanted(**asked)), read_options(options)
        self._tally = ScoredTally()

    def _tables(self) -> Generator[Any, None, None]:
        model, (file, name, _) = self._model, self._source
        with refusing(), progress_bar("Scoring", self._shows_progress) as show:
            scorer = Scorer(model, self._wanted)
            parts = read_parts(
                file, name, self._options, model.columns, NO_LIMITS, scorer.most_rows
            )
            with closing(scorer.score_all(parts)) as each:
                for scored in each:
                    self._tally.add(ScoredTally.of(scored))
                    show(scored.part.progress)
                    yield scored.table

    def pieces(self, form: str) -> Generator[bytes, None, None]:
        """Give the rows as a file, in `csv` or `parquet`."""
        with closing(self._tables()) as tables:
            yield from as_csv(tables) if form == "csv" else as_parquet(tables)

    def outcome(self) -> Json:
        """Give the fields of a scoring that say what came of it."""
        model, tally = self._model, self._tally
        return {
            "run_id": model.run_id,
            **{name: getattr(tally, name) for name in ("n_rows", "n_failed", "n_warned")},
            "warnings": tally.warnings,
            "drift": None if tally.counts is None else find_drift(model, tally.counts),
        }


def _checked(wanted: Wanted) -> Wanted:
    if wanted.reasons:
        raise RefusedError(
            "reasons: they are measured against the training rows, which an export does not hold. "
            "Score with the run's id or a model's name, on its server."
        )
    if wanted.top is not None and wanted.top < 1:
        raise RefusedError("top: it must be at least 1.")
    if wanted.min_probability is not None and not 0 <= wanted.min_probability <= 1:
        raise RefusedError("min_probability: it must be from 0 to 1.")
    return wanted

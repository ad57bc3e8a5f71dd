"""What a scoring's job and its tasks both do: read parts from some place on, and score them."""

from collections.abc import Generator, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.parts.memo import Memo
from novikoff.ingest.parts.rows import FilePosition, Part
from novikoff.learning.flat import Flat
from novikoff.predicting.answer_columns import Wanted
from novikoff.predicting.file_parts import read_parts
from novikoff.predicting.scored_rows import Scorer
from novikoff.predicting.tally import ScoredTally
from novikoff.scorings.dataset_parts import dataset_parts
from novikoff.scorings.reasons import Reasons
from novikoff.scorings.results import pack_table
from novikoff.scorings.storing import open_file
from novikoff.scorings.tables import Scoring
from novikoff.serving import Models
from novikoff.terms import breakdown_of


class ScoredPart(NamedTuple):
    end: FilePosition
    progress: float
    tally: ScoredTally
    block: bytes | int
    """Its rows as they are stored, or the key under which a task has set them aside."""

    def to_dict(self) -> Flat:
        return self._asdict() | {"tally": vars(self.tally)}

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        end, tally = FilePosition(*flat["end"]), ScoredTally(**flat["tally"])
        return cls(end, flat["progress"], tally, flat["block"])


class _Memos:
    """Those of the files that this process has opened last."""

    def __init__(self, context: Context) -> None:
        self.of = lru_cache(2 * context.settings.worker_slots)(lambda scoring_id: Memo())


class ScoringParts:
    def __init__(self, context: Context, scoring: Scoring) -> None:
        self._context, self._scoring = context, scoring
        self.model = context.instance(Models).get(scoring.run_id)
        self.wanted = Wanted(**scoring.wanted)
        self.has_kernel = self.model.predictors[0].weights is None
        self.memo = context.instance(_Memos).of(scoring.id)

    def read(self, start: FilePosition) -> Iterator[Part]:
        context, scoring, most_rows = self._context, self._scoring, self._scorer.most_rows
        if scoring.dataset_id is not None:
            dataset = context.database.load(Dataset, scoring.dataset_id)
            return dataset_parts(context, dataset, self.model, most_rows, start)
        options = dict(scoring.options)
        file, name = open_file(context, scoring), options.pop("file_name")
        how, columns = ReadOptions(**options), self.model.columns
        return read_parts(file, name, how, columns, context.limits, most_rows, start, self.memo)

    def read_between(self, start: FilePosition, stop: FilePosition) -> Iterator[Part]:
        """Both are where an earlier reading has ended a part."""
        for part in self.read(start):
            # A text is always cut alike. Parquet's batches depend on where the reading began.
            if part.end.offset > stop.offset:
                part = _first_rows(part, stop.offset - start.offset)._replace(end=stop)
            yield part
            if (start := part.end) == stop:
                return

    def score(self, parts: Iterable[Part]) -> Generator[ScoredPart, None, None]:
        for scored in self._scorer.score_all(parts):
            part, tally = scored.part, ScoredTally.of(scored)
            yield ScoredPart(part.end, part.progress, tally, pack_table(scored.table))

    @cached_property
    def _scorer(self) -> Scorer:
        model = self.model
        if not self.wanted.reasons:
            return Scorer(model, self.wanted)
        breakdown = breakdown_of(self._context, model.run_id, model.encoding, self.has_kernel)
        return Scorer(model, self.wanted, Reasons(model, breakdown))


def _first_rows(part: Part, count: int) -> Part:
    return part._replace(read=lambda: part.read().between(0, count))

"""Read a classifier's steps and epochs back from its log. A read never holds a whole trace."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.errors import InvalidError, NotFoundError
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.chunk import Chunk
from novikoff.learning.perceptron import Rule
from novikoff.learning.replay import Replayed, replay
from novikoff.learning.scores import weight_norms
from novikoff.operations.examples import Examples
from novikoff.storage import states
from novikoff.storage.chunks import Chunks
from novikoff.storage.models import Classifier, Run

View = dict[str, Any]

# Past this many features, weights are only given page by page.
LISTED_WEIGHTS = 10_000


@dataclass(frozen=True)
class Scanned:
    """Marks that a selection has been searched up to, but not including, `next`."""

    next: int
    work: int


@dataclass(frozen=True)
class Trace:
    """The trace as it stood when `classifier` was read."""

    examples: Examples
    run: Run
    classifier: Classifier

    @cached_property
    def chunks(self) -> Chunks:
        database = self.examples.context.database
        return Chunks(database, self.run.id, self.classifier.classifier_index)

    def vector_at(self, step: int) -> Floats:
        if step > self.classifier.updates:
            raise InvalidError(
                f"step: the trace has steps 0 to {self.classifier.updates}, but no step {step}."
            )
        if not self.classifier.updates:
            return self._unmoved_vector()
        chunk = self.chunks.with_step(step)
        return np.asarray(next(self._replay(chunk, np.array([step]))).vectors[0])

    def steps_of_epoch(self, epoch: int) -> tuple[int, int | None]:
        """Give the first step that can be in an epoch, and its last if it has closed."""
        closed = self.classifier.closed_epochs
        if epoch > closed + 1:
            return self.classifier.updates + 1, None
        first = self.chunks.closing_step(epoch - 1) + 1
        return first, self.chunks.closing_step(epoch) if epoch <= closed else None

    def steps(
        self, first: int, last: int, every: int, row: int | None = None
    ) -> Iterator[View | Scanned]:
        """Yield steps first, first + every, … up to `last`, and a mark after each chunk."""
        last = min(last, self.classifier.updates)
        if first == 0 <= last:
            if row is None:
                yield self._step(0, 0, None, None, None, self.vector_at(0).tolist())
            first = every
        while first <= last:
            chunk = self.chunks.with_step(first)
            steps = np.arange(first, min(last, chunk.last_step) + 1, every)
            first = int(steps[-1]) + every
            if row is not None:
                steps = steps[chunk.rows_of(steps) == row]
            for piece in self._replay(chunk, steps):
                yield from self._steps(chunk, piece)
            yield Scanned(first, self._work(chunk, replayed=bool(len(steps))))

    def epochs(self, first: int, last: int, every: int) -> Iterator[View]:
        return (item for item in self.scan_epochs(first, last, every) if isinstance(item, dict))

    def scan_epochs(self, first: int, last: int, every: int) -> Iterator[View | Scanned]:
        classifier = self.classifier
        last_closed = min(last, classifier.closed_epochs)
        while first <= last_closed:
            chunk = self.chunks.closing(first)
            epochs = np.arange(first, min(last_closed, chunk.closed_epochs) + 1, every)
            first = int(epochs[-1]) + every
            places = epochs - chunk.epochs_before - 1
            pieces = self._replay(chunk, chunk.closing_steps[places])
            norms = (norm for piece in pieces for norm in weight_norms(piece.vectors).tolist())
            counts = chunk.epoch_updates[places].tolist()
            for epoch, updates, norm in zip(epochs.tolist(), counts, norms, strict=True):
                yield {"epoch": epoch, "updates": updates, "weight_norm": norm}
            yield Scanned(first, self._work(chunk, replayed=True))
        if first == self.total_epochs <= last:  # The epoch in which training was cut short.
            updates = classifier.updates - self.chunks.closing_step(classifier.closed_epochs)
            norm = weight_norms(self.vector_at(classifier.updates)[None])[0]
            yield {"epoch": first, "updates": updates, "weight_norm": float(norm)}

    @property
    def total_epochs(self) -> int:
        """An open epoch counts only once it can no longer change."""
        classifier = self.classifier
        return classifier.epochs if classifier.stop_reason else classifier.closed_epochs

    def table_rows(self) -> Iterator[View]:
        """Give every step as a row of `trace_steps`."""
        for step in self.steps(1, self.classifier.updates, 1):
            if isinstance(step, dict):
                yield {
                    "run_id": self.run.id,
                    "classifier_index": self.classifier.classifier_index,
                    "classifier": self.classifier.classifier,
                    "row_index": step["row"],
                    **{name: step[name] for name in ("step", "epoch", "score", "weights", "bias")},
                }

    def _replay(self, chunk: Chunk, steps: Integers) -> Iterator[Replayed]:
        rule = Rule(self.run.params["learning_rate"], self.run.params["fit_bias"])
        source = self.examples.source(self.classifier.label_code)
        return replay(chunk, steps, rule, source)

    def _steps(self, chunk: Chunk, piece: Replayed) -> Iterator[View]:
        rows, epochs = chunk.rows_of(piece.steps), chunk.epochs_of(piece.steps)
        block, places = self.examples.gather(rows)
        codes = block.label_codes[places].tolist()
        columns = (
            piece.steps.tolist(),
            epochs.tolist(),
            rows.tolist(),
            codes,
            piece.scores.tolist(),
        )
        for (step, epoch, row, code, score), vector in zip(
            zip(*columns, strict=True), piece.vectors, strict=True
        ):
            label = self.examples.dataset.labels[code]["label"]
            yield self._step(step, epoch, row, label, score, vector.tolist())

    def _step(
        self,
        step: int,
        epoch: int,
        row: int | None,
        label: Any,
        score: float | None,
        vector: list[float],
    ) -> View:
        bias = vector.pop()
        return {
            "step": step,
            "epoch": epoch,
            "row": row,
            "label": label,
            "score": score,
            "weights": vector if len(vector) <= LISTED_WEIGHTS else None,
            "bias": bias,
        }

    def _work(self, chunk: Chunk, replayed: bool) -> int:
        """Estimate the cost of a chunk, in multiplications."""
        return 500_000 + replayed * len(chunk.rows) * len(chunk.start)

    def _unmoved_vector(self) -> Floats:
        """Find the start of a classifier that had made no step when it was read."""
        classifier = self.classifier
        with self.examples.context.database.read() as session:
            found = session.execute(
                sa.select(Classifier.updates, Classifier.checkpoint).filter_by(
                    run_id=classifier.run_id, classifier_index=classifier.classifier_index
                )
            ).first()
        if found is None:
            raise NotFoundError(f"Run {self.run.id} has been deleted.")
        if found.updates:
            return self.chunks.with_step(0).start
        return states.unpack_checkpoint(found.checkpoint).vector

"""Read a classifier's steps and epochs back from its log. A read never holds a whole trace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from novikoff import runs
from novikoff.context import Context
from novikoff.datasets import row_ids
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Integers, Rows, RowSource
from novikoff.learning.duality import Duality
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.orders import NO_ROW
from novikoff.learning.loss import loss_of
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules.rule import Pace
from novikoff.learning.trace.replay import Replayed, replay, step_rows
from novikoff.learning.trace.theorem import theorem_at
from novikoff.runs import Classifier, EncodedRows, Run
from novikoff.traces.chunks import Chunks
from novikoff.traces.schemas import StepView

LOSSES = ("loss", "distance_loss", "training_errors")
# In multiplications, the unit of a read's work.
_FETCH_WORK = 500_000
_CALL_WORK = 30_000


@dataclass(frozen=True)
class Scanned:
    """Marks that a selection has been searched up to, but not including, `next`."""

    next: int
    work: int


@dataclass(frozen=True)
class Details:
    """What to give of each step, beyond the usual."""

    loss: bool = False
    theorem: bool = False
    certificate: Certificate | None = None
    """None where the theorem does not cover the run."""
    features: Integers | None = None
    """Give only these weights."""


USUAL = Details()


Record = Mapping[str, Any]
"""A step or an epoch, by the names of its fields in the API."""


def open_trace(context: Context, run_id: str, wanted: str | None) -> tuple[Run, "Trace | None"]:
    """Give no trace until a worker has taken the run up."""
    run, dataset = runs.load_run_and_dataset(context, run_id)
    classifier = runs.pick_classifier(run, wanted)
    if not classifier.has_begun:
        return run, None
    return run, Trace(EncodedRows.of_run(context, run, dataset), run, classifier)


@dataclass(frozen=True)
class Trace:
    """The trace as it stood when `classifier` was read."""

    rows: EncodedRows
    run: Run
    classifier: Classifier

    @cached_property
    def chunks(self) -> Chunks:
        database = self.rows.context.database
        return Chunks(database, self.run.id, self.classifier.classifier_index)

    @cached_property
    def source(self) -> RowSource:
        return self.rows.source(self.classifier.label_code)

    @property
    def total_epochs(self) -> int:
        """An open epoch counts only once it can no longer change."""
        classifier = self.classifier
        return classifier.epochs if classifier.stop_reason else classifier.closed_epochs

    def predictor_at(self, step: int) -> Predictor:
        if step > self.classifier.updates:
            raise InvalidError(
                f"step: the trace has steps 0 to {self.classifier.updates}, but no step {step}."
            )
        piece = next(replay(self._chunk_with(step), np.array([step]), self.run.params, self.source))
        return piece.snapshots.predictor(0)

    def steps_of_epoch(self, epoch: int) -> tuple[int, int | None]:
        """Give the first step that can be in an epoch, and its last if it has closed."""
        closed = self.classifier.closed_epochs
        if epoch > closed + 1:
            return self.classifier.updates + 1, None
        first = self.chunks.closing_step(epoch - 1) + 1
        return first, self.chunks.closing_step(epoch) if epoch <= closed else None

    def steps(
        self, first: int, last: int, every: int, row: int | None = None, details: Details = USUAL
    ) -> Iterator[Record | Scanned]:
        """Yield steps first, first + every, … up to `last`, with marks of progress between."""
        last = min(last, self.classifier.updates)
        while first <= last:
            chunk = self._chunk_with(first)
            steps = np.arange(first, min(last, chunk.last_step) + 1, every)
            first = int(steps[-1]) + every
            if row is not None:
                named = np.append(NO_ROW, step_rows(chunk, self.run.params))
                places = self.rows.selection.places([row])
                steps = steps[np.isin(named[steps - chunk.steps_before], places)]
            for piece in replay(
                chunk, steps, self.run.params, self.source, self._replayed(details)
            ):
                for index, found in enumerate(self._records(piece, details)):
                    step: Record = {**found, **self._objective(chunk, found["step"])}
                    if details.loss:
                        yield {**step, **self._losses(piece.snapshots.predictor(index), LOSSES)}
                        yield Scanned(step["step"] + every, self._loss_work(piece))
                    else:
                        yield step
            yield Scanned(first, self._replay_work(chunk) if len(steps) else _FETCH_WORK)

    def epochs(self, first: int, last: int, every: int, loss: bool) -> Iterator[Record | Scanned]:
        classifier = self.classifier
        last_closed = min(last, classifier.closed_epochs)
        while first <= last_closed:
            chunk = self.chunks.closing(first)
            epochs = np.arange(first, min(last_closed, chunk.closed_epochs) + 1, every)
            first = int(epochs[-1]) + every
            places = epochs - chunk.epochs_before - 1
            accuracies = (
                chunk.accuracies[places].tolist() if len(chunk.accuracies) else repeat(None)
            )
            counted = zip(
                epochs.tolist(), chunk.epoch_updates[places].tolist(), accuracies, strict=False
            )
            for piece in replay(chunk, chunk.closing_steps[places], self.run.params, self.source):
                for index, norm in enumerate(piece.snapshots.weight_norms().tolist()):
                    epoch, updates, accuracy = next(counted)
                    scored = piece.snapshots.predictor(index) if loss else None
                    record = self._epoch(epoch, updates, norm, scored, accuracy)
                    yield {**record, **self._objective(chunk, epoch)}
                    if loss:
                        yield Scanned(epoch + every, self._loss_work(piece))
            yield Scanned(first, self._replay_work(chunk))
        if first == self.total_epochs <= last:  # The epoch in which training was cut short.
            updates = classifier.updates - self.chunks.closing_step(classifier.closed_epochs)
            predictor = self.predictor_at(classifier.updates)
            yield self._epoch(first, updates, predictor.weight_norm, predictor if loss else None)

    def table_rows(self, first: int, last: int, every: int = 1) -> Iterator[Record]:
        """Give steps as rows of `trace_steps`."""
        for step in self.steps(first, last, every):
            if not isinstance(step, Scanned):
                yield {
                    "run_id": self.run.id,
                    "classifier_index": self.classifier.classifier_index,
                    "classifier": self.classifier.classifier,
                    "row_index": step["row"],
                    "workspace": self.run.workspace,
                    **{name: step[name] for name in ("step", "epoch", "score", "weights", "bias")},
                }

    @property
    def held_out_figures(self) -> tuple[str, ...]:
        validation = self.run.params.validation
        return ("validation_accuracy",) if validation and validation.holds_rows_out else ()

    @property
    def objective_figures(self) -> tuple[str, ...]:
        return tuple(Duality.__annotations__) if self.run.rule.is_solved else ()

    def _objective(self, chunk: Chunk, step: int) -> Record:
        if step == 0 or not self.objective_figures:
            return dict.fromkeys(self.objective_figures)
        found = chunk.objectives[step - chunk.steps_before - 1].tolist()
        return dict(zip(self.objective_figures, found, strict=True))

    @property
    def epoch_losses(self) -> tuple[str, ...]:
        objective = self.run.rule.objective
        return (*LOSSES, objective.name) if objective else LOSSES

    def shown_features(self, details: Details) -> Integers | None:
        """Say whose weights a step shows, or None if it shows none."""
        width = self.rows.encoding.width
        if not self.run.params.rule_kernel.is_linear:
            return None
        if details.features is not None:
            return details.features
        return np.arange(width) if width <= runs.LISTED_WEIGHTS else None

    def _replayed(self, details: Details) -> Integers | None:
        """Say which weights a replay must copy. None is all."""
        if details.loss or details.certificate:
            return None
        shown = self.shown_features(details)
        return np.zeros(0, np.int64) if shown is None else shown

    def _records(self, piece: Replayed, details: Details) -> Iterator[StepView]:
        found, shown = piece.snapshots, self.shown_features(details)
        weights = None if shown is None else found.weights()
        if weights is not None and found.columns is None:
            weights = weights[:, shown]
        alphas, theorems = found.alphas(), None
        if details.certificate:
            theorems = theorem_at(
                piece.steps, found, self.run.params, details.certificate, self.source
            )
        visited = np.maximum(piece.rows, 0)
        block, places = self.rows.gather(visited)
        numbers = self.rows.selection.numbers(visited.tolist())
        dataset = self.rows.dataset
        ids = row_ids(self.rows.context, dataset, numbers) if dataset.has_ids else None
        columns = (piece.steps, piece.epochs, piece.rows, block.label_codes[places], piece.scores)
        lists = (column.tolist() for column in (*columns, found.biases))
        for index, (step, epoch, row, code, score, bias) in enumerate(zip(*lists, strict=True)):
            named = row != NO_ROW
            record: StepView = {
                "step": step,
                "epoch": epoch,
                "row": numbers[index] if named else None,
                "label": self.run.labels[code] if named else None,
                "score": score if named else None,
                "weights": None if weights is None else weights[index].tolist(),
                "bias": bias,
            }
            if ids is not None:
                record["id"] = ids[index] if named else None
            if alphas is not None:
                record["alphas"] = runs.alphas_view(alphas[index], self.rows.selection)
            if details.theorem:
                record["theorem"] = theorems[index]._asdict() if theorems else None
            yield record

    def _epoch(
        self,
        epoch: int,
        updates: int,
        norm: float,
        scored: Predictor | None,
        accuracy: float | None = None,
    ) -> Record:
        record: dict[str, float | None] = {"epoch": epoch, "updates": updates, "weight_norm": norm}
        record |= dict.fromkeys(self.held_out_figures, accuracy)
        return record if scored is None else {**record, **self._losses(scored, self.epoch_losses)}

    @cached_property
    def _signed_rows(self) -> Rows:
        return self.rows.signed(self.classifier.label_code)

    def _losses(self, predictor: Predictor, names: tuple[str, ...]) -> Record:
        if self.run.params.is_streamed:  # Each would take a pass over the table.
            return dict.fromkeys(names)
        loss = loss_of(predictor, self._signed_rows)
        return {name: getattr(loss, name) for name in names}

    def _loss_work(self, piece: Replayed) -> int:
        if self.run.params.is_streamed:
            return _CALL_WORK
        support = piece.snapshots.support
        return _CALL_WORK + self._signed_rows.features.size * (
            1 if support is None else len(support.rows)
        )

    def _replay_work(self, chunk: Chunk) -> int:
        per_step = chunk.row_cells
        if self.run.rule.is_solved:
            per_step = len(chunk.start)
        elif self.run.rule.is_dual or self.run.rule.pace == Pace.ONCE_AN_EPOCH:
            per_step *= chunk.n_rows
        return _FETCH_WORK + len(chunk.start) + per_step * (chunk.last_step - chunk.steps_before)

    def _chunk_with(self, step: int) -> Chunk:
        if self.classifier.updates:
            return self.chunks.with_step(step)
        # It had no step when it was read, and so perhaps no chunk. It may have both by now.
        found = runs.reload_classifier(
            self.rows.context, self.classifier, Classifier.checkpoint_blob
        )
        if found.updates:
            return self.chunks.with_step(0)
        start, nothing = found.checkpoint().vector, np.zeros(0, np.int64)
        return Chunk(start, 0, 0, 0, 0, nothing, nothing, self.rows.count, 1)

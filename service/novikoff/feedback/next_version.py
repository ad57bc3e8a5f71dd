"""What a model's next version trains on, and how.

Corrections are a biased sample, so it trains afresh on all that the model knew as well.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, takewhile

import msgspec
import numpy as np
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets import Block, Blocks, Dataset
from novikoff.db.tables import find, new_id
from novikoff.errors import ConflictError, NotFoundError, counted
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Order, Params, PredictorKind, SolverKind
from novikoff.learning.rules import needs_row_steps, rule_of
from novikoff.learning.rules.rule import Pace
from novikoff.revisions import Draft, Finished, codes_in
from novikoff.runs import Run, lineage
from novikoff.serving import learned_datasets
from novikoff.training import new_run
from novikoff.validation import classes_of, most_folds

_FOLDS = 5
# A model forgets nothing until it has half as many rows again, and at least this many more.
_LEAST_ROOM = 1000
# It never forgets the newest rows of a label, or it could lose the label and its folds.
_KEPT_OF_A_LABEL = 20


def known_datasets(session: Session, run_id: str) -> list[Dataset]:
    """Give the datasets that a model's run has learned from, the oldest first."""
    ids = learned_datasets(session, find(session, Run, run_id))
    with suppress(NotFoundError):
        if ids:
            return [find(session, Dataset, one) for one in ids]
    raise ConflictError(
        "The model continues a run that has been deleted, and the rows that it learned from are "
        "not known. Train a run on all your rows, and switch to that."
    )


def next_run(
    context: Context, base_run_id: str, batches: list[Table], errors: int
) -> tuple[Run, Finished]:
    """Make the run that learns the batches, and its dataset, without storing either.

    `errors` are how many of their rows the model has wrong.
    """
    with context.database.read() as session:
        known = known_datasets(session, base_run_id)
        runs = lineage(session, find(session, Run, base_run_id))
    finished = next_dataset(context, known, batches, errors)
    run = new_run(context, finished.dataset, _next_params(runs, finished.dataset))
    run.id, run.dataset_id, run.tags = new_id(), finished.dataset.id, runs[-1].tags
    return run, finished


def next_dataset(
    context: Context, datasets: list[Dataset], batches: list[Table], errors: int
) -> Finished:
    """Put the batches below the known rows. The guard counts on the rows keeping their order.

    Only a row that the model had right may take the place of an old one. If its `errors` did too,
    they would in time be all that it knows, and it would learn the opposite of the truth.
    """
    first, count = datasets[0], sum(one.n_rows for one in datasets)
    draft = Draft(context, first)
    labels, detected = draft.head.labels, draft.head.detected
    window = detected.setdefault("feedback_window", count + max(count // 2, _LEAST_ROOM))
    digest = hashlib.sha256(" ".join(one.sha256 for one in datasets).encode())
    for other in datasets[1:]:
        draft.append(other, codes_in(labels, first, other.label_values, "labels"))
    if first.has_weights:
        usual = _usual_weight(context, first)
        batches = [replace(one, weights=np.full(len(one.label_codes), usual)) for one in batches]
    added = []
    for batch in batches:
        codes = codes_in(labels, first, batch.labels, "labels")
        draft.append_rows(batch, codes)
        added.append(codes[batch.label_codes])
        texts = [one.cells.texts().tolist() for one in batch.optional]
        digest.update(Block(batch.cells, added[-1]).pack())
        digest.update(msgspec.json.encode([batch.categories, texts]))
    new = np.concatenate(added)
    _forget_oldest(context, draft, new, min(len(new) - errors, count + len(new) - window))
    return draft.finish(first.name, digest.hexdigest())


def _spans(context: Context, dataset: Dataset) -> Iterator[tuple[int, Block]]:
    blocks = context.instance(Blocks)
    for start, stop in pairwise(blocks.layout(dataset).starts.tolist()):
        yield start, blocks.span(dataset, start, stop)


def _usual_weight(context: Context, dataset: Dataset) -> float:
    parts = (block.weights for _, block in _spans(context, dataset))
    return float(np.concatenate([one[one > 0] for one in parts if one is not None]).mean())


def _next_params(runs: list[Run], dataset: Dataset) -> Params:
    first, last = runs[0].params, runs[-1].params
    params = replace(last, continue_from=None, initial_weights=None, initial_bias=None)
    params = replace(params, max_epochs=max(first.max_epochs, last.max_epochs))
    if (validation := params.validation) and validation.fraction and not validation.refit:
        # Rows that are held out are not learned, and the newest are the ones that were sent to be.
        labels = dataset.label_values
        classes = classes_of(labels, runs[-1].positive_codes)
        folds = max(2, min(_FOLDS, most_folds(dataset, labels, classes)))
        shuffled = replace(validation, split="stratified")
        by_folds = replace(validation, fraction=None, folds=folds)
        params = replace(params, validation=shuffled if params.patience else by_folds)
    rule = rule_of(params)
    if rule.parameters.get("learning_rate", 1) is None:  # The rows decide what rate is safe.
        params = replace(params, learning_rate=None)
    if "solver" in rule.parameters and not (needs_row_steps(params) or params.is_streamed):
        params = replace(params, solver=SolverKind.NEWTON, order=rule.default_order)
    if rule.pace == Pace.SOME_ROWS and not rule.has_gap:
        # The weights at the end of an epoch lean to its last rows, which would be the corrections.
        if params.predictor == PredictorKind.LAST and not params.patience:
            params = replace(params, predictor=PredictorKind.BEST_EPOCH)
        if params.patience or params.predictor == PredictorKind.BEST_EPOCH:
            params = replace(params, order=Order.SHUFFLE)
    return params


def _forget_oldest(context: Context, draft: Draft, new: Integers, count: int) -> None:
    """Forget about `count` of the stored rows, and the same share of each label.

    `new` has the label of each row that comes.
    """
    old = np.zeros(len(draft.head.labels), np.int64)
    for part in draft.parts:
        np.add.at(old, part.label_codes, [one["count"] for one in part.dataset.labels])
    spare = old + np.bincount(new, minlength=len(old)) - _KEPT_OF_A_LABEL
    left = np.minimum(np.minimum(spare, old), old * count // old.sum()).clip(0)
    if not left.any():
        return
    forgotten = counted(int(left.sum()), "row")
    draft.head.warnings.append(f"To make room, the model forgets its oldest {forgotten}.")
    for part in draft.parts:
        dropped = [part.dropped]
        for start, block in takewhile(lambda _: left.any(), _spans(context, part.dataset)):
            codes = part.label_codes[block.label_codes]
            for code in np.flatnonzero(left):
                dropped.append(start + np.flatnonzero(codes == code)[: left[code]])
                left[code] -= len(dropped[-1])
        part.dropped = np.sort(np.concatenate(dropped))

"""Say what speaks against publishing a run that has learned feedback.

It is held against the current version, and also against the last that a person answered for.
Otherwise many small batches could each pass, and together wreck the model.
"""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.datasets import ALL_ROWS, Blocks, Dataset, Selection, sample_of
from novikoff.db.workspaces import qualified
from novikoff.errors import InvalidError, NotFoundError, TooLargeError, counted, joined, quoted
from novikoff.evaluations import answers_of
from novikoff.guards.comparing import shortfall_on_dataset, unfit_dataset
from novikoff.guards.compatibility import differences
from novikoff.guards.guard import EVALUATION_SECONDS, Guard, ModelState
from novikoff.guards.known_rows import CandidateRun, EarlierVersion, KnownRows
from novikoff.guards.overlap import TOO_FEW_UNSEEN, overlap_of, unseen_rows
from novikoff.learning.validation.figures import Quality
from novikoff.learning.validation.wild_cells import WILD, cells_beyond, wild_fences
from novikoff.runs import Run
from novikoff.serving import Models, ModelVersion
from novikoff.validation import WildRows

# A version that knew less than this share of today's rows is too small a yardstick.
_LEAST_KNOWN_SHARE = 0.2


def judge(context: Context, model: ModelState, candidate: CandidateRun) -> list[str]:
    models = map(context.instance(Models).get, (model.run_id, candidate.run_id))
    if (reasons := differences(*models)) or model.guard is None:
        return reasons
    if model.guard.max_drop < 1 and (wild := _wild_rows(context, candidate)):
        return [wild]
    find = _on_dataset if model.guard.dataset_id else _on_known_rows
    while True:
        versions = _versions_since_trusted(context, model, candidate)
        try:
            first = next(filter(None, find(context, model.guard, versions, candidate)), None)
            return [first] if first else []
        except NotFoundError:
            # If an earlier version's run has just been deleted, another takes its place.
            if len(_versions_since_trusted(context, model, candidate)) == len(versions):
                raise


def _wild_rows(context: Context, candidate: CandidateRun) -> str | None:
    """No figure need show these. A validated run leaves them out, and a column may matter later."""
    run = context.database.load(Run, candidate.run_id)
    dataset = context.database.load(Dataset, run.dataset_id)
    first_new = dataset.n_rows - sum(candidate.added_rows)
    if run.params.is_streamed:
        blocks, sample = context.instance(Blocks), sample_of(context, dataset)
        old = np.flatnonzero(sample.stored_numbers(np.arange(sample.n_rows)) < first_new)
        fences = wild_fences(blocks.gather(sample, old).cells, dataset.categories_by_column)
        wild = cells_beyond(blocks.span(dataset, first_new, dataset.n_rows).cells, fences)
    else:
        found = WildRows.of(context, dataset).columns
        wild = {row - first_new: column for row, column in found.items() if row >= first_new}
    cells = [f"row {row} in column {quoted(dataset.column_name(at))}" for row, at in wild.items()]
    if not cells:
        return None
    return (
        f"The batch has {counted(len(cells), 'row')} with a cell over {WILD} times as far off as "
        f"the rest of its column: {joined(cells, 5)}. If that is a slip, correct it and send the "
        "batch again."
    )


def _on_dataset(
    context: Context, guard: Guard, versions: list[EarlierVersion], candidate: CandidateRun
) -> Iterator[str | None]:
    dataset = context.database.load(Dataset, guard.dataset_id or "")

    def measure(run_id: str, rows: Selection) -> Quality:
        deadline = time.monotonic() + EVALUATION_SECONDS

        def check() -> None:
            candidate.check()
            if time.monotonic() > deadline:
                raise TooLargeError(
                    f"The guard's dataset takes more than {EVALUATION_SECONDS} seconds to score. "
                    "Give the guard a smaller one, and retry the batch."
                )

        return answers_of(context, run_id, dataset, rows, check).quality()

    try:
        on_all_rows = measure(candidate.run_id, ALL_ROWS)
        overlap = overlap_of(context, candidate.run_id, dataset.id)
        if overlap.is_too_large:
            yield overlap.refusal("The new run")
        for version in _newest_and_oldest(versions):
            earlier = overlap_of(context, version.run_id, dataset.id)
            if (rows := unseen_rows(context, dataset, earlier, overlap)) is None:
                yield TOO_FEW_UNSEEN
                return
            after = on_all_rows if rows is ALL_ROWS else measure(candidate.run_id, rows)
            before = measure(version.run_id, rows)
            yield shortfall_on_dataset(guard, before, after, version.name, rows)
    except InvalidError as fault:
        yield unfit_dataset(fault)


def _on_known_rows(
    context: Context, guard: Guard, versions: list[EarlierVersion], candidate: CandidateRun
) -> Iterator[str | None]:
    rows = KnownRows(context, candidate)
    most_unknown = (1 - _LEAST_KNOWN_SHARE) * rows.dataset.n_rows
    telling = versions[:1] + [one for one in versions[1:] if one.later_rows.sum() <= most_unknown]
    for version in _newest_and_oldest(telling):
        yield rows.shortfall(guard, version)


def _newest_and_oldest(versions: list[EarlierVersion]) -> list[EarlierVersion]:
    return versions[:1] + versions[1:][-1:]


def _versions_since_trusted(
    context: Context, model: ModelState, candidate: CandidateRun
) -> list[EarlierVersion]:
    """Give the current version, then those back to the trusted one whose runs still exist."""
    exists = sa.exists().where(Run.id == ModelVersion.run_id, Run.hidden_since.is_(None))
    query = sa.select(
        ModelVersion.version, ModelVersion.run_id, ModelVersion.added_rows, exists.label("exists")
    ).where(
        ModelVersion.name == qualified(model.name),
        ModelVersion.version.between(model.trusted_version, model.version),
    )
    with context.database.read() as session:
        history = session.execute(query.order_by(ModelVersion.version.desc())).all()
    later_rows = np.array(candidate.added_rows)
    versions = [EarlierVersion("the current version", model.run_id, later_rows)]
    for later, one in pairwise(history):
        later_rows = later_rows + later.added_rows
        if one.exists:
            versions.append(EarlierVersion(f"version {one.version}", one.run_id, later_rows))
    return versions

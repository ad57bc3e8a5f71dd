"""Load a run with as much of it as is needed, and pick one of its classifiers."""

from typing import Any

from sqlalchemy.orm import QueryableAttribute, lazyload, selectinload, undefer

from novikoff.context import Context
from novikoff.datasets import Dataset, code_by_text
from novikoff.db.tables import find
from novikoff.errors import InvalidError, joined, quoted
from novikoff.runs.tables import Classifier, Run

WITH_ENCODING = (undefer(Run.encoding_blob), undefer(Run.selection_blob))
WITH_PREDICTORS = (
    undefer(Run.selection_blob),
    selectinload(Run.classifiers).undefer(Classifier.predictor_blob),
)
WITH_EVERYTHING = (
    *WITH_ENCODING,
    undefer(Run.summary),
    undefer(Run.folds_blob),
    undefer(Run.held_out_blob),
    # A join would repeat the run's blobs for each of its classifiers.
    selectinload(Run.classifiers).undefer("*"),
)


def load_run_and_dataset(context: Context, run_id: str) -> tuple[Run, Dataset]:
    with context.database.read() as session:
        run = find(session, Run, run_id, options=WITH_ENCODING)
        return run, session.get_one(Dataset, run.dataset_id)


def reload_classifier(
    context: Context, classifier: Classifier, column: QueryableAttribute[Any]
) -> Classifier:
    """Read it as it stands now, with one of the columns that are not loaded unasked."""
    key = classifier.run_id, classifier.classifier_index
    with context.database.read() as session:
        find(session, Run, classifier.run_id, options=[lazyload(Run.classifiers)])
        return session.get_one(Classifier, key, options=[undefer(column)])


def pick_classifier(run: Run, wanted: str | None) -> Classifier:
    if wanted is None and len(run.classifiers) == 1:
        return run.classifiers[0]
    positives = run.positive_labels
    index = None if wanted is None else code_by_text(positives, wanted)
    if index is None:
        cause = (
            "the run has several" if wanted is None else f"the run has none for {quoted(wanted)}"
        )
        choices = joined([quoted(label) for label in positives])
        raise InvalidError(f"classifier: {cause}. Name one by its positive label: {choices}.")
    return run.classifiers[index]

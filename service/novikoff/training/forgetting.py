"""Notice a run that went on with other rows, and lost some of what it knew of the earlier ones."""

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, sample_of
from novikoff.db.tables import find
from novikoff.errors import NotFoundError, percent
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run, lineage
from novikoff.validation import answers_on

_SAMPLE_ROWS = 5000
_NOTABLE_LOSS = 0.03


def forgetting_warnings(context: Context, run: Run) -> list[str]:
    """Compare it with earlier runs on their own rows: the last, and the first.

    Several small losses add up, which only the first run shows.
    """
    with context.database.read() as session:
        earlier = [one for one in lineage(session, run) if one.dataset_id != run.dataset_id]
    found = []
    for run_id in {one.id for one in earlier[:1] + earlier[-1:]}:
        try:
            with context.database.read() as session:
                old = find(session, Run, run_id, options=WITH_EVERYTHING)
                dataset = find(session, Dataset, old.dataset_id)
            dataset = sample_of(context, dataset) if old.params.is_streamed else dataset
            trained = old.selection.within(dataset)
            before, after = (_accuracy(context, one, dataset, trained) for one in (old, run))
        except NotFoundError:
            continue
        found.append((before - after, before, after, run_id))
    if not found or max(found)[0] < _NOTABLE_LOSS:
        return []
    _, before, after, run_id = max(found)
    return [
        f"It has lost accuracy on the rows of run {run_id}, which it continues: it gets "
        f"{percent(after)} of them right, where that run got {percent(before)}. To learn new rows "
        "without forgetting the old, send them as feedback: POST /v1/models/{name}/feedback."
    ]


def _accuracy(context: Context, run: Run, dataset: Dataset, selection: Selection) -> float:
    count = selection.count(dataset)
    sample = selection.at(np.arange(0, count, 1 + count // _SAMPLE_ROWS))
    rows = EncodedRows(context, dataset, sample, run.encoding(), run.labels)
    return answers_on(run, rows.kept_for_scoring()).accuracy

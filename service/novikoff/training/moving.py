"""Notice a run that went on with a few rows, and came out far from where it began."""

import numpy as np

from novikoff.datasets import Dataset
from novikoff.errors import NotFoundError, counted, percent
from novikoff.learning.scores import choose
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run

_SAMPLE_ROWS = 2000
_FAR = 0.05


def moved_far(run: Run, rows: EncodedRows) -> list[str]:
    """Compare its answers with those of the run before it, on that run's own rows."""
    context, parent_id = rows.context, run.params.continue_from
    try:
        parent = context.database.load(Run, parent_id or "", *WITH_EVERYTHING)
        dataset = context.database.load(Dataset, parent.dataset_id)
    except NotFoundError:
        return []
    old = EncodedRows(context, dataset, parent.selection, parent.encoding(), parent.labels)
    if dataset.id == rows.dataset.id or 2 * rows.count > old.count:
        return []
    places = np.arange(0, old.count, 1 + old.count // _SAMPLE_ROWS)
    # The encodings are the same, except that the new one may have gained sparse features.
    new = EncodedRows(context, dataset, parent.selection, rows.encoding, parent.labels)
    before, after = (
        choose(one.predictor().scores(features) for one in whose.classifiers)
        for whose, features in (
            (parent, old.fetch(places).features),
            (run, new.fetch(places).features),
        )
    )
    if (share := float(np.mean(before != after))) < _FAR:
        return []
    return [
        f"Its {counted(rows.count, 'row')} moved the model far: it answers {percent(share)} of the "
        f"earlier run's {old.count:,} rows differently. To learn from a few rows without "
        "forgetting "
        "the others, send them as feedback: POST /v1/models/{name}/feedback."
    ]

"""What a run's parameters must fit: each other, and the dataset."""

from novikoff.context import Context
from novikoff.datasets import Dataset, sample_size
from novikoff.errors import InvalidError
from novikoff.learning.params import Params
from novikoff.learning.rules.clashes import clashes
from novikoff.runs import check_encoding_size


def check_params(
    context: Context, params: Params, dataset: Dataset, continues_on_other_rows: bool = False
) -> None:
    if found := list(clashes(params, continues_on_other_rows)):
        raise InvalidError(
            " ".join(f"{' and '.join(clash.fields)} clash. {clash.message}" for clash in found),
            fields=sorted({field for clash in found for field in clash.fields}),
        )
    if params.is_streamed:  # Only its sample is held.
        size, dataset = sample_size(context, dataset), dataset.copied()
        dataset.n_rows = size
    check_encoding_size(dataset, params, context.limits)

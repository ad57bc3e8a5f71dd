"""Runs and their classifiers, and a run's rows as they see them."""

from novikoff.runs.alignment import Alignment, lacking_columns, view_for, widened
from novikoff.runs.ancestry import lineage
from novikoff.runs.deleting import (
    after_delete,
    before_delete,
    delete_run,
    purge_abandoned,
    purge_if_deleted,
    refuse_if_dataset_is_used,
)
from novikoff.runs.encoded_rows import (
    EncodedRows,
    class_weights,
    class_weights_for,
    is_covered_by_theorem,
)
from novikoff.runs.finding import (
    WITH_ENCODING,
    WITH_EVERYTHING,
    WITH_PREDICTORS,
    load_run_and_dataset,
    pick_classifier,
    reload_classifier,
)
from novikoff.runs.fitting import (
    centres_categories,
    check_encoding_size,
    encoding_key,
    fit_encoding,
    shared_encoding,
)
from novikoff.runs.grouping import copies_of, grouping_of
from novikoff.runs.held_out import held_out_rows
from novikoff.runs.param_fields import KernelSchema, copies_field, request_field
from novikoff.runs.routes import ROUTES, get_run
from novikoff.runs.schemas import LISTED_WEIGHTS, AlphasView, ClassifierQuery, RunView, alphas_view
from novikoff.runs.sizes import with_solver_for
from novikoff.runs.streamed_rows import StreamedRows, TrainedRows
from novikoff.runs.tables import (
    ChosenThreshold,
    Classifier,
    Run,
    ValidationFigures,
    pack_encoding,
    unpack_encoding,
)
from novikoff.runs.weights import HEAVIEST, heaviest_weights, initial_vectors, starting_vectors

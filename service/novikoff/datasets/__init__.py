"""Datasets: labelled rows that never change, and selections of them."""

from novikoff.datasets.block import Block
from novikoff.datasets.blocks import LOADING_PASSES, Blocks
from novikoff.datasets.deleting import before_delete, delete_dataset, purge_abandoned
from novikoff.datasets.disk_cache import tidy_disk_cache
from novikoff.datasets.id_samples import (
    MOST_UNSAMPLED_ROWS,
    pack_id_sample,
    sampled_ids,
    unpack_id_sample,
)
from novikoff.datasets.labels import (
    check_respelled,
    code_by_text,
    code_of,
    counterparts,
    label_problem,
    label_text,
    positive_codes,
)
from novikoff.datasets.links import LABELS, Link, Recoding, feature_key, optional_key
from novikoff.datasets.routes import ROUTES, get_dataset
from novikoff.datasets.rows import row_ids, row_names
from novikoff.datasets.sampling import in_parts, sample_of, sample_size
from novikoff.datasets.schemas import (
    EXAMPLE,
    NAMED_FEATURES,
    DatasetView,
    FileQuery,
    JsonDataset,
    NewDataset,
    RowId,
    RowIds,
)
from novikoff.datasets.selection import ALL_ROWS, Selection
from novikoff.datasets.storing import describe_table, publishing
from novikoff.datasets.tables import Changes, Dataset, Relabelling
from novikoff.datasets.uploads import (
    FILE_CONTENT,
    NewTable,
    file_options,
    is_json_object,
    read_json,
)
from novikoff.datasets.views import table_cells

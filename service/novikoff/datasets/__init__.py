"""Datasets: labelled rows that never change, and selections of them."""

from novikoff.datasets.blocks import LOADING_PASSES, Block, Blocks
from novikoff.datasets.labels import (
    code_by_text,
    code_of,
    counterparts,
    label_problem,
    label_text,
    positive_codes,
)
from novikoff.datasets.routes import ROUTES
from novikoff.datasets.schemas import EXAMPLE, NAMED_FEATURES, FileQuery, JsonDataset, NewDataset
from novikoff.datasets.selection import ALL_ROWS, Selection
from novikoff.datasets.storing import (
    before_delete,
    describe_table,
    publishing,
    purge_abandoned,
)
from novikoff.datasets.tables import Dataset
from novikoff.datasets.uploads import (
    FILE_CONTENT,
    NewTable,
    file_options,
    is_json_object,
    read_json,
)

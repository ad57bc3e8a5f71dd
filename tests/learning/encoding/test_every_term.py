"""What holds for every kind of term."""

import json
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.db import blobs
from novikoff.learning.arrays import as_dense
from novikoff.learning.cells import TextCells, parts_of
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.encoding import KINDS
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.pair import Pair, Side
from novikoff.learning.encoding.pooled import Pooled
from novikoff.learning.encoding.shaped import TABLE_KINDS, Shaped
from novikoff.learning.encoding.shaping import Sample, Shaping
from novikoff.learning.encoding.standardized import Standardized
from novikoff.learning.encoding.table_term import Group
from novikoff.learning.params import Kernel, KernelType, Params
from novikoff.learning.predictor import Predictor
from novikoff.runs import pack_encoding, unpack_encoding
from tests.learning.runs import bits

NAN = np.nan
TABLE = np.array([[1, 0, 5, 0, 1], [NAN, 2, 7, 1, 0], [3, NAN, 0, 4, 1], [0, 1, -2, 4, 0]])
CATEGORIES = {1: ["a", "b", "c"], 4: ["no", "yes"]}
TEXTS = TextCells(
    np.hstack([np.zeros((4, 1)), TABLE[:, 1:]]),
    {0: np.array(["not good", "good", "", "not good at all"], object)},
)
SPARSE = csr_array(np.nan_to_num(TABLE))
CURVE = Params(kernel=Kernel(KernelType.RBF, 0.1), landmarks=3)


def fit(cells, categories=CATEGORIES):
    return Encoding.fit(cells, None, categories)


def shaped(cells, categories=CATEGORIES, has_all=False):
    """Shape on many copies of the rows, so that no category is rare."""
    plain, many = fit(cells, categories), cells[np.arange(400) % 4]
    numbers = as_dense(parts_of(many)[0])
    pooled = [Pooled.fit(column, numbers[:, column]) for column in categories]
    others = [(term, Group.WORDS) for term in plain.terms[len(plain.table.terms) :]]
    sample = Sample(many, np.arange(400) % 2, None, np.zeros(2))
    shaping = Shaping.of_columns(sample, plain, pooled, others, {})
    if has_all:
        sides = (Side.of(shaping.parts[at].term.axis, numbers[:, at], 3) for at in (0, 1))
        (landmarks,) = plain.standardizing(cells).on_landmarks(cells, CURVE, 100).terms
        shaping = shaping._with([Pair(*sides)], []).with_landmarks(landmarks)
    return replace(plain, terms=[shaping.term()])


EXAMPLES = {
    "numbers": (TABLE, lambda cells: fit(cells, {})),
    "sparse numbers": (SPARSE, lambda cells: fit(cells, {})),
    "categories": (TABLE, fit),
    "text": (TEXTS, fit),
    "dates": (TABLE * [2e6, 1, 1, 1, 1], lambda cells: Encoding.fit(cells, None, CATEGORIES, [0])),
    "standardized": (TABLE, lambda cells: fit(cells).standardizing(cells)),
    "standardized sparse numbers": (SPARSE, lambda cells: fit(cells, {}).standardizing(cells)),
    "standardized numbers": (TEXTS, lambda cells: fit(cells).standardizing(cells, True)),
    "landmarks": (TABLE, lambda cells: fit(cells).on_landmarks(cells, CURVE, 100)),
    "curves": (TABLE, shaped),
    "curves on sparse numbers": (SPARSE, lambda cells: shaped(cells, {})),
    "curves beside text": (TEXTS, shaped),
    "pairs and landmarks": (TABLE, lambda cells: shaped(cells, has_all=True)),
    "landmarks on all": (
        TEXTS,
        lambda cells: fit(cells).standardizing(cells).on_landmarks(cells, CURVE, 100),
    ),
}


@pytest.fixture(params=EXAMPLES)
def example(request):
    cells, make = EXAMPLES[request.param]
    return cells, make(cells)


def test_every_kind_has_an_example():
    found = {type(term) for cells, make in EXAMPLES.values() for term in make(cells).terms}
    assert found == {*KINDS, Standardized, OnLandmarks, Shaped}
    cells, make = EXAMPLES["pairs and landmarks"]
    assert {type(term) for term in make(cells).shaped.table_terms} == {*TABLE_KINDS}


def test_scores_from_tables_are_those_of_the_features(example):
    cells, encoding = example
    vector = np.random.default_rng(0).normal(size=encoding.width + 1)
    expected = as_dense(encoding.apply(cells)) @ vector[:-1] + vector[-1]
    scores = Predictor(vector).scores(encoding.for_scoring(cells))
    assert scores == pytest.approx(expected)
    if term := encoding.shaped:
        for copies in (1, 50):
            found = term.scores(cells[np.arange(4 * copies) % 4], term.folded(vector[None]))
            assert bits(found[0, :4]) == bits(scores)


def test_each_feature_is_finite_and_has_a_name_of_its_own(example):
    cells, encoding = example
    features, places = as_dense(encoding.apply(cells)), range(encoding.width)
    assert features.shape == (4, encoding.width)
    assert np.isfinite(features).all()
    assert encoding.names_of(places) == encoding.feature_names()
    assert list(map(encoding.feature_named, encoding.feature_names())) == list(places)


def test_a_row_has_the_same_bits_alone_or_in_a_batch_and_dense_or_sparse(example):
    cells, encoding = example
    expected = as_dense(encoding.apply(cells))
    for as_sparse in (False, True):
        for rows in (slice(0, 4), slice(0, 0), *(slice(row, row + 1) for row in range(4))):
            assert bits(as_dense(encoding.apply(cells[rows], as_sparse))) == bits(expected[rows])


def test_it_is_read_back_to_the_same_features_and_the_same_bytes(example):
    cells, encoding = example
    read = unpack_encoding(blob := pack_encoding(encoding))
    assert bits(as_dense(read.apply(cells))) == bits(as_dense(encoding.apply(cells)))
    assert (read.feature_names(), pack_encoding(read)) == (encoding.feature_names(), blob)


def test_its_export_is_plain_json(example):
    example[1].joined.export(exported := defaultdict(list))
    assert json.loads(json.dumps(exported, allow_nan=False)) == exported


def test_a_category_that_was_never_seen_sets_no_feature():
    rows = np.array([[1, -1, 5, 0, NAN]])
    for as_sparse in (False, True):
        assert as_dense(fit(TABLE).apply(rows, as_sparse)).tolist() == [[1, 0, 0, 0, 0, 5, 0, 0, 0]]


def test_the_stored_forms_of_the_releases_are_read_and_kept():
    first = {
        "n_columns": 2,
        "names": ["colour", "size"],
        "categories": {0: ["blue", "red"]},
        "gaps": [1],
        "means": np.array([0.5, 3.0]),
        "centre": np.array([0.5, 0.5, 3.0]),
        "scale": np.array([0.5, 0.5, 2.0]),
        "detected": {},
    }
    second = first | {"levelled": [], "matches_loosely": False}
    for stored in (first, second):
        encoding = unpack_encoding(blobs.pack(stored))
        assert encoding.apply(np.array([[1, NAN], [0, 7]])).tolist() == [[-1, 1, 0], [1, -1, 2]]
        assert pack_encoding(encoding) == blobs.pack(second, compress=True)


@pytest.mark.parametrize(
    ("n_rows", "n_categories", "is_sparse"),
    [(1000, 300, False), (300_000, 4, False), (5000, 300, True)],
)
def test_categories_are_sparse_only_where_that_saves_real_room(n_rows, n_categories, is_sparse):
    cells = np.column_stack([np.arange(n_rows) / 7, np.arange(n_rows) % n_categories])
    encoding = fit(cells, {1: list(map(str, range(n_categories)))})
    for one in (encoding, encoding.standardizing(cells, numbers_only=True)):
        assert isinstance(one.apply(cells), csr_array) == is_sparse

"""The features of a date."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from onnx import helper
from onnx.reference import ReferenceEvaluator

from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.onnx_graph import Graph

HOUR, DAY = 3600, 86_400
MOMENTS = np.append(np.random.default_rng(0).integers(-3e10, 3e10, 3000), [-1, 0, 951_782_400])


def fit(seconds):
    return Encoding.fit(np.array(seconds, float)[:, None], ["at"], {}, [0])


def test_a_date_sets_its_month_weekday_and_hour_and_a_gap_only_its_own_feature():
    encoding = fit([*MOMENTS, np.nan])
    *features, gap = encoding.apply(np.append(MOMENTS, np.nan)[:, None])
    moments = [datetime(1970, 1, 1) + timedelta(seconds=int(one)) for one in MOMENTS]
    assert [encoding.names_of(np.flatnonzero(row)) for row in features] == [
        [f"at:month={one:%B}", f"at:weekday={one:%A}", f"at:hour={one.hour}"] for one in moments
    ]
    assert encoding.names_of(np.flatnonzero(gap)) == ["at=(missing)"]


@pytest.mark.parametrize(
    ("seconds", "width"),
    [
        ([0, HOUR], 24),
        ([0, DAY], 7),
        ([0, 35 * DAY], 12),
        ([0, 31 * DAY], 12),
        ([0, 32 * DAY, np.nan], 20),
        ([0, np.nan], 1),
        ([0, 60], 0),
    ],
)
def test_only_the_parts_that_vary_have_features(seconds, width):
    assert fit(seconds).width == width


def test_a_gap_that_training_never_met_sets_no_feature():
    assert not fit([0, DAY]).apply(np.array([[np.nan]])).any()


def test_a_date_is_no_number_and_an_encoding_without_dates_stores_none():
    cells = np.array([[1.0, 0, 5], [2, DAY, 7]])
    encoding = Encoding.fit(cells, None, {}, [1])
    assert (encoding.number_columns(), encoding.feature_names()[:2]) == ([0, 2], ["x0", "x2"])
    assert not {"dates", "date_columns"} & Encoding.fit(cells, None, {}).to_dict().keys()


@pytest.mark.parametrize("trained", [[*MOMENTS, np.nan], MOMENTS, [0, np.nan], [0, 60]])
def test_its_graph_gives_the_same_features(trained):
    encoding, graph, cells = fit(trained), Graph(), np.append(MOMENTS, np.nan)[:, None]
    name = encoding.joined.add_to_graph(graph, encoding)
    ends = [graph.tensor("dates", np.float64, 1)], [graph.tensor(name, np.float64, encoding.width)]
    model = helper.make_model(helper.make_graph(graph.nodes, "dates", *ends, graph.constants))
    (found,) = ReferenceEvaluator(model).run(None, {"dates": cells})
    assert np.array_equal(found, encoding.apply(cells))

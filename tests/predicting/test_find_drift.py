"""Summaries and drift, on made-up rows whose source is known."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from novikoff.ingest.categories import UNSEEN
from novikoff.learning.cells import parts_of
from novikoff.learning.encoding import Encoding
from novikoff.learning.predictor import Predictor
from novikoff.predicting.drift import SCORE, count_rows, count_traffic, drifted_columns, find_drift
from novikoff.predicting.model import Model, columns_of
from novikoff.predicting.oddities import check_rows, row_warnings
from novikoff.predicting.summarizing import RowsToSummarize, summarize
from novikoff.predicting.summary import Summary


@pytest.fixture
def random():
    return np.random.default_rng(0)


def model_of(cells, categories=None, weights=None, dates=()):
    encoding = Encoding.fit(cells, None, categories or {}, dates)
    rows = RowsToSummarize(cells.shape[0], weights, cells.__getitem__, [parts_of(cells)[0]])
    predictor, summary = Predictor(np.ones(encoding.width + 1)), summarize(encoding, rows)
    columns = columns_of(encoding, by_distance=False)
    return Model("run", columns, encoding, [predictor], [0, 1], [1], summary=summary)


def found(model, cells, drifting=()):
    return drifted_columns(find_drift(model, model.summary.count(cells), drifting))


def flagged_share(model, cells):
    return (row_warnings(model, cells)[1] > 0).mean()


@pytest.mark.parametrize(
    ("n_trained", "n_sent", "width"),
    [(50, 100, 5), (100, 10_000, 20), (5000, 12, 20), (5000, 100, 300), (300, 100, 1200)],
)
def test_rows_from_the_same_source_seldom_raise_an_alarm(random, n_trained, n_sent, width):
    def draw(count):
        cells = random.lognormal(size=(count, width))
        cells[:, ::3] = random.random((count, width))[:, ::3] < 0.03
        return cells

    models = [model_of(draw(n_trained)) for _ in range(6)]
    alarms = [bool(found(model, draw(n_sent))) for model in models for _ in range(10)]
    assert np.mean(alarms) < 0.05


def test_a_few_rows_sent_again_and_again_count_as_a_few(random):
    model = model_of(random.normal(size=(2000, 5)))
    for count in (1, 5, 30, 200):
        cells = random.normal(size=(count, 5))[random.integers(count, size=10_000)]
        assert not found(model, cells)
    cells[:, 2] += 1
    assert list(found(model, cells)) == ["x2"]


def traffic(model, cells, n_flushes=20):
    counts = np.zeros(model.summary.n_counts, np.int64)
    for part in np.array_split(cells, n_flushes):
        more = count_traffic(model, part, model.scores(part), counts)
        counts += 0 if more is None else more
    return find_drift(model, counts)


def measurements(random, count, drift=0):
    return random.normal([0, drift, 0], size=(count, 3))


def many_patterns(random, count, drift=0):
    """Some rows come by the hundred, and others once."""
    return random.geometric([0.4, 0.4 - drift / 5, 0.4], (count, 3)).astype(float)


def few_patterns(random, count, drift=0):
    return 1.0 * (random.random((count, 3)) < [0.5, 0.1 + drift / 2, 0.3])


def with_probes(random, cells, probes, times):
    return random.permutation(np.vstack([cells, probes.repeat(times, axis=0)]))


@pytest.mark.parametrize("source", [measurements, many_patterns])
@pytest.mark.parametrize(("n_probes", "times"), [(1, 100), (1, 10_000), (5, 1000)])
def test_probes_neither_hide_drift_nor_pass_for_it(random, source, n_probes, times):
    alarms = []
    for _ in range(60):
        model, probes = model_of(source(random, 2000)), source(random, n_probes)
        calm, moved = (
            traffic(model, with_probes(random, source(random, 500, drift), probes, times))
            for drift in (0, 1)
        )
        assert "x1" in drifted_columns(moved)
        alarms.append(calm["drifted"])
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("source", [measurements, many_patterns, few_patterns])
@pytest.mark.parametrize("n_trained", [200, 2000])
def test_identical_rows_that_are_different_cases_still_count(random, source, n_trained):
    for _ in range(5):
        model = model_of(source(random, n_trained))
        calm, moved = (traffic(model, source(random, 5000, drift)) for drift in (0, 1))
        assert (list(drifted_columns(calm)), list(drifted_columns(moved))) == ([], ["x1"])
        assert min(calm["n_rows"], moved["n_rows"]) > 0.97 * 5000


def test_many_rows_that_all_grow_common_are_no_probes_even_one_at_a_time(random):
    model, common = model_of(measurements(random, 2000)), measurements(random, 20, drift=2)
    cells = common[random.integers(20, size=600)]
    found = traffic(model, cells, n_flushes=600)
    assert (found["n_rows"] > 300, list(drifted_columns(found))) == (True, ["x1"])


def test_rows_that_can_only_be_of_a_few_kinds_still_drift(random):
    model = model_of(1.0 * (random.random((500, 1)) < 0.5), {0: ["no", "yes"]})
    (drift,) = found(model, 1.0 * (random.random((100, 1)) < 0.95)).values()
    assert '"yes"' in drift["change"] or '"no"' in drift["change"]


def test_a_lone_column_that_goes_missing_is_no_row_sent_many_times(random):
    model = model_of(random.normal(size=(500, 1)))
    change = found(model, np.full((100, 1), np.nan))["x0"]["change"]
    assert change == "100.0% of the rows lack it, against 0.0% in training."


def test_a_million_rows_raise_no_alarm_at_a_trivial_difference(random):
    model = model_of(random.normal(size=(100_000, 2)))
    assert list(found(model, random.normal([0.1, 0.5], size=(1_000_000, 2)))) == ["x1"]


def test_the_distance_is_about_that_between_the_sources(random):
    model = model_of(random.normal(size=(2000, 1)))
    distance = found(model, random.normal(1, size=(50_000, 1)))["x0"]["distance"]
    assert distance == pytest.approx(np.sqrt(1 - np.exp(-1 / 8)), abs=0.03)


def test_a_column_that_has_drifted_stays_so_until_it_is_well_back(random):
    model, noise = model_of(random.normal(size=(2000, 1))), random.normal(size=(50_000, 1))
    assert not found(model, noise + 0.2)
    assert found(model, noise + 0.2, drifting=["x0"])
    assert not found(model, noise, drifting=["x0"])


def test_values_with_fewer_digits_stay_in_their_bins(random):
    cells = random.choice([-0.3, 0.1, 0.2, 0.7], (1000, 6))
    assert not found(model_of(cells), cells.astype(np.float32).astype(np.float64))


def test_among_100000_categories_the_usual_share_of_new_ones_is_no_drift(random):
    def draw(count):
        return (random.zipf(1.1, count) - 1) % 300_000

    trained = draw(400_000)
    known = np.unique(trained)
    assert len(known) > 100_000

    def coded(values):
        return np.where(np.isin(values, known), np.searchsorted(known, values), UNSEEN)[:, None]

    model, fresh = model_of(coded(trained), {0: list(map(str, known))}), coded(draw(10_000))
    assert (fresh == UNSEEN).mean() > 0.1
    assert not found(model, fresh)
    fresh[:3000] = UNSEEN
    assert "new category" in found(model, fresh)["x0"]["change"]


def test_weights_may_say_how_often_a_row_occurs_or_how_much_it_matters(random):
    cells = random.random((3000, 1))
    model = model_of(cells, weights=cells[:, 0])
    assert not found(model, random.random((2000, 1)))
    assert not found(model, random.triangular(0, 1, 1, (2000, 1)))  # It rises as the weights do.
    assert found(model, random.triangular(0, 0, 1, (2000, 1)))


def test_later_dates_are_no_drift_but_missing_ones_are(random):
    cells = np.column_stack([random.uniform(1.6e9, 1.601e9, 500), random.normal(size=500)])
    model = model_of(cells, dates=[0])
    assert not found(model, cells + np.array([1e8, 0]))
    assert check_rows(model, cells + np.array([1e8, 0]), strict=True) == []
    assert list(found(model, cells + np.array([np.nan, 0]))) == ["x0"]


def test_sparse_rows_are_watched_in_the_columns_that_they_use_most(random):
    def draw(count, scale=1):
        cells = random_array((count, 1_000_000), density=2e-5, rng=random).tolil()
        cells[:, 777] = scale * (1 + random.random((count, 1)))
        return csr_array(cells)

    model = model_of(draw(500))
    assert not found(model, draw(300))
    assert flagged_share(model, draw(300)) == 0
    assert list(found(model, draw(100, 100))) == ["x777"]
    assert 'Column "x777" has a value far' in check_rows(model, draw(2, 100), False)[0]


@pytest.mark.parametrize(("n_trained", "width"), [(30, 5), (200, 5), (200, 500), (5000, 50)])
@pytest.mark.parametrize("tail", ["normal", "lognormal", "cauchy", "spiky"])
def test_fresh_rows_are_hardly_ever_far_off_even_with_heavy_tails(random, tail, n_trained, width):
    def draw(count):
        size = count, width
        if tail == "spiky":
            return random.lognormal(0, 1.5, size) * (random.random(size) < 0.05)
        if tail == "cauchy":
            return random.standard_cauchy(size)
        return random.lognormal(0, 2, size) if tail == "lognormal" else random.normal(size=size)

    assert np.mean([flagged_share(model_of(draw(n_trained)), draw(500)) for _ in range(8)]) < 0.01


def test_no_training_row_is_far_off_though_the_sample_lacks_it(random):
    cells = random.normal(size=(50_000, 2))
    cells[123, 1] = 1e6
    assert flagged_share(model_of(cells), cells) == 0


def test_a_column_past_those_that_are_watched_can_be_far_off(random):
    model, row = model_of(random.normal(size=(200, 1200))), np.zeros((1, 1200))
    row[0, 1100] = 1000
    (warning,) = check_rows(model, row, strict=False)
    assert warning.startswith('Column "x1100" has a value far outside')


def test_each_row_gets_a_message_for_its_gravest_fault(random):
    cells = np.column_stack([random.normal(size=(200, 2)), random.integers(2, size=200)])
    model = model_of(cells, {2: ["a", "b"]})
    rows = np.array([[0, 0, 0], [np.nan, 99, UNSEEN], [0, 0, UNSEEN], [0, 0, 1], [1, 1, UNSEEN]])
    messages, places = row_warnings(model, rows)
    assert (messages[0], len(messages)) == ("", 3)
    assert [messages[at] for at in places] == [
        "",
        'Column "x1" has a value far outside what training saw. The row has 2 more odd cells.',
        'Column "x2" has an unknown category.',
        "",
        'Column "x2" has an unknown category.',
    ]


def test_counts_add_up_and_a_summary_survives_json_whatever_the_numbers(random):
    cells = random.normal(size=(300, 5)) * [1, 1e-300, 4e307, 0, np.nan]
    model = model_of(cells)
    summary = Summary.from_dict(json.loads(json.dumps(model.summary.to_json(), allow_nan=False)))
    parts = summary.count(cells[:100]) + summary.count(cells[100:])
    assert (parts == model.summary.count(cells)).all()
    drift = find_drift(replace(model, summary=summary), parts)
    assert (drift["n_rows"], drift["drifted"]) == (300, False)
    assert SCORE not in [one["column"] for one in drift["columns"]]


def test_a_model_without_a_summary_counts_nothing(random):
    cells = random.normal(size=(100, 2))
    model = replace(model_of(cells), summary=None)
    assert count_rows(model, cells, model.scores(cells)) is None
    assert check_rows(model, 1e9 * cells, strict=True) == []


def test_kilograms_for_grams_are_far_off_and_fresh_weights_are_not(random):
    model = model_of(random.uniform(2700, 6300, (300, 1)))
    fresh = random.normal(4500, 900, (2000, 1))
    assert (flagged_share(model, fresh), flagged_share(model, fresh / 1000)) == (0, 1)

import io
import pickle
import re
import subprocess
import sys
from operator import attrgetter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib.externals.loky import ProcessPoolExecutor
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import novikoff
from tests.support.client import ok
from tests.support.orders import USED, as_csv, orders

pytestmark = [pytest.mark.one_database, pytest.mark.filterwarnings("ignore::UserWarning")]

FLOWERS, SPECIES = load_iris(return_X_y=True)


@pytest.fixture
def quick(server):
    """One candidate, where the search itself plays no part."""
    return novikoff.Classifier(url=server.url, grid={"algorithm": ["logistic"]}, folds=2)


def dataset_of(client, model):
    return client.get("datasets", client.get("runs", model.run_id_)["dataset_id"])


def order_frame(**options):
    frame = pd.DataFrame(orders(**options))
    frame["placed"] = pd.to_datetime(frame["placed"], dayfirst=True)
    return frame.drop(columns="late"), frame["late"]


def test_the_default_sweep_finds_dates_and_words_and_predicts_as_the_service_does(client, api):
    model = novikoff.Classifier(url=client.url, folds=3, pairs=0).fit(*order_frame())
    of_file = client.sweep(io.BytesIO(as_csv(orders())), folds=3, base={"pairs": 0})
    assert model.validation_ == client.get("runs", of_file["best_run_id"])["validation"]
    rows, labels = order_frame(seed=1)
    evaluation = client.evaluate(model.run_id_, rows.assign(late=labels))
    assert client.evaluate(model.run_id_, rows, labels.to_numpy())["f1"] == evaluation["f1"]
    assert model.score(rows, labels) == evaluation["accuracy"]
    assert {"date", "text", "categories"} <= set(model.terms_["kind"])
    assert set(USED) <= {names[0] for names in model.terms_["columns"]}
    path = f"/v1/runs/{model.run_id_}/predict"
    served = ok(api.post(path, files={"file": rows.to_csv(index=False).encode()}))
    for same in (rows, rows[rows.columns[::-1]], pl.from_pandas(rows), rows.to_numpy()):
        assert model.predict_proba(same).tolist() == served["probabilities"]
        assert model.predict(same).tolist() == served["labels"]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_frames_columns_keep_the_kinds_of_their_dtypes(quick, client, convert):
    n = np.arange(120)
    frame = pd.DataFrame(
        {
            "zip": 10_000 + n % 4,
            "count, so far": n,
            "code": 20210101 + n % 20,
            "gaps": pd.array([None if one % 9 == 0 else one % 5 for one in n], "Int64"),
            "label": np.where(n % 8 == 0, np.nan, n % 3 / 2).astype(np.float32),
            "wait": pd.to_timedelta(n % 7, unit="min"),
            "floor": (n % 3).astype(str),
            "size": pd.Categorical((n % 4).astype(str)),
            "is_new": n % 5 == 0,
            "seen": pd.to_datetime(1_600_000_000 + n * 90_000, unit="s", utc=True),
            "user_id": 500 + n // 2,
        }
    )
    model = quick.fit(convert(frame), n // 2 % 2)
    dataset = dataset_of(client, model)
    assert dataset["feature_names"] == list(frame.columns[:9])
    assert dataset["categories"] == {
        "floor": ["0", "1", "2"],
        "size": ["0", "1", "2", "3"],
        "is_new": ["false", "true"],
    }
    assert dataset["optional_columns"] == [{"name": "seen", "kind": "date"}]
    assert dataset["detected"]["group_column"] == "user_id"
    assert client.rows(dataset, limit=3)["wait"].tolist() == [0, 60, 120]
    assert model.feature_names_in_.tolist() == list(frame.columns)
    assert model.predict_proba(convert(frame)).shape == (120, 2)


def test_odd_names_and_odd_stores_of_numbers_lose_no_column(quick, client):
    numbers, words = np.arange(60) / 7, ["so good", "so bad"] * 30
    frame = pd.DataFrame({"1": pd.arrays.SparseArray(numbers), "0": pd.Categorical([1, 2] * 30)})
    frame["a,b"], frame["c,d"] = numbers.astype(">f8"), words
    dataset = dataset_of(client, quick.set_params(text=["c,d"]).fit(frame, words))
    assert dataset["feature_names"] == ["1", "0", "a,b", "c,d"]
    assert (dataset["categories"], dataset["text"]) == ({"0": ["1", "2"]}, ["c,d"])


def test_pandas_own_categories_are_categories(quick, client):
    n = np.arange(60)
    frame = pd.DataFrame({"rank": pd.Categorical(n % 3), "band": pd.cut(n, [-1, 29, 59])})
    model = quick.fit(frame, n % 3 == 0)
    assert dataset_of(client, model)["categories"] == {
        "rank": ["0", "1", "2"],
        "band": ["(-1, 29]", "(29, 59]"],
    }
    assert model.predict(frame).tolist() == (n % 3 == 0).tolist()


@pytest.mark.parametrize("as_rows", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    "classes", [["10", "9", "09"], ["yes", "Yes", "it's, {no}"], [2.0, -1.0, 7.0], [2**60, 1, 0]]
)
def test_labels_come_back_as_they_were_given(quick, as_rows, classes):
    labels, rows = np.array(classes * 10), as_rows(np.tile(np.eye(3), (10, 1)))
    for weights in (None, np.full(30, 2.0)):
        model = quick.fit(rows, labels, sample_weight=weights)
        assert model.classes_.tolist() == sorted(classes)
        assert model.predict(rows).tolist() == labels.tolist()
        assert model.classes_[model.predict_proba(rows).argmax(axis=1)].tolist() == labels.tolist()


def test_na_is_a_label_and_labels_that_would_merge_are_refused(quick):
    rows = np.tile(np.eye(3), (10, 1))
    assert quick.fit(rows, ["NA", "yes", "no"] * 10).predict(rows[:1]).tolist() == ["NA"]
    for labels, words in [
        (["a", "a ", "b"], "differ only by spaces"),
        (["a", "", "b"], "no label"),
        (["a", None, "b"], "missing label"),
    ]:
        with pytest.raises(ValueError, match=words):
            quick.fit(rows, labels * 10)


@pytest.mark.parametrize("as_rows", [np.asarray, sparse.csr_array])
def test_a_weight_counts_as_so_many_rows(quick, client, as_rows):
    rows, labels = as_rows(np.tile([[1.0, 0], [1, 0], [0, 1], [0, 1]], (20, 1))), [0, 1] * 40
    model = quick.fit(rows, labels, sample_weight=[1, 9, 3, 1] * 20)
    assert model.predict_proba(rows[1:3])[:, 1] == pytest.approx([0.9, 0.25], abs=0.02)
    assert dataset_of(client, model)["sparse"] == sparse.issparse(rows)


def test_it_works_in_a_pipeline_a_cross_validation_and_a_grid_search(quick):
    scaled = make_pipeline(StandardScaler(), quick)
    assert cross_val_score(scaled, FLOWERS, SPECIES, cv=2, scoring="roc_auc_ovr").min() > 0.95
    search = GridSearchCV(quick, {"cost": np.array([1e-6, 10])}, cv=2, scoring="neg_log_loss")
    assert search.fit(FLOWERS, SPECIES).best_params_ == {"cost": 10}
    words = make_pipeline(TfidfVectorizer(), clone(quick))
    words.fit(["a good film", "a bad film", "good fun", "bad plot"] * 5, ["+", "-"] * 10)
    assert words.predict(["so bad", "so good"]).tolist() == ["-", "+"]


def test_a_threshold_is_about_the_positive_label(quick):
    rows, labels = FLOWERS[50:, :2], np.where(SPECIES[50:] == 1, "1", "02")
    quick.set_params(positive_label="1", threshold={"probability": 0.8}).fit(rows, labels)
    is_sure = quick.predict_proba(rows)[:, 1] > 0.8
    assert 0 < is_sure.sum() < 40
    assert (quick.predict(rows) == "1").tolist() == is_sure.tolist()


def test_a_pickle_and_an_export_predict_with_nothing_left_on_the_server(quick, api, tmp_path):
    def stored():
        return [ok(api.get(f"/v1/{kind}?limit=1"))[kind] for kind in ("datasets", "runs", "sweeps")]

    before = [[one["id"] for one in page] for page in stored()]
    model = quick.set_params(keep=False).fit(FLOWERS, SPECIES)
    with pytest.raises(ValueError, match="cost"):
        clone(quick).set_params(keep=True, cost=-1).fit(FLOWERS, SPECIES)
    assert [[one["id"] for one in page] for page in stored()] == before
    model.export(tmp_path / "model.json")
    for same in (pickle.loads(pickle.dumps(model)), novikoff.load(tmp_path / "model.json")):
        assert (same.predict_proba(FLOWERS) == model.predict_proba(FLOWERS)).all()


def test_its_text_shows_what_was_set_but_not_the_key():
    shown = repr(novikoff.Classifier(folds=3, api_key="sesame"))
    assert shown == "Classifier(folds=3, api_key=...)"


SECRET = {"url": "http://me:swordfish@host:1", "api_key": "sesame"}


def test_no_text_of_it_or_around_it_shows_the_key_or_the_password():
    model = novikoff.Classifier(**SECRET)
    search = GridSearchCV(make_pipeline(StandardScaler(), model), {})
    for shown in (repr(model), repr(search), search._repr_html_()):
        assert "http://host:1" in shown
        assert not re.search("sesame|swordfish", shown)


def test_a_pickle_gives_the_key_and_the_password_to_workers_and_to_no_other_program(quick):
    search = GridSearchCV(quick, {"cost": [1]}, cv=2).fit(FLOWERS, SPECIES)
    for one in (search.estimator, search.best_estimator_):
        one.set_params(**SECRET)
    content = pickle.dumps(search)
    assert not re.search(b"sesame|swordfish", content)
    assert pickle.loads(content).estimator.get_params() == quick.get_params()
    assert clone(search.best_estimator_).api_key == "sesame"
    with ProcessPoolExecutor(1) as workers:  # Those of n_jobs.
        assert workers.submit(attrgetter(*SECRET), quick).result() == tuple(SECRET.values())
    code = (
        "import pickle, sys; model = pickle.load(sys.stdin.buffer);"
        "print(model.url, model.api_key, model.predict([[5, 3.5, 1.4, 0.2]]))"
    )
    told = subprocess.check_output(
        [sys.executable, "-c", code], input=pickle.dumps(search.best_estimator_)
    )
    assert told.split() == [b"http://host:1", b"None", b"[0]"]


def test_a_category_called_na_is_no_gap_and_a_grid_of_costs_needs_no_algorithm(server):
    rows = pd.DataFrame({"country": pd.Categorical(["NA", "ZA", None, "?"] * 50)})
    labels = rows["country"] == "NA"
    model = novikoff.Classifier(url=server.url, grid={"cost": [1, 10]}, folds=2).fit(rows, labels)
    assert model.score(rows, labels) == 1

import pytest
from sklearn.datasets import load_iris

from tests.support.client import LI_HANG, WAIT, bundled, ok, problem
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.service import Process, eventually
from tests.support.sql import querying


def go_on(api, run, **more):
    return api.post("/v1/train", json={"continue_from": run["id"]} | more, headers=WAIT)


@pytest.mark.parametrize(
    "params",
    [
        {"order": "shuffle", "seed": 3},
        {"predictor": "averaged", "standardize": True},
        {"order": "random_mistake", "predictor": "pocket", "class_weight": {"1": 2}},
        {"algorithm": "dual", "kernel": {"type": "polynomial"}},
        {"algorithm": "adaline", "order": "shuffle"},
        {"algorithm": "batch", "predictor": "best_epoch"},
    ],
)
def test_five_epochs_continued_to_ten_equal_ten(api, params):
    dataset = api.add(bundled(load_iris))["id"]
    whole, half = (api.train(dataset, max_epochs=epochs, **params) for epochs in (10, 5))
    continued = ok(go_on(api, half, max_epochs=10))
    assert api.run(half) == half
    api.delete(f"/v1/runs/{half['id']}")
    assert continued["classifiers"] == whole["classifiers"]
    assert continued["params"] == whole["params"] | {"continue_from": half["id"]}
    for label in "012":
        assert api.steps(continued, classifier=label, from_step=0) == api.steps(
            whole, classifier=label, from_step=0
        )
        assert api.epochs(continued, classifier=label) == api.epochs(whole, classifier=label)


def test_a_cancelled_run_goes_on_from_its_checkpoint(api):
    run = api.start_endless()
    problem(go_on(api, run), 409, "not ended")
    eventually(lambda: api.run(run)["progress"]["updates"] > 2_000_000)
    epochs = api.cancel(run)["progress"]["epoch"] + 10
    continued, whole = (
        ok(go_on(api, run, max_epochs=epochs)),
        api.train(run["dataset_id"], max_epochs=epochs),
    )
    assert continued["classifiers"] == whole["classifiers"]
    assert api.steps(continued, every=50_001) == api.steps(whole, every=50_001)


def test_a_run_with_nothing_left_to_do_is_refused(api):
    problem(go_on(api, api.train(LI_HANG), max_epochs=5000), 409, "nothing left", "converged")
    problem(go_on(api, api.train(LI_HANG, max_epochs=2)), 409, "raise it above 2")


@pytest.mark.one_database
def test_only_caps_name_and_dataset_may_differ(api):
    run = api.train(LI_HANG, max_epochs=2)
    problem(go_on(api, run, max_epochs=9, learning_rate=2), 422, "learning_rate and continue_from")
    assert ok(go_on(api, run, max_epochs=9, learning_rate=1, name="on"))["converged"]


def test_new_rows_start_a_new_trace_from_the_old_weights_and_encoding(api):
    first = api.upload(
        b"size,colour,label\n1,red,a\n2,red,a\n3,blue,b\n5,blue,b\n9,green,c\n8,green,c\n"
    )
    second = api.upload(b"colour,size,label\nred,7,c\nred,8,c\npink,1,b\npink,2,b\n")
    old = api.train(first["id"], standardize=True)
    new = ok(go_on(api, old, dataset_id=second["id"]))
    assert (new["labels"], new["dataset_id"], new["converged"]) == (
        ["a", "b", "c"],
        second["id"],
        True,
    )
    assert len(old["classifiers"]) == 3
    for one in old["classifiers"]:
        (start,) = api.steps(new, classifier=one["positive_label"], from_step=0, to_step=0)
        assert (start["weights"], start["bias"]) == (one["weights"], one["bias"])
    step = api.steps(new, classifier="c")[0]
    row = [{"size": [7, 8, 1, 2][step["row"]], "colour": ["red", "pink"][step["row"] // 2]}]
    assert api.predict(old, row, classifier="c")["scores"] == [[step["score"]]]
    assert api.predict(new, [[7, "red"], [1, "pink"]])["labels"] == ["c", "b"]
    for label in "ac":
        bound = api.bound(new, classifier=label)
        assert (bound["separable"], bound["applies"], len(bound["separator"]["weights"])) == (
            True,
            False,
            4,
        )


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("dataset", "words"),
    [
        ({"features": [[1], [2]], "labels": [1, -1]}, ["1 features", "2"]),
        ({"features": [[1, 1], [2, 2]], "labels": [1, 0]}, ["labels", "0"]),
        ({"features": [[1, 1], [2, 2]], "labels": [1, -1], "feature_names": ["a", "c"]}, ['"b"']),
    ],
)
def test_a_dataset_of_another_shape_is_refused(api, dataset, words):
    run = api.train(LI_HANG | {"feature_names": ["a", "b"]})
    problem(go_on(api, run, dataset=dataset), 422, *words)


@pytest.mark.one_database
def test_a_dual_run_cannot_move_to_other_rows(api):
    problem(go_on(api, api.train(LI_HANG, algorithm="dual"), dataset=LI_HANG), 422, "clash")


def test_one_new_row_is_enough_to_learn_from_but_not_to_start_on(api):
    new = ok(go_on(api, api.train(LI_HANG), dataset={"features": [[0, 5]], "labels": [-1]}))
    assert (new["converged"], api.predict(new, [[0, 5]])["labels"]) == (True, [-1])
    problem(api.start(new["dataset_id"]), 422, "two labels", "-1 (1)")


def test_sparse_rows_may_bring_new_features(api):
    old = api.train(api.upload(b"1 1:1\n-1 2:1\n")["id"], initial_weights=[0, 0])
    new = ok(go_on(api, old, dataset_id=api.upload(b"1 1:1 3:1\n-1 1:1 4:1\n")["id"]))
    assert api.steps(new, from_step=0)[0]["weights"] == [1, -1, 0, 0]
    assert (new["converged"], new["separable"]) == (True, True)


def test_sparse_files_must_count_their_features_alike(api):
    old, more = api.train(api.upload(b"1 0:1 2:1\n-1 1:1\n")["id"]), b"1 2:1\n-1 1:1\n"
    problem(go_on(api, old, dataset_id=api.upload(more)["id"]), 422, "index_base=0")
    new = ok(go_on(api, old, dataset_id=api.upload(more, index_base=0)["id"]))
    assert new["progress"]["updates"] == 0


def test_rows_to_predict_keep_the_first_layout(api):
    old = api.train(api.upload(b"a,b,label\n1,0,x\n0,1,z\n")["id"])
    new = ok(go_on(api, old, dataset_id=api.upload(b"label,B,A\nx,0,1\nz,1,0\n")["id"]))
    answer = api.post(f"/v1/runs/{new['id']}/predict", content=b"1,0,x\n0,1,z\n")
    assert ok(answer)["labels"] == ["x", "z"]


def test_the_job_copies_the_trace_even_if_the_first_run_is_deleted_meanwhile(
    tmp_path, database_url
):
    def chunks_by_run():
        return {run_id for (run_id,) in query("SELECT DISTINCT run_id FROM trace_chunks")}

    with embedded_with_worker(tmp_path, database_url) as api, querying(database_url) as query:
        half = api.train(bundled(load_iris), positive_label=1, max_epochs=5)
        steps = api.steps(half)
        api.worker.stop()
        body = {"continue_from": half["id"], "max_epochs": 10}
        continued = ok(api.post("/v1/train", json=body), 202)
        assert chunks_by_run() == {half["id"]}
        assert api.delete(f"/v1/runs/{half['id']}").status_code == 204
        assert api.steps(continued, to_step=len(steps)) == steps

        with Process(tmp_path, database_url, "worker"):
            whole = api.train(half["dataset_id"], positive_label=1, max_epochs=10)
            assert api.run(continued, wait=True)["classifiers"] == whole["classifiers"]
        assert api.steps(continued) == api.steps(whole)
        assert chunks_by_run() == {continued["id"], whole["id"]}


def test_cancelling_a_small_queued_continuation_concludes_it_at_once(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url) as api:
        parent = api.train(LI_HANG, max_epochs=2)
    with embedded(database_url) as api:
        queued = ok(
            api.post("/v1/train", json={"continue_from": parent["id"], "max_epochs": 9}), 202
        )
        cancelled = ok(api.post(f"/v1/runs/{queued['id']}/cancel"))
        assert (cancelled["separable"], api.steps(cancelled)) == (True, api.steps(parent))
        ok(api.post("/v1/train", json={"continue_from": queued["id"], "max_epochs": 9}), 202)


@pytest.mark.one_database
def test_a_column_that_the_first_file_left_out_is_refused(api):
    content = b"x,z,label\n1,5,a\n2,7,a\n8,6,b\n9,4,b\n"
    first = api.train(api.upload(content, drop="z")["id"])
    problem(api.start(api.upload(content)["id"], continue_from=first["id"]), 422, '"z"', "`drop`")

import json
from collections import Counter

import pytest
from click.testing import CliRunner

from novikoff.cli import main
from novikoff.runs import searching
from tests.support.client import LI_HANG, XOR, ok, openapi_document, problem
from tests.support.embedded import embedded
from tests.support.models import CANCER, IRIS

one_database = pytest.mark.one_database


def names(api, **query):
    return [run["name"] for run in api.pages("/v1/runs", "runs", **query)]


@pytest.mark.parametrize("few", [1, 1000], ids=["common terms", "rare terms"])
def test_runs_are_found_by_part_of_their_name_their_tags_and_their_rule(
    database_url, monkeypatch, few
):
    monkeypatch.setattr(searching, "_FEW", few)
    with embedded(database_url) as api:
        street = api.start(LI_HANG, name="Große Straße", tags={"team": "a:b", "n": "1"}).json()
        api.start(LI_HANG, name="100%_sure", tags={"team": "a:b"}, algorithm="batch")
        gone = api.start(LI_HANG, name="strasse, gone").json()
        api.start(LI_HANG)
        api.delete(f"/v1/runs/{gone['id']}")
        assert names(api, q="STRASSE") == names(api, tag=["team:a:b", "n:1"]) == ["Große Straße"]
        assert names(api, q="%_") == names(api, algorithm="batch") == ["100%_sure"]
        assert names(api, q="grosse sse") == names(api, q="straße", tag="n:2") == []
        assert names(api, tag="team:a:b", sort="created_at", limit=1) == [
            "Große Straße",
            "100%_sure",
        ]
        assert ok(api.get("/v1/runs?tag=team:a:b&total=true&limit=1"))["total"] == 2
        changed = ok(api.patch(f"/v1/runs/{street['id']}", json={"name": "Lane"}))
        assert (changed["tags"]["n"], names(api, q="strasse"), names(api, q="lan", tag="n:1")) == (
            "1",
            [],
            ["Lane"],
        )
        ok(api.patch(f"/v1/runs/{street['id']}", json={"tags": {"n": "2"}}))
        assert (names(api, tag="n:1"), names(api, tag="n:2")) == ([], ["Lane"])


def test_sorting_pages_through_ties_and_puts_runs_without_the_figure_last(api):
    dataset_id = api.add(CANCER)["id"]
    fields = [{"validation": {"folds": 2}, "max_epochs": n} for n in (1, 30, 1, 5)] + [
        {"max_epochs": 1}
    ] * 2
    runs = [api.train(dataset_id, name=str(at), **one) for at, one in enumerate(fields)]
    ranked = [run["name"] for run in sorted(runs[:4], key=lambda run: run["validation"]["roc_auc"])]
    for limit in (1, 3, 100):
        assert names(api, dataset_id=dataset_id, sort="roc_auc", limit=limit) == [*ranked, "5", "4"]
        assert names(api, dataset_id=dataset_id, sort="-roc_auc", limit=limit) == [
            *ranked[::-1],
            "5",
            "4",
        ]


@one_database
def test_a_bad_search_or_tag_names_its_cause(api):
    for query in ("tag=plain", "sort=size", "sort=f1&cursor=a_b"):
        problem(api.get(f"/v1/runs?{query}"), 422, query.split("&")[-1].split("=")[0])
    for tags in ({"a:b": "c"}, {"a": 1}, ["a"], dict.fromkeys(map(str, range(51)), "")):
        problem(api.start(LI_HANG, tags=tags), 422, "tags")


@one_database
def test_a_comparison_matches_weights_by_name(api):
    first = api.train(LI_HANG | {"feature_names": ["a", "b"]})
    second = api.train(LI_HANG | {"feature_names": ["c", "a"]}, learning_rate=3)
    found = ok(api.get(f"/v1/runs/{first['id']}/compare", params={"with": second["id"]}))
    assert found["params"][1:] == [{"name": "learning_rate", "value": 1, "other": 3}]
    assert {one["name"] for one in found["figures"]} == {"train_seconds"}
    weights = [(one["feature"], one["value"], one["other"]) for one in found["weights"]]
    assert weights == [(None, -3, -9), ("c", 0, 3), ("a", 1, 3), ("b", 1, 0)]
    curved = api.train(XOR, algorithm="dual", kernel={"type": "rbf"})
    found = ok(api.get(f"/v1/runs/{first['id']}/compare", params={"with": curved["id"]}))
    assert (found["weights"], "curved" in found["warnings"][-1]) == ([], True)


@pytest.mark.parametrize("params", [{}, {"algorithm": "soft_margin", "solver": "coordinate"}])
def test_corrections_are_counted_over_the_whole_trace(api, params):
    run = api.train(IRIS, **params, max_epochs=150, validation={"fraction": 0.2})
    steps = api.steps(run, classifier=1, limit=100_000)
    counts = Counter(s["row"] for s in steps if s["score"] * (1 if s["label"] == 1 else -1) <= 0)
    path = f"/v1/runs/{run['id']}/updates"
    api.get(path, params={"classifier": 1}, headers={"Prefer": "wait=60"})
    rows = api.pages(path, "rows", classifier=1, limit=7)
    assert [(one["row"], one["updates"]) for one in rows] == sorted(
        counts.items(), key=lambda p: (-p[1], p[0])
    )
    assert api.delete(path, params={"classifier": 1}).status_code == 204
    problem(api.get(path), 422, "classifier")


@one_database
def test_the_command_tags_finds_and_renames(server, tmp_path):
    def novikoff(*words):
        done = CliRunner().invoke(main, [*words, "--url", server.url])
        assert done.exit_code == 0, done.output
        return done.stdout

    (file := tmp_path / "a.csv").write_text("x,label\n0,a\n1,b\n")
    run_id = json.loads(novikoff("train", str(file), "--tag", "from:shell", "--json"))["run"]["id"]
    novikoff("runs", "rename", run_id, "by \x1b[2Jhand")
    assert "by \\x1b[2Jhand" in novikoff("runs", "list", "--tag", "from:shell")
    tagged = novikoff("runs", "tag", run_id, "a:b", "--remove", "from", "--json")
    assert json.loads(tagged)["tags"] == {"a": "b"}


@one_database
def test_a_mistyped_filter_is_refused_with_the_values_that_there_are(api):
    problem(api.get("/v1/runs?algorithm=soft-margin"), 422, "algorithm", "soft_margin")
    # What users name themselves has no fixed set of values.
    free = {"cursor", "q", "tag", "classifier", "features", "model", "with", "workspace"}
    open_ended = {
        parameter["name"]
        for path in openapi_document()["paths"].values()
        for parameter in path.get("get", {}).get("parameters", ())
        if parameter.get("in") == "query" and not parameter["name"].endswith("_id")
        if "string" in (schema := parameter["schema"].get("items", parameter["schema"]))["type"]
        if "enum" not in schema
    }
    assert open_ended == free

"""Postgres indexes no row of over 2,704 bytes, and yet all text that is valid can be stored."""

import json
import random

import sqlalchemy as sa

from novikoff.db.tables import Base
from tests.db.recording import FOLDER, restore
from tests.support.client import ok, problem
from tests.support.embedded import embedded
from tests.support.everything import OPERATOR, holder
from tests.support.models import point
from tests.support.service import Server

# All the indexed text that a user chooses. The test of the longest text reaches each.
CHOSEN = {
    "counters.labels",
    "evaluations.by_column",
    "feedback.model",
    "idempotency_keys.key",
    "model_names.name",
    "model_versions.name",
    "run_terms.term",
    "traffic.name",
}
OUR_OWN = {"api_keys.digest", "bounds.fingerprint", "counters.name", "runs.algorithm"}


def wide(count, seed=0):
    """Give characters of four bytes each, which do not compress."""
    return "".join(map(chr, random.Random(seed).choices(range(0x20000, 0x2A6D0), k=count)))


def narrow(count):
    return "".join(random.Random(0).choices("abcdefghijklmnopqrstuvwxyz0123456789", k=count))


def found(api, tag):
    return [run["id"] for run in api.pages("/v1/runs", "runs", tag=tag)]


def test_no_index_holds_text_that_has_not_been_thought_of():
    indexed = {
        f"{table.name}.{column.name}"
        for table in Base.metadata.tables.values()
        for index in (*table.indexes, *table.constraints)
        for column in index.columns
        if isinstance(column.type, sa.Text)
        and column.name not in ("id", "status", "workspace")
        and not column.name.endswith("_id")
    }
    assert indexed == CHOSEN | OUR_OWN


def test_the_longest_text_fits_every_index(tmp_path, database_url):
    with (
        Server(tmp_path, database_url, api_keys=OPERATOR) as server,
        holder(server, "long", workspace=narrow(64)) as api,
    ):
        key, column, labels = wide(64), wide(500), [wide(1000, seed) for seed in (1, 2)]
        rows = {"features": [[0], [1], [8], [9]], "labels": [labels[0]] * 2 + [labels[1]] * 2}
        once = {"Idempotency-Key": narrow(255)}
        made = api.post("/v1/datasets", json=rows | {"feature_names": [column]}, headers=once)
        dataset_id, tags = ok(made, 201)["id"], {key: wide(1000)}
        run = api.train(dataset_id, name=wide(1000), tags=tags)
        sweep = api.sweep(dataset_id, grid={"seed": [0]}, folds=2, tags=tags)
        assert found(api, f"{key}:{wide(1000)}") == [sweep["best_run_id"], run["id"]]

        changed = wide(999) + "a"
        ok(api.patch(f"/v1/runs/{run['id']}", json={"tags": {key: changed}}))
        assert found(api, f"{key}:{changed}") == [run["id"]]
        assert found(api, f"{key}:{wide(1000)}") == [sweep["best_run_id"]]
        assert found(api, f"{key}:{wide(999)}") == []

        path, by = f"/v1/runs/{run['id']}/evaluate", {"dataset_id": dataset_id, "by": column}
        assert ok(api.post(path, json=by))["by"] == column
        problem(api.post(path, json=by | {"by": wide(501)}), 422, "500")

        point(api, name := narrow(128), run)
        assert api.teach(name, [[0.5]], labels[:1])["status"] == "succeeded"
        ok(api.post(f"/v1/models/{name}/predict", json={"features": [[0]]}))
        assert labels[0][:200] in api.get("/metrics").text
        assert "Upkeep failed" not in server.log


def test_a_long_tag_that_a_release_indexed_whole_is_still_found(database_url):
    tables = json.loads((FOLDER / "0007.json").read_text())["tables"]
    run_id, tags = tables["runs"][0]["id"], [f"a:{'é' * count}" for count in (486, 487, 1000)]
    tables["run_terms"] += [{"term": f"default tag {tag}", "run_id": run_id} for tag in tags]
    restore(database_url, "0007", tables)
    with embedded(database_url) as api:
        assert [found(api, tag) for tag in tags] == [[run_id]] * 3

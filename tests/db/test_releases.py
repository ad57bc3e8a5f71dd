"""What an earlier release stored still opens, whole, and trains on."""

import json

import pytest

from tests.db.recording import FOLDER, continued, predicted, restore
from tests.support.client import ok
from tests.support.embedded import embedded_with_worker
from tests.upgrade.answers import changes


def test_the_newest_schema_has_a_record():
    newest = max(path.name[:4] for path in FOLDER.parents[2].glob("migrations/versions/*.py"))
    assert (FOLDER / f"{newest}.json").exists(), "Run `python -m tests.db.recording`."


def check_can_be_read(api, run_id, rows):
    ok(api.get(f"/v1/runs/{run_id}/terms"))
    path = f"/v1/runs/{run_id}/predict?include=contributions"
    answer = ok(api.post(path, json={"features": rows}))
    parts = [entry["contribution"] for entry in answer["contributions"][0]]
    assert answer["base_scores"][0] + sum(parts) == pytest.approx(max(answer["scores"][0]))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_recorded_database_gives_the_recorded_answers(tmp_path, database_url, path):
    record = json.loads(path.read_text())
    restore(database_url, path.stem, record["tables"])
    with embedded_with_worker(tmp_path, database_url) as api:
        for route, then in record["reads"].items():
            assert changes(then, ok(api.get(route))) == []
        for run_id, (rows, then) in record["predictions"].items():
            assert changes(then, predicted(api, run_id, rows)) == []
            check_can_be_read(api, run_id, rows)
        for run_id, then in record["continued"].items():
            assert changes(then, continued(api, run_id)) == []

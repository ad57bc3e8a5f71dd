"""Models and batches from before every model had a guard."""

import json

from tests.db.recording import FOLDER, restore
from tests.support.client import ok, problem
from tests.support.embedded import embedded

BEFORE, AFTER = "2000-01-01 00:00:00.000000", "2100-01-01 00:00:00.000000"


def batch(number, model, created_at, **more):
    return {
        "id": f"{number:028x}",
        "workspace": "default",
        "model": model,
        "number": number,
        "created_at": created_at,
        "status": "succeeded",
        "attempt": 1,
        "n_rows": 1,
        "rows": {"base64": ""},
        "warnings": "[]",
        "is_alone": False,
    } | more


def test_they_are_guarded_and_each_batch_stays_with_its_own_model(database_url):
    tables = json.loads((FOLDER / "0007.json").read_text())["tables"]
    (entry,), (version,) = tables["model_names"], tables["model_versions"]
    guard = {"dataset_id": tables["datasets"][0]["id"], "metric": "f1", "max_drop": 0.2}
    columns = {f"guard_{name}": value for name, value in guard.items()}
    tables["model_names"] = [
        entry | columns | {"guard_dataset_id": None},  # Its guard had been deleted.
        entry | columns | {"name": "guarded"},
    ]
    tables["model_versions"].append(version | {"name": "guarded"})
    tables["feedback"] = earlier, orphan, switched_to, held = [
        batch(1, "kept", BEFORE, outcome="held"),
        batch(2, "gone", AFTER, status="queued", job_id="lost"),
        batch(3, "kept", AFTER, outcome="held", run_id=entry["run_id"]),
        batch(4, "kept", AFTER, outcome="held", run_id=tables["runs"][-2]["id"]),
    ]
    restore(database_url, "0007", tables)
    with embedded(database_url) as api:
        default = {"dataset_id": None, "metric": "accuracy", "max_drop": 0.02}
        assert ok(api.get("/v1/models/kept/guard")) == default
        assert ok(api.get("/v1/models/guarded/guard")) == guard
        listed = api.pages("/v1/models/kept/feedback", "feedback")
        assert [(one["id"], one["outcome"], one["version"]) for one in listed] == [
            (held["id"], "held", None),
            (switched_to["id"], "published", 1),
        ]
        assert api.learned(orphan)["error"] == "The model was deleted."
        problem(api.post(f"/v1/feedback/{earlier['id']}/publish"), 409, "was deleted")
        problem(api.put("/v1/models/kept", json={"run_id": held["run_id"]}), 409, "held this run")

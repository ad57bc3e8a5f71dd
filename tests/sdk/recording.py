"""Record what a release exports and predicts, for `novikoff.load` to be held to.

Start the release's server, and run `python -m tests.sdk.recording VERSION URL`.
"""

import json
import sys
from pathlib import Path

import httpx

from tests.support.models import SHIRT_ROWS, SHIRTS, reviews

FOLDER = Path(__file__).with_name("releases")

_THREE = b"a,b,label\n" + b"".join(b"%d,%d,%d\n" % (n % 7, n % 3 * 2, n % 3) for n in range(18))
_POINTS = [[0, 0], [3, 1.5], [6, 4], [2, 3]]
_RBF = {"type": "rbf", "gamma": 0.3}
_FROM_THE_FIRST = {
    "categories and gaps": (SHIRTS, {}, {"standardize": True}, SHIRT_ROWS),
    "against the rest": (_THREE, {}, {"positive_label": 1}, _POINTS),
    "kernel": (_THREE, {}, {"algorithm": "dual", "kernel": _RBF}, _POINTS),
    "sparse": (b"1 1:3 3:2\n-1 2:1\n", {}, {}, [[3, 0, 2], [0, 5, 0]]),
}
_FROM_THE_SECOND = {
    "validated": (_THREE, {}, {"validation": {"folds": 2}}, _POINTS),
    "landmarks": (_THREE, {}, {"kernel": _RBF, "landmarks": 4, "standardize": True}, _POINTS),
    "text and a threshold": (
        reviews(16),
        {"text": "review"},
        {"validation": {"folds": 2}, "threshold": {"probability": 0.6}},
        [[1, "not good"], [5, "A good film"], [2, "not bad"], [3, ""]],
    ),
}


def record(version, url):
    recorded = {}
    with httpx.Client(base_url=url, timeout=300, trust_env=False) as http:

        def call(method, path, **options):
            answer = http.request(method, path, headers={"Prefer": "wait=60"}, **options)
            return answer.raise_for_status().json()

        runs = _FROM_THE_FIRST | ({} if version == "0.1.0" else _FROM_THE_SECOND)
        for name, (file, options, params, rows) in runs.items():
            dataset = call("POST", "/v1/datasets", content=file, params=options)
            fields = {"dataset_id": dataset["id"], "max_epochs": 5} | params
            run = call("POST", "/v1/train", json=fields)
            while run["status"] in ("queued", "running"):
                run = call("GET", f"/v1/runs/{run['id']}")
            recorded[name] = {
                "export": call("GET", f"/v1/runs/{run['id']}/export"),
                "rows": rows,
                "answer": call("POST", f"/v1/runs/{run['id']}/predict", json={"features": rows}),
            }
    (FOLDER / f"{version}.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    record(*sys.argv[1:])

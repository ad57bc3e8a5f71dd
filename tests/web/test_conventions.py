import re

import pytest
from openapi_spec_validator import validate

from novikoff.server.app import openapi_yaml
from tests.support.client import LI_HANG, ROOT, WAIT, ok, openapi_document, problem
from tests.support.models import named

DOCUMENT = openapi_document()


def test_openapi_yaml_is_what_the_code_generates():
    assert (ROOT / "openapi.yaml").read_text() == openapi_yaml(), "Run `make openapi`."


def test_openapi_yaml_is_valid_and_keeps_exclusive_minimums():
    validate(DOCUMENT)
    rate = DOCUMENT["components"]["schemas"]["TrainRequest"]["properties"]["learning_rate"]
    assert (rate["exclusiveMinimum"], "minimum" in rate) == (0, False)


def test_the_documented_examples_work(api):
    run = api.train(LI_HANG)
    name, tried = named(api, run), 0
    for path, operations in DOCUMENT["paths"].items():
        body = operations.get("post", {}).get("requestBody", {})
        for example in (
            body.get("content", {}).get("application/json", {}).get("examples", {}).values()
        ):
            url = path.format(run_id=run["id"], dataset_id=run["dataset_id"], name=name)
            ok(api.post(url, json=example["value"], headers=WAIT))
            tried += 1
    assert tried >= 8


@pytest.mark.one_database
def test_the_docs_page_needs_nothing_from_elsewhere(api):
    page = api.get("/docs")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(assets) >= 2
    assert all(asset.startswith("docs/") and api.get(asset).is_success for asset in assets)
    assert '"validatorUrl": null' in page.text
    assert ok(api.get("/openapi.json")) == DOCUMENT


@pytest.mark.parametrize("unknown", ["0" * 28, "nothing", "%00"])
def test_an_unknown_id_is_404_on_every_route(api, unknown):
    with_ids = {path: one for path, one in DOCUMENT["paths"].items() if "_id}" in path}
    assert with_ids
    for path, operations in with_ids.items():
        for method in operations.keys() - {"parameters"}:
            body = {"features": [[1]]} if path.endswith("predict") else None
            body = {"dataset_id": unknown} if path.endswith("evaluate") else body
            body = {"name": "new"} if method == "patch" else body
            url = re.sub(r"{\w+}", unknown, path)
            url += "?with=other" * url.endswith("/compare")
            problem(api.request(method, url, json=body, headers=WAIT), 404, "There is no")
    problem(api.start(unknown), 404, "no dataset")


@pytest.mark.one_database
def test_errors_of_http_itself_are_problems_too(api):
    problem(api.get("/v1/nothing"), 404, "/docs")
    wrong_method = api.get("/v1/train")
    problem(wrong_method, 405, "POST")
    assert "POST" in wrong_method.headers["Allow"]
    problem(api.post("/v1/train", data={"a": "1"}), 415, "application/json")
    problem(api.post("/v1/train", json=[1]), 422, "object")
    problem(
        api.post("/v1/train", json={"dataset": LI_HANG}, params={"max_epochs": 5}),
        422,
        "max_epochs",
    )


@pytest.mark.one_database
def test_every_answer_that_depends_on_prefer_says_so(api):
    run = api.train(LI_HANG)
    known = {"run_id": run["id"], "dataset_id": run["dataset_id"]}
    asked = 0
    for path, operations in openapi_document()["paths"].items():
        for method in operations.keys() - {"parameters"}:
            if any(one["name"] == "Prefer" for one in operations[method].get("parameters", [])):
                url = re.sub(r"{(\w+)}", lambda name: known.get(name[1], "0" * 28), path)
                body = (
                    {"dataset_id": run["dataset_id"]} if re.search("evaluate|train", url) else None
                )
                for headers in ({}, {"Prefer": "wait=1"}):
                    response = api.request(method, url, json=body, headers=headers)
                    assert response.headers.get("Vary") == "Prefer", (method, url, response.text)
                asked += 1
    assert asked >= 12
    assert "Vary" not in api.get("/v1/rules").headers


@pytest.mark.one_database
def test_a_problem_has_the_same_title_on_every_python(api):
    assert problem(api.post("/v1/train", json={}), 422)["title"] == "Unprocessable Entity"

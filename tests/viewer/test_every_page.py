"""What must hold on every page: on a phone, by keyboard, for a reader, and behind a proxy."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.support.client import WAIT, bundled, ok
from tests.support.models import named, point
from tests.support.service import Server
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser

KEY = "open-sesame"
PREFIX = "/tools/novikoff"
HARMLESS = ("Predict", "Another row", "Copy", "Save as", "Previous", "Next", "Use another key")
HARMLESS += ("Play", "‹", "›", "Zoom", "All steps", "Go to", "CSV", "NDJSON", "Parquet", "JSON")
HARMLESS += ("ONNX", "Download the rows", "Look again", "Print", "Show", "Back to")
HARMLESS += ("x0", "x1", "x2", "x3")
CONTROLS = """[...document.querySelectorAll("a, button, input, select, textarea, summary")]
  .filter((one) => one.checkVisibility() && !one.disabled)"""


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("keyed"), "", api_keys=KEY) as server:
        server.api.headers["Authorization"] = f"Bearer {KEY}"
        yield server


@pytest.fixture(scope="module")
def pages(keyed):
    """The query of each page, and a heading that it ends with."""
    api = keyed.api
    run = api.train(bundled(load_iris), name="n" * 150, max_epochs=5)
    dataset = run["dataset_id"]
    asked = {"dataset_id": dataset, "grid": {"max_epochs": [2, 5]}}
    sweep = ok(api.post("/v1/sweeps", json=asked, headers=WAIT))
    audit = {"positive_label": 2}
    ok(api.post(f"/v1/datasets/{dataset}/audit", json=audit, headers=WAIT))
    point(api, model := named(api, run), {"id": sweep["best_run_id"]})
    scoring = api.score(dataset, model=model)
    return {
        "": "Runs",
        "page=datasets": "Datasets",
        "page=models": "Models",
        f"run={run['id']}&view=pair": "Downloads",
        f"run={sweep['best_run_id']}": "Downloads",
        f"compare={run['id']}&with={sweep['best_run_id']}": "Figures",
        f"sweep={sweep['id']}": "heaviest features",
        f"dataset={dataset}": "suspect rows",
        f"model={model}&scoring={scoring['id']}": "Versions",
    }


def walk(visit, pages, key=KEY):
    visit.page.add_init_script(f"sessionStorage.setItem('novikoff-key', '{key}')")
    for query, heading in pages.items():
        visit.page.goto(f"{visit.url}/?{query}")
        visit.settle(heading)
        if not query and key == KEY:
            visit.upload("some.csv", "width,height,label\n3,3,1\n4,3,1\n1,1,-1\n")
            visit.by_hand()
        yield query


def test_nothing_is_wider_than_a_phone(browser, keyed, pages):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    with Visit(browser, keyed.url, **phone) as visit:
        for query in walk(visit, pages):
            assert visit.page.evaluate("document.documentElement.scrollWidth") == 360, query


@pytest.mark.parametrize("width", [360, 1280])
def test_the_buttons_of_lists_and_of_publishing_are_in_sight(browser, keyed, pages, width):
    run = keyed.api.start_endless(name="n" * 150, tags={"about": "t" * 100})
    lists = {"": "Cancel", "page=datasets": "Delete", "page=models": "Publish"}
    lists[next(query for query in pages if query.startswith("model="))] = "Roll back"
    keyed.api.upload(b"x,label\n1,a\n2,b\n", name="d" * 150)
    with Visit(browser, keyed.url, viewport={"width": width, "height": 700}) as visit:
        for query in walk(visit, {query: pages[query] for query in lists}):
            box = visit.page.get_by_role("button", name=lists[query]).first.bounding_box()
            assert 0 < box["x"] < width - box["width"], query
    keyed.api.cancel(run)


def test_the_tab_key_reaches_every_control_and_each_has_a_name(browser, keyed, pages):
    with Visit(browser, keyed.url) as visit:
        page = visit.page
        for query in walk(visit, pages):
            page.evaluate(f"""window.left = new Set({CONTROLS});
              addEventListener("focusin", ({{ target }}) => left.delete(target));
              document.querySelector("a").focus()""")
            for _ in range(page.evaluate("left.size") + page.locator("[tabindex]").count() + 5):
                page.keyboard.press("Tab")
            assert page.evaluate("[...left].map((one) => one.outerHTML)") == [], query
            is_unnamed = "(one) => !(one.ariaLabel || one.labels?.length || one.innerText)"
            assert page.evaluate(f"{CONTROLS}.filter({is_unnamed}).length") == 0, query


def test_a_key_that_may_only_read_sees_no_button_that_would_fail(browser, keyed, pages):
    reader = ok(keyed.api.post("/v1/keys", json={"name": "reader", "role": "read"}), 201)["key"]
    run = keyed.api.start_endless()
    with Visit(browser, keyed.url) as visit:
        for query in walk(visit, {f"run={run['id']}": "Training"} | pages, reader):
            buttons = visit.page.get_by_role("button").all_inner_texts()
            assert [text for text in buttons if not text.startswith(HARMLESS)] == [], query
            expect(visit.page.locator("[type=file]")).to_have_count(0)
            if "Predict" in buttons:
                visit.press("Predict")
                visit.fact("Predicted").wait_for()
    ok(keyed.api.post(f"/v1/runs/{run['id']}/cancel"))


@pytest.fixture
def proxy(keyed):
    """Passes on what lies under the prefix, without it, and knows nothing else."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(f"{PREFIX}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, headers = self.path.removeprefix(PREFIX), dict(self.headers)
            answer = upstream.request(self.command, path, content=body, headers=headers)
            self.send_response(answer.status_code)
            for name in ("Content-Type", "Content-Security-Policy", "Location"):
                if name in answer.headers:
                    self.send_header(name, answer.headers[name])
            self.end_headers()
            return self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with (
        httpx.Client(base_url=keyed.url, timeout=None, trust_env=False) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server,
    ):
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        server.shutdown()


def test_every_page_and_link_works_under_a_path_prefix(browser, proxy, pages):
    with Visit(browser, proxy) as visit:
        for query in walk(visit, pages):
            links = visit.page.evaluate("[...document.links].map((link) => link.href)")
            assert [link for link in links if not link.startswith(f"{proxy}/")] == [], query
        visit.page.goto(f"{proxy}/viewer/index.html?page=models")
        visit.settle("Models")
        assert visit.page.url == f"{proxy}/?page=models"


@pytest.mark.parametrize("address", ["/docs", "/docs/", "/docs/index.html"])
def test_the_docs_page_tries_a_route_under_a_path_prefix(browser, proxy, address):
    with Visit(browser, proxy) as visit:
        visit.page.goto(proxy + address)
        visit.page.get_by_role("button", name="GET /healthz Say").click()
        visit.press("Try it out")
        with visit.page.expect_response("**/healthz") as asked:
            visit.press("Execute")
        assert (asked.value.url, asked.value.status) == (f"{proxy}/healthz", 200)

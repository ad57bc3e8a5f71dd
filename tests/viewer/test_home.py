import pytest
from playwright.sync_api import expect

from tests.support.client import LI_HANG, XOR, ok
from tests.support.service import Server
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
LINK = "<a href='/x'>a</a>&amp;"


def test_upload_train_and_scrub_to_step_3(visit, page):
    page.goto("/")
    visit.upload("points.csv", "width,height,label\n3,3,1\n4,3,1\n1,1,-1\n")
    expect(page.get_by_role("list", name="Labels")).to_have_text(
        "-1 1 row 1 2 rows", use_inner_text=True
    )
    visit.by_hand()
    visit.press("Train")
    visit.settle()
    expect(visit.verdict).to_contain_text("Converged")
    expect(visit.state).to_have_text("w = (1, 1), b = −3")
    page.get_by_role("slider", name="Step").focus()
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(visit.state).to_have_text("w = (1, 1), b = −1")
    page.wait_for_url("**step=3")
    page.reload()
    visit.settle()
    expect(visit.state).to_have_text("w = (1, 1), b = −1")
    line, ring = (visit.drawn("After step 3", name) for name in ("boundary", "corrected"))
    assert [x + y for x, y in zip(line["x"], line["y"], strict=True)] == pytest.approx([1, 1])
    assert (ring["x"], ring["y"]) == ([1], [1])


def test_xor_shows_its_cycle_and_four_witness_rows(visit, page):
    page.goto("/")
    page.get_by_role("button", name="XOR").click()
    visit.press("Train")
    visit.settle()
    expect(visit.verdict).to_contain_text("Not separable")
    assert visit.table("Witness rows") == [
        ["0", "0", "0.25", "0", "0"],
        ["1", "1", "0.25", "0", "1"],
        ["2", "1", "0.25", "1", "0"],
        ["3", "0", "0.25", "1", "1"],
    ]
    assert visit.drawn("No separator exists", "witness")["x"] == [0, 0, 1, 1]
    turn = [cells[2] for cells in visit.table("One turn of the cycle")]
    assert turn == ["(0, 0)", "(0, 0)", "(0, 1)", "(1, 1)", "(0, 0)"]
    assert len(visit.table("Most corrected rows")) == 4
    visit.press("Go to the cycle's start")
    expect(visit.figure("At the start")).to_be_visible()


def test_markup_in_labels_and_names_stays_text(visit, page):
    page.goto("/")
    rows = "".join(f"{x},{y},{MARKUP if x == y else LINK}\n" for x, y in XOR["features"])
    visit.upload(f"{MARKUP}.csv", f"{LINK},{MARKUP},label\n{rows}")
    expect(page.get_by_role("list", name="Labels")).to_contain_text(MARKUP)
    visit.by_hand()
    visit.press("Train")
    visit.settle()
    scene = visit.figure("After step")
    expect(page.locator("h1")).to_have_text(f"{MARKUP}.csv")
    expect(scene.locator(".xtitle")).to_have_text(LINK)
    expect(scene.locator(".ytitle")).to_have_text(MARKUP)
    expect(scene.locator("ul")).to_contain_text(MARKUP)
    scene.locator("[data-name=corrected]").hover(force=True)
    expect(scene.locator(".tip")).to_have_text(f"Row 3: {MARKUP}")
    visit.figure("Weights").locator(".plot").hover()
    expect(visit.figure("Weights").locator(".tip")).to_contain_text(LINK)
    expect(page.locator("main img, a[href='/x']")).to_have_count(0)
    visit.follow(f"{MARKUP}.csv")
    assert [cells[0] for cells in visit.table("Columns")] == [LINK, MARKUP]
    expect(page.locator("main img, a[href='/x']")).to_have_count(0)
    page.goto("/")
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)


def test_another_label_column_reads_the_file_again_and_leaves_no_copy(visit, page, api):
    page.goto("/")
    visit.upload("kinds.csv", "id,kind,size,big\n1,a,1,no\n2,b,2,no\n3,a,3,yes\n4,b,4,yes\n")
    options = page.get_by_label("Label column").locator("option")
    expect(options).to_have_text(["id", "kind", "size", "big"])
    visit.by_hand()
    page.get_by_label("Most epochs").fill("77")
    page.get_by_label("Most epochs").blur()
    visit.choose("Label column", "kind")
    expect(page.get_by_role("list", name="Labels")).to_have_text(
        "a 2 rows b 2 rows", use_inner_text=True
    )
    expect(page.get_by_label("Most epochs")).to_have_value("77")
    assert [one["name"] for one in api.pages("/v1/datasets", "datasets")].count("kinds.csv") == 1


def test_a_refused_file_says_why_and_offers_the_likely_labels(visit, page):
    page.goto("/")
    visit.upload("sizes.csv", "kind,size\n" + "".join(f"{'ab'[n % 2]},{n}.5\n" for n in range(99)))
    expect(page.get_by_role("alert")).to_contain_text("looks continuous")
    visit.choose("Label column", "kind")
    expect(page.get_by_role("button", name="Find the best model")).to_be_visible()
    visit.was_refused(422)


def test_integers_past_two_to_the_53_are_kept_whole(visit, page, api):
    big = 2**60 + 1
    page.goto("/")
    visit.upload("big.csv", f"x,label\n-1,{big}\n1,{big + 2}\n")
    visit.choose("Positive label", str(big))
    visit.by_hand()
    page.get_by_text("More options").click()
    visit.choose("Order of rows", "Shuffled")
    page.get_by_label("Seed").fill(str(big))
    visit.press("Train")
    visit.settle()
    params = ok(api.get("/v1/runs"))["runs"][0]["params"]
    assert (params["positive_label"], params["seed"]) == (big, big)
    expect(visit.figure("After step").locator("ul")).to_contain_text(
        f"●label {big}▲label {big + 2}"
    )


def test_runs_are_filtered_and_paged(visit, page, api):
    for number in range(11):
        api.train(LI_HANG, name=f"easy {number}")
    api.train(XOR, name="hard")
    page.goto("/")
    first = page.locator(".runs tbody tr").first
    expect(first).to_contain_text("hard✕Not separableSucceeded–50%")
    visit.choose("Verdict", "Converged")
    expect(first).to_contain_text("easy 10")
    visit.press("Next")
    expect(first).to_contain_text("easy 0")
    visit.press("Previous")
    expect(first).to_contain_text("easy 10")
    visit.choose("Status", "Queued")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_a_key_is_asked_for_and_goes_with_downloads(browser, tmp_path):
    with (
        Server(tmp_path, "", api_keys="open-sesame") as server,
        Visit(browser, server.url) as visit,
    ):
        page = visit.page
        page.goto("/")
        page.get_by_label("API key", exact=True).fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("does not know that key")
        page.get_by_label("API key", exact=True).fill("open-sesame")
        page.keyboard.press("Enter")
        expect(page.get_by_text("No runs yet")).to_be_visible()
        page.get_by_role("button", name="AND One line").click()
        visit.press("Train")
        visit.settle()
        with page.expect_download() as saved:
            visit.press("Trace as CSV")
        assert len(saved.value.path().read_text().splitlines()) == 1 + 19
        assert not any("open-sesame" in url for url in visit.requests)
        visit.was_refused(401)

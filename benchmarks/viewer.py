"""How long the viewer takes to open Sonar's 2.7-million-step run, and what it transfers.

NOVIKOFF_TEST_DATA=folder-with-sonar.csv python -m benchmarks.viewer

Times count from the start of navigation, in headless Chromium.
"""

import os
import statistics
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.results import agree
from benchmarks.service import running
from tests.viewer import chromium

ROUNDS = 5
STEPS = 2_729_231
PLOTS = 8

# Times are the page's own, from the start of navigation, so Playwright's polling is not in them.
_WATCH = """
window.opened = new Promise((resolve) => {
  const seen = {};
  const drawn = (kind) => document.querySelectorAll(`figure${kind}:not([aria-busy])`).length;
  new MutationObserver(() => {
    const now = performance.now() / 1000;
    if (document.querySelector(".verdict")) seen.verdict ??= now;
    if (drawn(".scene") === 2) seen.boundary ??= now;
    if (drawn("") === PLOTS || document.querySelector(".error")) resolve({ ...seen, all: now });
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
});
""".replace("PLOTS", str(PLOTS))

_TRANSFERRED = """() => {
  const entries = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
  const isData = (entry) => entry.name.includes("/v1/");
  const megabytes = (some) => some.reduce((sum, entry) => sum + entry.transferSize, 0) / 1e6;
  const data = megabytes(entries.filter(isData));
  return { data, page: megabytes(entries) - data };
}"""

Figures = dict[str, float]


def open_run(page: Page, url: str) -> Figures:
    page.goto("about:blank")
    page.goto(url)
    figures: Figures = page.evaluate("window.opened") | page.evaluate(_TRANSFERRED)
    agree(page.locator(".plot > svg").count(), PLOTS)
    return figures


def two_visits(browser: Browser, url: str) -> tuple[Figures, Figures]:
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.add_init_script(_WATCH)
        page = context.new_page()
        return open_run(page, url), open_run(page, url)


def line(name: str, visits: tuple[Figures, ...]) -> str:
    units = {"verdict": "s", "boundary": "s", "all": "s", "data": "MB", "page": "MB"}
    cells = (f"{statistics.median(one[key] for one in visits):.2f} {units[key]}" for key in units)
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    folder = os.environ.get("NOVIKOFF_TEST_DATA")
    if not folder:
        sys.exit("Set NOVIKOFF_TEST_DATA to the folder that holds sonar.csv.")
    program = chromium.find() or sys.exit(chromium.MISSING)
    with running() as service:
        dataset_id = service.upload((Path(folder) / "sonar.csv").read_bytes())
        run = service.train(dataset_id, max_epochs=300_000)
        agree(run["progress"]["updates"], STEPS)
        with chromium.launched(program) as browser:
            rounds = [two_visits(browser, f"{service.url}/?run={run['id']}") for _ in range(ROUNDS)]
    first, later = zip(*rounds, strict=True)
    print("| Visit | Verdict | Boundary | All plots | Data | Page |")
    print("|---|---|---|---|---|---|")
    print(line("First", first), line("Later", later), sep="\n")
    print(f"\nMedians of {ROUNDS}. Load average: {os.getloadavg()[0]:.1f}.")


if __name__ == "__main__":
    main()

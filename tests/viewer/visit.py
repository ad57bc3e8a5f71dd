"""A person's visit to the viewer, with a record of all that went wrong on the way."""

from playwright.sync_api import expect

# The first kernel run compiles its loops.
PATIENCE_MS = 180_000

expect.set_options(timeout=PATIENCE_MS)


class Visit:
    def __init__(self, browser, url, **options):
        self.url, self.errors, self.requests = url, [], []
        self.page = page = browser.new_page(base_url=url, **options)
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.page.close()
        if not failure:
            assert self.errors == []
            assert [url for url in self.requests if not url.startswith(f"{self.url}/")] == []

    def was_refused(self, status):
        """Chromium logs each refusal as an error. Take those that the test brought about."""
        others = [error for error in self.errors if f"status of {status}" not in error]
        assert others != self.errors
        self.errors[:] = others

    def open(self, run, query=""):
        self.page.goto(f"/?run={run['id']}{query}")
        self.settle()

    def settle(self):
        self.page.get_by_role("heading", name="Downloads").wait_for()
        expect(self.page.locator("[aria-busy], .loading")).to_have_count(0)
        assert self.page.get_by_role("alert").all_inner_texts() == []

    def upload(self, name, text):
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        self.page.set_input_files("[type=file]", file)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)

    def figure(self, title):
        return self.page.locator("figure", has=self.page.get_by_role("heading", name=title))

    def drawn(self, title, name):
        """Give what Plotly holds for one trace of a figure."""
        return (
            self.figure(title)
            .locator(".js-plotly-plot")
            .evaluate("(plot, name) => plot.data.find((trace) => trace.name === name)", name)
        )

    def table(self, name):
        rows = self.page.get_by_role("region", name=name, exact=True).locator("tbody tr")
        return [row.locator("td").all_inner_texts() for row in rows.all()]

    @property
    def state(self):
        return self.page.locator(".state")

    @property
    def verdict(self):
        return self.page.locator(".verdict")

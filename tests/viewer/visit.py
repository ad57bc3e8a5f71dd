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

    def settle(self, heading="Downloads"):
        self.page.get_by_role("heading", name=heading).first.wait_for()
        expect(self.page.locator("[aria-busy], .loading")).to_have_count(0)
        assert self.page.get_by_role("alert").all_inner_texts() == []

    def upload(self, name, text):
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        self.page.set_input_files("[type=file]", file)

    def by_hand(self):
        self.page.get_by_text("Choose a rule by hand").click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)

    def figure(self, title):
        return self.page.locator("figure", has=self.page.get_by_role("heading", name=title))

    def drawn(self, title, name):
        """Give the values of one layer of a figure, which must be in its SVG too."""
        plot = self.figure(title).locator(".plot")
        assert plot.locator(f'[data-name="{name}"] path').first.get_attribute("d")
        return plot.evaluate("(plot, to) => plot.content.layers.find((it) => it.name === to)", name)

    def drag(self, title, right, down=0):
        plot = self.figure(title).locator(".plot")
        plot.scroll_into_view_if_needed()
        box = plot.bounding_box()
        self.page.mouse.move(box["x"] + 200, box["y"] + 80)
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + 200 + right, box["y"] + 80 + down, steps=4)
        self.page.mouse.up()

    def fact(self, name):
        return self.page.locator(f"dt:text-is('{name}') + dd")

    def table(self, name):
        rows = self.page.get_by_role("region", name=name, exact=True).locator("tbody tr")
        rows.first.wait_for()
        return [row.locator("td").all_inner_texts() for row in rows.all()]

    @property
    def state(self):
        return self.page.locator(".state")

    @property
    def verdict(self):
        return self.page.locator(".verdict")

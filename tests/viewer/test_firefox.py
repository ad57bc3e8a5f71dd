"""The main paths in Firefox, through Selenium, since Playwright drives only its own build."""

import shutil
import uuid

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import element_to_be_clickable
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.planted import CURVES, as_csv, planted
from tests.support.service import eventually, lacking
from tests.viewer.parcels import FLIPPED, parcels
from tests.viewer.visit import PATIENCE_MS

pytestmark = pytest.mark.browser


class Firefox(webdriver.Firefox):
    def find(self, path):
        waiting = WebDriverWait(self, PATIENCE_MS / 1000, 0.1, [StaleElementReferenceException])
        return waiting.until(element_to_be_clickable((By.XPATH, path)))

    def see(self, text):
        return self.find(f'//main//*[text()="{text}"]')

    def settle(self):
        self.find("//main[not(.//*[@aria-busy or @class='loading'])]")
        assert [one.text for one in self.find_elements(By.CSS_SELECTOR, "[role=alert]")] == []

    def press(self, text):
        self.see(text)
        self.settle()
        self.see(text).click()

    def upload(self, path, text):
        path.write_text(text)
        self.see("choose one")
        self.find_element(By.CSS_SELECTOR, "[type=file]").send_keys(str(path))

    def saved(self, button, path):
        """The file is there, and empty, until the download has ended."""
        self.press(button)
        eventually(lambda: path.exists() and path.stat().st_size, PATIENCE_MS / 1000)
        return path.read_text()


@pytest.fixture
def firefox(site, tmp_path):
    program, driver = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    )
    if not (program and driver):
        lacking("No Firefox: install it, and geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("network.proxy.type", 0)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with Firefox(options, webdriver.FirefoxService(driver)) as launched:
        launched.get(site.url)
        yield launched


def test_a_file_becomes_a_served_model(firefox, tmp_path):
    firefox.upload(tmp_path / "parcels.csv", parcels())
    firefox.press("Find the best model")
    firefox.press("Open the best model")
    firefox.see("100% right on held-out rows")
    firefox.see("Downloads")
    firefox.settle()
    drawn = firefox.find_elements(By.CSS_SELECTOR, "[data-name=rows] path")
    assert max(one.rect["width"] for one in drawn) > 100
    firefox.find("//form[@aria-label='Publish']//input").send_keys(uuid.uuid4().hex)
    firefox.press("Publish")
    firefox.see("Versions")
    firefox.press("Predict")
    assert firefox.find("//dt[.='Predicted']/../dd").text == "small"
    heavy = "".join(f"P{n},{1000 + n},{n % 11}\n" for n in range(120))
    firefox.upload(tmp_path / "heavy.csv", f"id,mass,length\n{heavy}")
    firefox.see("1 column has drifted")
    scored = firefox.saved("Save as CSV", tmp_path / "heavy-scored.csv").splitlines()
    assert [line.split(",")[1:3] for line in scored[1:]] == [[f"P{n}", "large"] for n in range(120)]


def test_flipped_labels_are_fixed(firefox, tmp_path):
    firefox.upload(tmp_path / "parcels.csv", parcels(FLIPPED))
    firefox.press("Open the dataset, to audit its labels")
    firefox.press("Audit the labels")
    firefox.see("Not separable: the best boundary gets 3 rows wrong")
    firefox.press("Choose the suggested label for the likely ones")
    firefox.see("3 rows to relabel, 0 rows to drop.")
    firefox.press("Apply, as a new revision")
    firefox.see("Separable")
    assert firefox.find("//dt[.='Relabelled']/../dd").text == "3"
    assert firefox.saved("Download the rows", tmp_path / "parcels-revised.csv") == parcels()


def test_curves_are_drawn_and_costs_give_a_threshold(firefox, site, api):
    dataset = api.upload(as_csv(*planted(1500)[:2]))
    run = api.train(dataset["id"], **CURVES, pairs=1, validation={"folds": 3})
    firefox.get(f"{site.url}/?run={run['id']}")
    firefox.press("Predict")
    firefox.find("//*[contains(@class, 'heat')]//td[@aria-current]")
    curves = firefox.find_elements(By.CSS_SELECTOR, "[data-name=curve] path")
    assert min(one.rect["width"] for one in curves) > 100
    firefox.find("//input[@name='false_positive']").send_keys("1", Keys.TAB, "4")
    firefox.press("Train with this threshold")
    firefox.find("//h1[contains(., 'costs 1 to 4')]")
    firefox.find("//p[starts-with(., 'As it is') and contains(., 'probability of 20%')]")

"""The machine's own Chromium and Firefox, driven by Playwright."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Playwright, sync_playwright

_PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}


def find(kind: str) -> str | None:
    found = filter(None, map(shutil.which, _PROGRAMS[kind]))
    return os.environ.get(f"NOVIKOFF_TEST_{kind.upper()}") or next(found, None)


def missing(kind: str) -> str:
    return f"No {kind}: install it, or name its program in NOVIKOFF_TEST_{kind.upper()}"


def launch(playwright: Playwright, kind: str, program: str) -> Browser:
    if kind == "firefox":
        # This channel speaks WebDriver BiDi, so it needs no build of Playwright's own.
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program)
    flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
    return playwright.chromium.launch(executable_path=program, args=flags)


@contextmanager
def launched(kind: str, program: str) -> Iterator[Browser]:
    with sync_playwright() as playwright, launch(playwright, kind, program) as browser:
        yield browser

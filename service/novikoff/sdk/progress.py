"""A progress bar, in a terminal or a notebook. Anywhere else nothing is shown."""

import html
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Protocol

import click

_STEPS = 1000


class Show(Protocol):
    def __call__(self, share: float, note: str = "", /) -> None: ...


def progress_bar(title: str, is_wanted: bool = True) -> AbstractContextManager[Show]:
    if is_wanted and _is_in_notebook():
        return _notebook_bar(title)
    if is_wanted and sys.stderr.isatty():
        return _terminal_bar(title)
    return nullcontext(lambda share, note="", /: None)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _terminal_bar(title: str) -> Iterator[Show]:
    latest = ""

    def show(share: float, note: str = "", /) -> None:
        nonlocal latest
        latest = note
        bar.update(int(share * _STEPS) - bar.pos)

    with click.progressbar(
        range(_STEPS),
        label=title,
        file=sys.stderr,
        width=24,
        show_eta=False,
        item_show_func=lambda _: latest or None,
        update_min_steps=0,
    ) as bar:
        yield show


@contextmanager
def _notebook_bar(title: str) -> Iterator[Show]:
    from IPython.display import display

    def shown(share: float, note: str) -> dict[str, str]:
        return {
            "text/html": f'{title} <progress value="{share:.3f}"></progress> {html.escape(note)}',
            "text/plain": f"{title} {share:.0%} {note}",
        }

    place = display(shown(0, ""), raw=True, display_id=True)
    try:
        yield lambda share, note="", /: place.update(shown(share, note), raw=True)
    finally:
        place.update({"text/html": "", "text/plain": ""}, raw=True)

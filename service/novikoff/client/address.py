"""The flags that name a server, and the connection that a command makes of them."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from novikoff.client.connection import Connection

DEFAULT_URL = "http://127.0.0.1:8000"
FLAGS = [
    click.Option(
        ["--url"],
        envvar="NOVIKOFF_URL",
        show_envvar=True,
        help=f"The server. By default {DEFAULT_URL} or, if none is there, one of its own.",
    ),
    click.Option(
        ["--api-key"], envvar="NOVIKOFF_API_KEY", show_envvar=True, help="If it asks for one."
    ),
    click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object, for scripts."),
]


@contextmanager
def connected(url: str | None, api_key: str | None) -> Iterator[tuple["Connection", bool]]:
    """Yield a connection, and whether its server ends with the command."""
    from novikoff.client.connection import Connection, is_vacant
    from novikoff.client.report import echo

    with ExitStack() as stack:
        if is_own := url is None and is_vacant(DEFAULT_URL):
            echo(
                "No server is running, so this command starts one for as long as it needs it.", True
            )
            url, api_key = stack.enter_context(click.get_current_context().obj())
        yield stack.enter_context(closing(Connection(url or DEFAULT_URL, api_key))), is_own

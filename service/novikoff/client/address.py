"""The flags that name a server, and the client that a command makes of them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import click

from novikoff.client.report import echo
from novikoff.sdk import own_server
from novikoff.sdk.failures import AddressError

if TYPE_CHECKING:
    from novikoff.sdk.client import Client

FLAGS = [
    click.Option(
        ["--url"],
        envvar="NOVIKOFF_URL",
        show_envvar=True,
        help=f"The server. By default {own_server.DEFAULT_URL} or, if none is there, one of "
        "its own.",
    ),
    click.Option(
        ["--api-key"], envvar="NOVIKOFF_API_KEY", show_envvar=True, help="If it asks for one."
    ),
    click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object, for scripts."),
]

_IN_THIS_FOLDER = " It keeps its work in novikoff.db, in this folder."


@contextmanager
def connected(url: str | None, api_key: str | None) -> Iterator[tuple["Client", bool]]:
    """Yield a client, and whether its server ends with the command."""
    from novikoff.sdk.client import Client

    with ExitStack() as stack:
        if is_own := url is None and own_server.is_needed():
            place = "" if os.environ.get("NOVIKOFF_DATABASE_URL") else _IN_THIS_FOLDER
            echo(f"No server is running, so this command starts one of its own.{place}", True)
            server = stack.enter_context(closing(own_server.OwnServer()))
            url, api_key = server.url, server.key
        try:
            yield stack.enter_context(Client(url or own_server.DEFAULT_URL, api_key)), is_own
        except AddressError as error:
            flag = error.option if error.option.isupper() else f"--{error.option.replace('_', '-')}"
            raise click.BadParameter(error.fault, param_hint=flag) from None
        except UnicodeEncodeError:
            raise click.UsageError("An option holds bytes that are not valid text.") from None

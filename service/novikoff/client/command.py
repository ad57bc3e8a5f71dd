"""`novikoff train`."""

from contextlib import closing
from typing import IO, Any

import click

from novikoff.client import flags


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--url",
    default="http://127.0.0.1:8000",
    envvar="NOVIKOFF_URL",
    show_default=True,
    show_envvar=True,
    help="A running server.",
)
@click.option("--api-key", envvar="NOVIKOFF_API_KEY", show_envvar=True, help="If it asks for one.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
@click.option("--no-bound", is_flag=True, help="Do not wait for the bound.")
@click.option("--require-convergence", is_flag=True, help="Exit with 5 unless it converges.")
def train(
    file: IO[bytes],
    url: str,
    api_key: str | None,
    as_json: bool,
    no_bound: bool,
    require_convergence: bool,
    **options: Any,
) -> None:
    """Upload FILE, train on it, and print the verdict.

    Exits with 0 if the run succeeded, 1 if it failed or was cancelled, 2 for a fault in the command
    line, 3 if the server refused, 4 if it did not answer, and 130 on Ctrl-C.
    """
    from novikoff.client.connection import Connection
    from novikoff.client.training import RemoteTraining

    def given(group: list[click.Option]) -> dict[str, object]:
        return {f.name: options[f.name] for f in group if options[f.name] not in (None, ())}

    params, settings = given(flags.TRAINING), given(flags.KERNEL)
    if "kernel" in params:
        params["kernel"] = {"type": params["kernel"], **settings}
    elif settings:
        raise click.UsageError(f"--{next(iter(settings))} needs --kernel.")
    with closing(Connection(url, api_key)) as server:
        training = RemoteTraining(server, as_json, not no_bound, require_convergence)
        raise SystemExit(training.run(file, given(flags.UPLOAD), params))


train.params += [*flags.UPLOAD, *flags.TRAINING, *flags.KERNEL]

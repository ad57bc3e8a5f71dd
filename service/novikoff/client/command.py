"""`novikoff train`."""

from contextlib import ExitStack, closing
from typing import IO, Any

import click

from novikoff.client import flags

DEFAULT_URL = "http://127.0.0.1:8000"


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--url",
    envvar="NOVIKOFF_URL",
    show_envvar=True,
    help=f"A running server. By default {DEFAULT_URL} or, if none is there, one of its own.",
)
@click.option("--api-key", envvar="NOVIKOFF_API_KEY", show_envvar=True, help="If it asks for one.")
@click.option("--auto", is_flag=True, help="Find the best model with a sweep, and measure it.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")
@click.option("--no-bound", is_flag=True, help="Do not wait for the bound.")
@click.option("--require-convergence", is_flag=True, help="Exit with 5 unless it converges.")
def train(
    file: IO[bytes],
    url: str | None,
    api_key: str | None,
    auto: bool,
    as_json: bool,
    no_bound: bool,
    require_convergence: bool,
    **options: Any,
) -> None:
    """Upload FILE, train on it, and print the verdict or, with --auto, the best model.

    Exits with 0 if the run succeeded, 1 if it failed or was cancelled, 2 for a fault in the command
    line, 3 if the server refused, 4 if it did not answer, and 130 on Ctrl-C.
    """
    from novikoff.client.connection import Connection, is_vacant
    from novikoff.client.report import echo
    from novikoff.client.sweeping import RemoteSweep
    from novikoff.client.training import RemoteTraining

    def given(group: list[click.Option]) -> dict[str, object]:
        return {f.name: options[f.name] for f in group if options[f.name] not in (None, ())}

    params, settings = given(flags.TRAINING), given(flags.KERNEL)
    if "kernel" in params:
        params["kernel"] = {"type": params["kernel"], **settings}
    elif settings:
        raise click.UsageError(f"--{next(iter(settings))} needs --kernel.")
    if (of_sweep := given(flags.SWEEP)) and not auto:
        raise click.UsageError(f"--{next(iter(of_sweep))} needs --auto.")
    if auto and (own := sorted(params.keys() & {"validation", "patience", "continue_from"})):
        flag = own[0].replace("_", "-")
        raise click.UsageError(f"--auto validates from the start by --folds, so omit --{flag}.")
    with ExitStack() as stack:
        if is_own := url is None and is_vacant(DEFAULT_URL):
            echo(
                "No server is running, so this command starts one for as long as it needs it.", True
            )
            url, api_key = stack.enter_context(click.get_current_context().obj())
        server = stack.enter_context(closing(Connection(url or DEFAULT_URL, api_key)))
        kind, params = RemoteSweep if auto else RemoteTraining, params | of_sweep
        training = kind(server, as_json, not no_bound, require_convergence, is_own)
        raise SystemExit(training.run(file, given(flags.UPLOAD), params))


train.params += [*flags.UPLOAD, *flags.TRAINING, *flags.KERNEL, *flags.SWEEP]

"""`novikoff train` and `novikoff audit`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import click

from novikoff.client import address, flags
from novikoff.client.output import OUTPUT, check_output


def _command(function: Callable[..., None]) -> click.Command:
    """Make a command that sends a file to a server."""
    command = click.command()(function)
    command.params[:0] = [click.Argument(["file"], type=click.File("rb")), *address.FLAGS]
    command.params += flags.UPLOAD
    return command


def given(options: dict[str, Any], group: list[click.Option]) -> dict[str, object]:
    return {f.name: options[f.name] for f in group if options[f.name] not in (None, ())}


def _model_name(text: str) -> str:
    """A name that the server will refuse is best found before the training."""
    if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9._-]{0,127}", text):
        raise click.BadParameter("it must be letters and digits, with any . _ or - among them.")
    return text


@_command
@click.option("--auto", is_flag=True, help="Find the best model with a sweep, and measure it.")
@click.option("--model", type=_model_name, metavar="NAME", help="Point this name at the run.")
@click.option("--no-bound", is_flag=True, help="Do not wait for the bound.")
@click.option("--require-convergence", is_flag=True, help="Exit with 5 unless it converges.")
def train(
    file: IO[bytes],
    url: str | None,
    api_key: str | None,
    auto: bool,
    model: str | None,
    as_json: bool,
    no_bound: bool,
    require_convergence: bool,
    **options: Any,
) -> None:
    """Upload FILE, train on it, and print the verdict or, with --auto, the best model.

    Exits with 0 if the run succeeded, 1 if it failed or was cancelled, 2 for a fault in the command
    line, 3 if the server refused, 4 if it did not answer, and 130 on Ctrl-C.
    """
    from novikoff.client.sweeping import RemoteSweep
    from novikoff.client.training import RemoteTraining

    given_in = partial(given, options)
    params, settings = given_in(flags.TRAINING), given_in(flags.KERNEL)
    if "kernel" in params:
        params["kernel"] = {"type": params["kernel"], **settings}
    elif settings:
        raise click.UsageError(f"--{next(iter(settings))} needs --kernel.")
    if (of_sweep := given_in(flags.SWEEP)) and not auto:
        raise click.UsageError(f"--{next(iter(of_sweep))} needs --auto.")
    if auto and (own := sorted(params.keys() & {"validation", "patience", "continue_from"})):
        flag = own[0].replace("_", "-")
        raise click.UsageError(f"--auto validates from the start by --folds, so omit --{flag}.")
    with address.connected(url, api_key) as (client, is_own):
        kind = RemoteSweep if auto else RemoteTraining
        training = kind(client, as_json, not no_bound, require_convergence, is_own, model)
        raise SystemExit(training.run(file, given_in(flags.UPLOAD), params | of_sweep))


@_command
@click.option(
    "--output",
    type=OUTPUT,
    help="Write the suspect rows to this file, as CSV.",
)
def audit(
    file: IO[bytes],
    url: str | None,
    api_key: str | None,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> None:
    """Upload FILE, and print how many rows stand in the way and which labels to check.

    Its exit codes are those of train.
    """
    from novikoff.client.auditing import RemoteAudit

    check_output(output, file)
    with address.connected(url, api_key) as (client, is_own):
        auditing = RemoteAudit(client, as_json, is_own_server=is_own, output=output)
        raise SystemExit(
            auditing.run(file, given(options, flags.UPLOAD), given(options, flags.AUDIT))
        )


train.params += [*flags.TRAINING, *flags.KERNEL, *flags.SWEEP]
audit.params += flags.AUDIT

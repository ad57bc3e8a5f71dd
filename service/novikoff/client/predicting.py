"""`novikoff predict`."""

import json
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import click

from novikoff.client import address, flags, report
from novikoff.client.command import given
from novikoff.client.exits import Exit, exit_of, message_of
from novikoff.client.output import OUTPUT, check_output, write_out
from novikoff.client.report import echo
from novikoff.errors import counted
from novikoff.sdk.failures import ClientError, RefusedError, refusing
from novikoff.sdk.files import opened, table_format
from novikoff.sdk.records import Json, drift_lines

_READING = "missing_values encoding format header delimiter decimal sheet skip_lines index_base"
FLAGS = [
    click.Option(["--reasons"], type=click.IntRange(0, 10), help="How many each row is to get."),
    click.Option(["--top"], type=click.IntRange(1), help="Give only so many likeliest labels."),
    click.Option(
        ["--min-probability"],
        type=click.FloatRange(0, 1),
        help="Mark the rows whose label is less probable as unsure.",
    ),
    click.Option(
        ["--strict"], is_flag=True, default=None, help="Fail the rows that would get a warning."
    ),
    click.Option(["--id-column"], help="By default the training file's. '' for none."),
    click.Option(["--missing"], help="mean takes NaN and dashes as gaps. reject fails gaps."),
    *(flag for flag in flags.UPLOAD if flag.name in _READING.split()),
]
SERVER_FLAGS = [
    click.Option(["--version"], type=click.IntRange(1), help="Of a name. By default its current."),
    click.Option(["--max-seconds"], type=float, help="How long a server may work on it."),
]


@click.command()
@click.argument("model")
@click.argument("file", type=click.File("rb"))
@click.option("--output", type=OUTPUT, help="A .csv or .parquet file. By default, standard output.")
def predict(
    model: str,
    file: IO[bytes],
    output: Path | None,
    url: str | None,
    api_key: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Score each row of FILE with MODEL, which is a name, a run's id or an exported .json file.

    A row that cannot be scored gets its error, and the others are scored. Exits with 1 if no row
    was, and with 5 if any failed under --strict. Its other exit codes are those of train.
    """
    export = Path(model) if model.lower().endswith(".json") or "/" in model else None
    form = _checked_format(export, file, output, as_json)
    if export and (of_server := given(options, SERVER_FLAGS)):
        raise click.UsageError(f"An export takes no --{next(iter(of_server)).replace('_', '-')}.")
    asked = given(options, [*FLAGS, *SERVER_FLAGS])
    # So that either signal cancels the scoring, and removes the unfinished file.
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if export:
            scoring = _score_here(export, file, asked, output, form)
        else:
            scoring = _score_on_server(url, api_key, model, file, asked, output, form)
    except ClientError as error:
        error.detail = flags.as_flags(error.detail)
        echo(f"Error: {message_of(error)}", err=True)
        raise SystemExit(exit_of(error)) from None
    except BrokenPipeError:  # A reader such as `head` has had enough.
        report.discard(sys.stdout)
        return
    except OSError as error:
        raise click.ClickException(f"{error.filename or output}: {error.strerror}.") from None
    except KeyboardInterrupt:
        echo("Interrupted." if output is None else "Interrupted. Nothing was written.", err=True)
        raise SystemExit(Exit.INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
    for line in _summary(scoring):
        echo(line, err=True)
    if as_json:
        report.write(json.dumps(scoring))
    if scoring["n_failed"] == scoring["n_rows"]:
        raise SystemExit(Exit.FAILED)
    if scoring["n_failed"] and options["strict"]:
        raise SystemExit(Exit.UNMET)


predict.params += [*FLAGS, *SERVER_FLAGS, *address.FLAGS]


def _checked_format(
    export: Path | None, file: IO[bytes], output: Path | None, as_json: bool
) -> str:
    if as_json and output is None:
        raise click.UsageError("--json needs --output, since both would go to standard output.")
    if export and not export.exists():
        raise click.BadParameter(f"there is no file {str(export)!r}.", param_hint="MODEL")
    check_output(output, file)
    if export and output and output.exists() and output.samefile(export):
        raise click.BadParameter("it would overwrite MODEL.", param_hint="--output")
    try:
        return table_format(output or "")
    except RefusedError as error:
        raise click.BadParameter(error.detail, param_hint="--output") from None


def _score_on_server(
    url: str | None,
    api_key: str | None,
    model: str,
    file: IO[bytes],
    asked: Json,
    output: Path | None,
    form: str,
) -> Json:
    with (
        address.connected(url, api_key) as (client, _),
        client._scoring(model, file, asked, output is None and sys.stdout.isatty()) as scoring,
    ):
        write_out(output, scoring.pieces(form))
    return scoring.outcome()


def _score_here(export: Path, file: IO[bytes], asked: Json, output: Path | None, form: str) -> Json:
    from novikoff.predicting.exported import read_export
    from novikoff.sdk.local_scoring import LocalScoring

    with refusing():
        model = read_export(export.read_bytes())
    # The bar would run into the rows.
    shows_progress = output is not None or not sys.stdout.isatty()
    with opened(file, asked) as source:
        scoring = LocalScoring(model, source, shows_progress)
        write_out(output, scoring.pieces(form))
    return scoring.outcome()


def _summary(scoring: Json) -> Iterator[str]:
    by = f"run {scoring['run_id']}"
    if scoring.get("model"):
        by = f"{scoring['model']}, version {scoring['version']}"
    answered = scoring["n_rows"] - scoring["n_failed"]
    yield report.entry("Scored", f"{answered:,} of {counted(scoring['n_rows'], 'row')}, by {by}")
    for warning in scoring["warnings"]:
        yield report.entry("Warning", flags.as_flags(warning))
    for place, change in enumerate(drift_lines(scoring)):
        yield report.entry("" if place else "Drifted", change)

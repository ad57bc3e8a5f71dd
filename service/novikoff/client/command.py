"""The options of `novikoff train`. They are the API's, with hyphens."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable
from typing import IO, Any

import click

from novikoff.learning import params as recipe

Command = Callable[..., Any]


class _Json(click.ParamType[Any]):
    name = "json"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return value if value == "balanced" else json.loads(value)
        except ValueError as error:
            self.fail(f"it is not JSON: {error}.", param, ctx)


class _Count(click.ParamType[int]):
    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        """Also takes 1e6, as the API does."""
        with contextlib.suppress(ValueError):
            if float(value).is_integer():
                return int(value) if value.isdecimal() else int(float(value))
        raise click.BadParameter(f"{value!r} is not a whole number.", ctx, param)


def _one_of(choices: Iterable[str]) -> click.Choice[str]:
    return click.Choice([str(choice) for choice in choices])


UPLOAD: dict[str, tuple[Any, str]] = {
    "label_column": (str, "By default a column called label, class, target or y, else the last."),
    "label_index": (int, "The same, by position from 0."),
    "drop": (list, "Columns to leave out."),
    "keep": (list, "Columns to use although they look like ids, dates or free text."),
    "categorical": (list, "Columns of numbers that are categories."),
    "one_label": (bool, "Take rows that all have one label, to continue a run on."),
    "missing": (str, "What to do with missing cells: mean, drop or reject."),
    "encoding": (str, "The character set; by default UTF-8."),
    "format": (str, "The file's format. By default it is detected, as are the next six."),
    "header": (bool, "Whether the first row names the columns."),
    "delimiter": (str, "One character, tab or whitespace."),
    "decimal": (str, "The decimal mark."),
    "sheet": (str, "The sheet of a workbook."),
    "skip_lines": (int, "Lines above the table."),
    "index_base": (int, "The index of the first feature in a LIBSVM file."),
}
TRAINING: dict[str, tuple[Any, str]] = {
    "name": (str, "Any text to know the run by."),
    "algorithm": (_one_of(["perceptron", "dual", "batch", "adaline"]), "The rule."),
    "learning_rate": (float, "By default 1, and for ADALINE 1/(2R²)."),
    "fit_bias": (bool, "Without it, b stays 0."),
    "max_epochs": (_Count(), "By default 1000."),
    "max_seconds": (float, "Training time; by default 3600."),
    "positive_label": (str, "Take just this label against the rest."),
    "order": (_one_of(recipe.Order), "How rows are visited."),
    "seed": (_Count(), "For the random orders."),
    "predictor": (_one_of(recipe.PredictorKind), "Which weights the run predicts with."),
    "standardize": (bool, "Bring each feature to mean 0 and deviation 1."),
    "tolerance": (float, "For ADALINE."),
    "class_weight": (_Json(), "balanced, or an object with a weight for each label."),
    "initial_weights": (_Json(), "One list for all classifiers, or one for each."),
    "initial_bias": (_Json(), "One number for all classifiers, or one for each."),
    "continue_from": (str, "The id of a finished run to go on from."),
}
KERNEL: dict[str, tuple[Any, str]] = {
    "kernel": (_one_of(recipe.KernelType), "For the dual form."),
    "gamma": (float, "For the polynomial and rbf kernels."),
    "coef0": (float, "For the polynomial kernel."),
    "degree": (int, "For the polynomial kernel."),
}


def as_flags(message: str) -> str:
    """
    >>> as_flags("Give `label_column` or header=true, not `x` or a=b.")
    'Give `--label-column` or --header, not `x` or a=b.'
    """

    def flag(found: re.Match[str]) -> str:
        name, value = found["name"] or found["set"], found["value"]
        if name not in UPLOAD:
            return found[0]
        dashed = name.replace("_", "-")
        if value is None:
            return f"`--{dashed}`"
        if UPLOAD[name][0] is bool:
            return f"--{dashed}" if value == "true" else f"--no-{dashed}"
        return f"--{dashed}={value}"

    return re.sub(r"`(?P<name>\w+)`|(?<= )(?P<set>\w+)=(?P<value>\w+)", flag, message)


def _api_options(command: Command) -> Command:
    """None has a default, so that the server's own apply and a continued run inherits."""
    for name, (kind, text) in reversed((UPLOAD | TRAINING | KERNEL).items()):
        flag = name.replace("_", "-")
        if kind is bool:
            option = click.option(f"--{flag}/--no-{flag}", default=None, help=text)
        elif kind is list:
            option = click.option(f"--{flag}", multiple=True, metavar="A,B", help=text)
        else:
            option = click.option(f"--{flag}", type=kind, help=text)
        command = option(command)
    return command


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
@_api_options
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
    from novikoff.client.errand import Errand

    def given(names: Iterable[str]) -> dict[str, Any]:
        return {name: options[name] for name in names if options[name] not in (None, ())}

    params = given(TRAINING)
    if kernel := given(KERNEL):
        if "kernel" not in kernel:
            raise click.UsageError(f"--{next(iter(kernel))} needs --kernel.")
        params["kernel"] = {"type": kernel.pop("kernel"), **kernel}
    with Connection(url, api_key) as connection:
        errand = Errand(connection, as_json, not no_bound, require_convergence)
        raise SystemExit(errand.carry_out(file, given(UPLOAD), params))

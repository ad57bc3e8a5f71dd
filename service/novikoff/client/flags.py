"""The command line's flags that stand for the API's options. They have hyphens."""

import contextlib
import json
import re
from enum import EnumType
from types import NoneType
from typing import Any, get_args, get_type_hints

import click

from novikoff.learning import params
from novikoff.learning.params import Kernel, KernelType, Params, RuleName


def _json(text: str) -> object:
    try:
        return text if text == "balanced" else json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"it is not JSON: {error}.") from None


def _names(text: str) -> object:
    """A name that holds a comma can be given in a JSON array."""
    return _json(text) if text.startswith("[") else [name.strip() for name in text.split(",")]


def tag(text: str) -> tuple[str, str]:
    key, colon, value = text.partition(":")
    if not (key and colon):
        raise click.BadParameter(f"{text!r} is not KEY:VALUE.")
    return key, value


def _integer(text: str) -> int:
    """Also takes 1e6, as the API does."""
    with contextlib.suppress(ValueError):
        if float(text).is_integer():
            return int(text) if text.isdecimal() else int(float(text))
    raise click.BadParameter(f"{text!r} is not a whole number.")


# The server checks a rule's name, since importing the rules would load Numba.
_READ_AS: dict[object, object] = {
    int: _integer,
    Kernel: KernelType,
    RuleName: str,
    params.Validation: _json,
    params.Threshold: _json,
    params.Directions: _json,
    params.ColumnNames: _names,
}


def _flag(name: str, kind: Any, text: str) -> click.Option:
    """None has a default, so that the server's own apply and a continued run inherits."""
    flag = name.replace("_", "-")
    if kind is bool:
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=text)
    if kind is list:
        return click.Option([f"--{flag}"], multiple=True, metavar="A,B", help=text)
    if isinstance(kind, EnumType):
        kind = click.Choice(list(map(str, kind)))
    metavar = {_json: "JSON", _integer: "INTEGER", _names: "A,B"}.get(kind)
    return click.Option([f"--{flag}"], type=kind, metavar=metavar, help=text)


def _parameter_flag(name: str, hint: Any) -> click.Option:
    text, default = params.DECLARATIONS[name].description, getattr(Params, name)
    kind, *others = [one for one in get_args(hint) or [hint] if one is not NoneType]
    kind = _json if others and kind is not str else _READ_AS.get(kind, kind)
    if isinstance(default, str | int | float) and kind is not bool:
        text += f" By default {default}."
    return _flag(name, kind, text)


def _kernel_flag(name: str, kind: type) -> click.Option:
    kernels = [kernel for kernel, settings in params.KERNEL_SETTINGS.items() if name in settings]
    return _flag(name, kind, f"For --kernel {' or '.join(kernels)}.")


UPLOAD = [
    _flag("like", str, "A dataset's id. Read the file as that one was read."),
    _flag("label_column", str, "By default label, class, target or y, else the last column."),
    _flag("label_index", int, "The same, by position from 0."),
    _flag("drop", list, "Columns to leave out."),
    _flag("keep", list, "Columns to use although they look like ids, dates or free text."),
    _flag("categorical", list, "Columns of numbers that are categories."),
    _flag("text", list, "Columns of free text, to be used as words."),
    _flag("weight_column", str, "The column of each row's weight."),
    _flag("group_column", str, "Rows that agree in it stay on one side of a split. '' for none."),
    _flag("id_column", str, "The column that names each row."),
    _flag("one_label", bool, "Take rows that all have one label, to continue a run on."),
    _flag("merge_labels", bool, "Whether labels such as Yes and yes, or 01 and 1, are one."),
    _flag("missing", str, "What to do with missing cells: mean, drop or reject."),
    _flag("missing_values", list, "The spellings of a missing cell, in place of NA and the like."),
    _flag("date_order", str, "For dates such as 03/01/19 that leave it open: dmy, mdy or ymd."),
    _flag("encoding", str, "The character set; by default UTF-8."),
    _flag("format", str, "The file's format. By default it is detected, as are the next six."),
    _flag("header", bool, "Whether the first row names the columns."),
    _flag("delimiter", str, "One character, tab or whitespace."),
    _flag("decimal", str, "The decimal mark."),
    _flag("sheet", str, "The sheet of a workbook."),
    _flag("skip_lines", int, "Lines above the table."),
    _flag("index_base", int, "The index of the first feature in a LIBSVM file."),
]
TRAINING = [
    _flag("name", str, "Any text to know the run by."),
    click.Option(
        ["--tag", "tags"],
        type=tag,
        multiple=True,
        callback=lambda _context, _flag, pairs: dict(pairs) or None,
        metavar="KEY:VALUE",
        help="To find it by.",
    ),
    *(_parameter_flag(name, hint) for name, hint in get_type_hints(Params).items()),
]
SWEEP = [
    _flag("metric", str, "For --auto: by default log_loss, or with --grid accuracy."),
    _flag("folds", int, "For --auto. By default 5."),
    _flag("split", str, "For --auto: last cuts the folds in row order."),
    _flag("copies", str, "For --auto: whether identical rows are held out together or apart."),
    _flag("grid", _json, "For --auto: lists of values by field, in place of its own candidates."),
]
AUDIT = [
    *(flag for flag in TRAINING if flag.name in ("positive_label", "fit_bias")),
    _flag("seed", _integer, "For the folds and the searches. By default 0."),
    _flag("max_seconds", float, "How long it may improve. By default 60."),
]
KERNEL = [_kernel_flag(*field) for field in get_type_hints(Kernel).items() if field[0] != "type"]


def as_flags(message: str) -> str:
    """
    >>> as_flags("Give `label_column` or header=true, not `x` or a=b.")
    'Give `--label-column` or --header, not `x` or a=b.'
    """

    def spelled(found: re.Match[str]) -> str:
        name, value = found["name"] or found["set"], found["value"]
        flag = next((flag for flag in UPLOAD if flag.name == name), None)
        if flag is None:
            return found[0]
        if value is None:
            return f"`{flag.opts[0]}`"
        if flag.is_flag:
            return flag.opts[0] if value == "true" else flag.secondary_opts[0]
        return f"{flag.opts[0]}={value}"

    return re.sub(r"`(?P<name>\w+)`|(?<= )(?P<set>\w+)=(?P<value>\w+)", spelled, message)

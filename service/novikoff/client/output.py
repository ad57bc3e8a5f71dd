"""Where a command writes its rows."""

import codecs
import os
import sys
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import IO

import click

from novikoff.client.report import escaped
from novikoff.sdk.files import write_whole

OUTPUT = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)


def check_output(output: Path | None, file: IO[bytes] | None = None) -> None:
    """Refuse, before any work, an output that cannot be written or is the input."""
    if output is None:
        return
    if not output.absolute().parent.is_dir():
        raise click.BadParameter("its folder does not exist.", param_hint="--output")
    is_stream = output.exists() and not output.is_file()
    if not (is_stream or os.access(output.resolve().parent, os.W_OK)):
        raise click.BadParameter("its folder is not writable.", param_hint="--output")
    if file and output.is_file() and os.path.samestat(output.stat(), os.fstat(file.fileno())):
        raise click.BadParameter("it would overwrite FILE.", param_hint="--output")


def write_out(output: Path | None, pieces: Generator[bytes, None, None]) -> None:
    with closing(pieces):
        if output is not None:
            write_whole(output, pieces)
        elif sys.stdout.isatty():
            for text in codecs.iterdecode(pieces, "utf-8"):
                click.echo("\n".join(map(escaped, text.split("\n"))), nl=False)
        else:
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.buffer.flush()

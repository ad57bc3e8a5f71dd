"""Read the manual's examples, and run them as a reader would."""

import io
import os
import re
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

from tests.support.client import ROOT

_COMMENTS = re.compile(r"(?:^# .*\n)+", re.MULTILINE)
_CUT = "======"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def shell(script, server, folder, programs=Path(sys.executable).parent):
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    addresses = {"URL": server.url, "NOVIKOFF_URL": server.url}
    environment = os.environ | addresses | {"no_proxy": "127.0.0.1", "PATH": path}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        env=environment,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_examples(page, server, folder):
    """Run its shell and then its Python, and give the comments that were not printed."""
    script, program = ("".join(blocks(page, language)) for language in ("sh", "python"))
    assert script or program
    wrong = wrong_comments(script, server, folder)
    with chdir(folder), redirect_stdout(io.StringIO()) as printed:
        exec(_COMMENTS.sub(f"print('{_CUT}')\n", program), {})
    return wrong | _not_printed(program, printed.getvalue())


def wrong_comments(script, server, folder, **options):
    marked = _COMMENTS.sub(f"echo {_CUT}\n", script)
    return _not_printed(script, shell(marked, server, folder, **options))


def readme_example():
    return next(block for block in blocks("README.md", "sh") if "novikoff train" in block)


def _not_printed(source, printed):
    """Each line of a comment holds part of what was printed since the comment before it."""
    pairs = zip(_COMMENTS.findall(source), printed.split(_CUT)[:-1], strict=True)
    return {
        line: output
        for comment, output in pairs
        for line in comment.splitlines()
        if line.removeprefix("# ") not in output
    }

"""The releases whose promises the current code keeps, and how to get one."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.client import ROOT
from tests.support.service import lacking

# Version: commit, the oldest first
RELEASES = {
    "0.1.0": "8caba1c",
    "0.2.0": "ecee8a4",
}


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def git(*arguments):
    return output("git", "-C", ROOT, *arguments)


def commit_of(version):
    commit = RELEASES[version]
    if not (ROOT / ".git").exists() or not git("rev-parse", "--revs-only", f"{commit}^{{commit}}"):
        lacking(f"No git history that reaches {commit}, the commit of release {version}")
    return commit


def released_file(version, path):
    return git("show", f"{commit_of(version)}:{path}")


def released_examples(version, page, language):
    return re.findall(rf"```{language}\n(.*?)```", released_file(version, page), re.DOTALL)


@dataclass(frozen=True)
class Installation:
    """A release in an environment of its own, with the packages that it pinned."""

    version: str
    folder: Path

    def is_at_least(self, version):
        return list(RELEASES).index(self.version) >= list(RELEASES).index(version)

    def install(self):
        """Do nothing if the folder has it already: installing anew would mean compiling anew."""
        done, source, venv = (self.folder / name for name in ("done", "source", "venv"))
        if done.exists():
            return
        source.mkdir(exist_ok=True)
        git("archive", "--output", self.folder / "source.tar", commit_of(self.version))
        output("tar", "-xf", self.folder / "source.tar", "-C", source)
        uv = [sys.executable, "-m", "uv", "--quiet"]
        output(*uv, "venv", "--clear", "--python", sys.executable, venv)
        output(*uv, "pip", "install", "--python", venv, "-c", source / "requirements.lock", source)
        if self.is_at_least("0.2.0"):
            # Or its server would start a new process for each part.
            output(*self.command("python"), "-m", "novikoff.server.compiling")
        done.touch()

    def command(self, program="novikoff"):
        # PYTHONPATH may name the current code, which would then pass for the release.
        # And without bytecode, each process would take seconds longer to start.
        unset = ["-u", "PYTHONPATH", "-u", "PYTHONDONTWRITEBYTECODE"]
        cache = f"NUMBA_CACHE_DIR={self.folder / 'numba'}"
        return ["env", *unset, cache, self.folder / "venv" / "bin" / program]

    def is_what_runs(self, process):
        """Say whether a process's interpreter, given its environment, imports this release."""
        running = process.family()[0]
        where = "import importlib.util as u; print(u.find_spec('novikoff').origin)"
        origin = subprocess.check_output(
            [running.cmdline()[0], "-c", where], env=running.environ(), cwd=running.cwd()
        )
        return Path(os.fsdecode(origin)).is_relative_to(self.folder / "venv")

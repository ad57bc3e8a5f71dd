"""From `make run` in a fresh clone to the README's answer, with no package in any cache."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Result, agree
from tests.support.manual import readme_example
from tests.support.service import Process, eventually, free_port

PROJECT = Path(__file__).parents[1]
AIM_SECONDS = 50
# Neither the benchmark's own code nor its make may reach into the clone.
_AS_A_STRANGER = ["env", "-u", "PYTHONPATH", "-u", "MAKEFLAGS", "-u", "NUMBA_CACHE_DIR"]
_NO_CACHES = ["PIP_NO_CACHE_DIR=1", "UV_NO_CACHE=1"]


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        clone, port = Path(folder), free_port()
        subprocess.run(["git", "clone", "--quiet", PROJECT, clone], check=True)
        start, make = time.perf_counter(), [*_AS_A_STRANGER, *_NO_CACHES, "make"]
        with Process(clone, "", "run", f"ARGS=--port={port}", command=make) as server:
            eventually(lambda: server.process.poll() is not None or "Serving" in server.log, 600)
            agree(server.process.poll() is None or server.log, True)
            serving = time.perf_counter() - start
            answer = subprocess.check_output(
                [*_AS_A_STRANGER, "sh", "-ec", readme_example()],
                cwd=clone,
                env=os.environ | {"NOVIKOFF_URL": f"http://127.0.0.1:{port}"},
                text=True,
            )
            whole = time.perf_counter() - start
    agree("Held out" in answer, True)
    work = "From `make run` in a fresh clone to the README's answer"
    yield Result(work, whole, AIM_SECONDS, "Aim", "s", 1)
    yield Result("Of that, until it serves", serving, whole, "all", "s", None)

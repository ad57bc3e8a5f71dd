"""An install and a home that cannot be written to."""

import shutil
import subprocess

import pytest

from tests.support.client import LI_HANG, ROOT
from tests.support.service import UNFORKED, Server, lacking

pytestmark = pytest.mark.faults

# Permissions do not hold root back, so they are mounted read-only, for this process alone.
READ_ONLY = 'mount --bind -o ro "$0" "$0" && mount --bind -o ro "$HOME" "$HOME" && exec "$@"'


def test_it_serves_and_trains_with_the_loops_that_came_compiled(tmp_path):
    (tmp_path / "home").mkdir()
    variables = [f"HOME={tmp_path}/home", f"TMPDIR={tmp_path}", f"XDG_CACHE_HOME={tmp_path}/home"]
    within = ["env", *variables, "unshare", "--mount", "sh", "-c", READ_ONLY, ROOT / "service"]
    if not shutil.which("unshare") or subprocess.run([*within, "true"]).returncode:
        lacking("Cannot mount a folder read-only, which takes root")
    with Server(tmp_path, "sqlite:///n.db", command=[*within, *UNFORKED]) as server:
        assert server.api.train(LI_HANG)["converged"]
        assert server.events("Compiling") == []
    assert list(tmp_path.glob("novikoff-*/*/*.nbc"))

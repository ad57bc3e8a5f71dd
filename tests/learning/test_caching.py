"""Numba's cache, where the usual folders cannot be written to."""

import os
import runpy
import tempfile

import numba
import pytest

from novikoff.errors import SetupError

LOOP = "from novikoff.learning.compiled import compiled\n@compiled\ndef twice(x): return 2 * x"


@pytest.fixture
def declare(tmp_path, monkeypatch):
    """Give a function that declares a loop anew. A file is in the way of each usual folder."""
    (tmp_path / "loop.py").write_text(LOOP)
    (tmp_path / "__pycache__").touch()
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setenv("HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return lambda: runpy.run_path(str(tmp_path / "loop.py"), run_name=os.__name__)["twice"]


def test_a_loop_is_compiled_once_and_found_again_by_the_next_start(declare):
    first, second = declare(), declare()
    assert (first(2), second(3)) == (4, 6)
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)
    assert numba.config.CACHE_DIR == ""


def test_a_folder_that_others_may_write_to_is_refused(declare, tmp_path):
    declare()
    (folder,) = (tmp_path / "tmp").iterdir()
    folder.chmod(0o777)
    with pytest.raises(SetupError, match="open to other users"):
        declare()


def test_with_nowhere_to_write_the_way_out_is_named(declare, tmp_path):
    (tmp_path / "tmp").rmdir()
    with pytest.raises(SetupError, match="Set TMPDIR or NUMBA_CACHE_DIR"):
        declare()

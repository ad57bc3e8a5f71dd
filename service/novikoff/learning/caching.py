"""Give Numba a cache where the install and the home are read-only.

Numba uses only a folder that it can write to, even if that holds all it needs. So what is there is
copied to a temporary folder, which a later start finds again.
"""

import inspect
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from novikoff.errors import SetupError

_config: Any = numba.config
_IN_CACHE_DIR: Any = caching.UserProvidedCacheLocator
_OTHERWISE: list[Any] = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]


@contextmanager
def writable_cache(function: Callable[..., object], checksum: str) -> Iterator[None]:
    """Declare the function to Numba in this block. `checksum` is in the names of its files."""
    given, source = _config.CACHE_DIR, inspect.getfile(function)
    usual = [_IN_CACHE_DIR] if given else _OTHERWISE
    if any(locator.from_function(function, source) for locator in usual):
        yield
        return
    read_only = Path(usual[0](function, source).get_cache_path())
    _config.CACHE_DIR = str(_private_folder(f"{numba.__version__}-{checksum}"))
    try:
        copy = Path(_IN_CACHE_DIR(function, source).get_cache_path())
        if not copy.exists():
            _copy_at_once(list(read_only.glob(f"*{checksum}*.nb[ci]")), copy)
        yield
    finally:
        _config.CACHE_DIR = given


def _private_folder(version: str) -> Path:
    advice = "Set TMPDIR or NUMBA_CACHE_DIR to a folder that this user may write to."
    try:
        folder = Path(tempfile.gettempdir(), f"novikoff-{os.getuid()}-{version}")
        folder.mkdir(0o700, exist_ok=True)
    except OSError:
        raise SetupError(f"There is nowhere to keep the compiled loops. {advice}") from None
    # What lies in it is run, so no one else may have put anything there.
    found = folder.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode) or found.st_mode & 0o077:
        raise SetupError(f"{folder} is open to other users, and so cannot keep code. {advice}")
    return folder


def _copy_at_once(files: list[Path], folder: Path) -> None:
    # Another process may get there first. And what cannot be copied is compiled.
    with tempfile.TemporaryDirectory(dir=folder.parent) as unready, suppress(OSError):
        for file in files:
            shutil.copyfile(file, Path(unready, file.name))
        Path(unready).rename(folder)

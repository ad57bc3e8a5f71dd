"""Importing this loads all of Novikoff, and compiles its loops or reads them from Numba's cache."""

import gc

import novikoff.cli
import novikoff.server.api
import novikoff.server.supervision
import novikoff.server.worker  # noqa: F401
from novikoff.server.compiling import compile_all

compile_all()
# Or each collection in a forked process would go through all that was imported.
gc.freeze()

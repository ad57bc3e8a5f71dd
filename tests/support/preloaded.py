"""Importing this loads all of Novikoff, and compiles its loops or reads them from Numba's cache."""

import gc

import novikoff.cli
import novikoff.server.api
import novikoff.server.supervision
import novikoff.server.worker  # noqa: F401
from novikoff.learning.warming import warm_up_reading, warm_up_training

for is_dual in (False, True):
    warm_up_training(is_dual)
    warm_up_reading(is_dual)
# Or each collection in a forked process would go through all that was imported.
gc.freeze()

"""Importing this loads all of Novikoff, and compiles its loops or reads them from Numba's cache."""

import gc

import novikoff.cli
import novikoff.processes.server  # noqa: F401
from novikoff.learning.recipe import Algorithm
from novikoff.learning.warming import warm_up
from novikoff.operations import setup

setup.warm_up_readers()
warm_up()
warm_up(Algorithm.DUAL)
# Or each collection in a forked process would go through all that was imported.
gc.freeze()

"""Importing this loads all of Novikoff, and compiles its loops or reads them from Numba's cache."""

# ruff: noqa: F401
import gc

import scipy.optimize
import sqlalchemy.dialects.postgresql.psycopg
import sqlalchemy.orm

import novikoff.cli
import novikoff.server.api
import novikoff.server.supervision
import novikoff.server.worker
from novikoff.server.compiling import compile_all

compile_all()
sqlalchemy.orm.configure_mappers()
# Or each collection in a forked process would go through all that was imported.
gc.freeze()

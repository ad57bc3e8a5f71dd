"""Have a run first hold Python's lock for as many seconds as its name says."""

import ctypes
from dataclasses import replace

from novikoff.server.folders import JOBS_BY_NAME

_real = JOBS_BY_NAME["train"]


def _train(claim):
    ctypes.PyDLL(None).sleep(int(claim.row.name or 0))
    _real.work(claim)


def prepare():
    JOBS_BY_NAME["train"] = replace(_real, work=_train)

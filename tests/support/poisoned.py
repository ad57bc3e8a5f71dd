"""A run that kills its process and one that is always there when it does.

Neither gets as far as a checkpoint, as if both were still loading their data, except that the
bystander does in a process of its own.
"""

import multiprocessing
import os
import signal
import threading
from dataclasses import replace

from novikoff.server.folders import JOBS_BY_NAME
from novikoff.validation.cross_validation import CrossValidation

_real = JOBS_BY_NAME["train"]
_bystander_is_here = threading.Event()


def _train(claim):
    name = claim.row.name
    is_alone = multiprocessing.current_process().name == "isolated"
    if name == "poison":
        if not is_alone:
            _bystander_is_here.wait()
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "bystander" and not is_alone:
        _bystander_is_here.set()
        threading.Event().wait()
    _real.work(claim)


def prepare_candidate():
    """A sweep's candidate with the cost 7 dies as it would under a container's limit."""
    advance = CrossValidation.advance

    def dying(self, until):
        if any(trial.params.cost == 7 for trial in self._trials):
            os.kill(os.getpid(), signal.SIGKILL)
        advance(self, until)

    CrossValidation.advance = dying


def prepare():
    JOBS_BY_NAME["train"] = replace(_real, work=_train)

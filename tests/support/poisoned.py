"""`novikoff`, with a run that kills its process and one that is always there when it does.

Neither gets as far as a checkpoint, as if both were still loading their data, except that the
bystander does in a process of its own. Child processes import this file too.
"""

import multiprocessing
import os
import signal
import threading

from novikoff.cli import main
from novikoff.jobs.queue import Job
from novikoff.operations import runs, upkeep

_real = upkeep.KINDS[Job.TRAIN]
_bystander_is_here = threading.Event()


def _train(context, run_id, job_id):
    name = runs.get_run(context, run_id)["name"]
    is_alone = multiprocessing.current_process().name == "trial"
    if name == "poison":
        if not is_alone:
            _bystander_is_here.wait()
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "bystander" and not is_alone:
        _bystander_is_here.set()
        threading.Event().wait()
    _real.work(context, run_id, job_id)


upkeep.KINDS[Job.TRAIN] = _real._replace(work=_train)

if __name__ == "__main__":
    main()

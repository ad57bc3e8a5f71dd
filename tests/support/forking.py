"""Run the `novikoff` command in a process that has its imports behind it.

They take seconds, and the tests start the command some hundred times. The processes that the
command itself starts are not affected.
"""

import multiprocessing
import os
import subprocess

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["tests.support.preloaded"])


class ForkedCommand(_FORK_SERVER.Process):
    """It leads a process group of its own, and is waited for like a `subprocess.Popen`."""

    def __init__(self, arguments, folder, environment, log_path):
        super().__init__(target=_run, args=(arguments, folder, environment, log_path))
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        if self.exitcode is None:
            raise subprocess.TimeoutExpired("novikoff", timeout)
        return self.exitcode


def _run(arguments, folder, environment, log_path):
    from novikoff.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    main(arguments, prog_name="novikoff")

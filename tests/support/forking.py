"""Run the `novikoff` command in a process that has its imports behind it.

They take seconds, and the tests start the command some hundred times. The same goes for the
processes that the command itself starts: the API, the worker and each search. A test of how those
start gives `Process` the `command` UNFORKED, which runs as a user would run it.
"""

import multiprocessing
import os
import signal
import socket
import subprocess
from multiprocessing import connection, context, forkserver
from unittest import mock

_FORK_SERVER = multiprocessing.get_context("forkserver")
_FORK_SERVER.set_forkserver_preload(["tests.support.preloaded"])


class ForkedCommand(_FORK_SERVER.Process):
    """It leads a process group of its own, and is waited for like a `subprocess.Popen`."""

    def __init__(self, arguments, folder, environment, log_path, prepare):
        super().__init__(target=_run, args=(arguments, folder, environment, log_path, prepare))
        self.start()

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        if self.exitcode is None:
            raise subprocess.TimeoutExpired("novikoff", timeout)
        return self.exitcode


def change(name, value):
    """A `prepare` that sets one constant of Novikoff, given by its dotted name."""
    mock.patch(name, value).start()


def _run(arguments, folder, environment, log_path, prepare):
    from novikoff.cli import main

    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    if prepare:
        prepare()
    _fork_instead_of_spawning()
    main(arguments, prog_name="novikoff")


def _fork_instead_of_spawning():
    """Make a copy of this process, while it has no threads, the fork server of its children.

    They get its group, its environment and its log, and their arguments are still pickled.
    Python's only public way to start a fork server is to import everything anew.
    """
    server, address = forkserver._forkserver, connection.arbitrary_address("AF_UNIX")
    server.__init__()
    server.ensure_running = lambda: None
    context.SpawnProcess._Popen = staticmethod(context.ForkServerProcess._Popen)
    alive_reader, alive_writer = os.pipe()
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        if os.fork() == 0:
            os.close(alive_writer)
            _serve_forks(listener.detach(), alive_reader)
    os.close(alive_reader)
    server._forkserver_address, server._forkserver_alive_fd = address, alive_writer


def _serve_forks(listener, alive_reader):
    # It outlasts a signal to the whole group, since it reports how the others ended.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    try:
        forkserver.main(listener, alive_reader, preload=[])
    finally:
        os._exit(0)

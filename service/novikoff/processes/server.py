"""`novikoff serve`: the API's server, with a worker beside it."""

import logging
import multiprocessing
import socket
from functools import partial

from flask import Flask
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from novikoff.api.app import create_app
from novikoff.errors import SetupError
from novikoff.operations import setup
from novikoff.processes import lifetime, worker
from novikoff.settings import Settings

THREADS = 64

log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int, with_worker: bool) -> None:
    address = _free_address(host, port)
    # Forking would hand the children this process's threads and connections.
    multiprocessing.set_start_method("spawn", force=True)
    log.info("Compiling the training loop; this takes some seconds the first time only")
    setup.warm_up()
    server = Granian(
        "novikoff",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        workers_kill_timeout=2,
        log_level=LogLevels.error,
    )
    child = multiprocessing.Process(target=worker.work, args=(settings,), name="worker")
    if with_worker:
        child.start()
    try:
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        server.serve(target_loader=partial(_load_app, settings, url), wrap_loader=False)
    finally:
        if with_worker:
            child.terminate()
            child.join()


def _load_app(settings: Settings, url: str) -> Flask:
    lifetime.start_logging()
    lifetime.end_with_parent()
    setup.warm_up()
    app = create_app(settings)
    log.info("Serving at %s; the API is described at %s/docs", url, url)
    return app


def _free_address(host: str, port: int) -> str:
    """Resolve the host, and try the port: the server would share one that is in use."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    return str(address[0])

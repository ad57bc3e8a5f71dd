"""`novikoff serve`: the API's server, with a worker beside it."""

import gc
import logging
import multiprocessing
import socket
import threading
from contextlib import nullcontext
from functools import partial

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from novikoff import logs
from novikoff.context import Context
from novikoff.db import schema
from novikoff.db.database import Database
from novikoff.errors import SetupError
from novikoff.server import lifetime
from novikoff.server.app import create_app
from novikoff.server.compiling import READING, WORKING, Compilation
from novikoff.server.stalls import LOOK_SECONDS, Deadlines
from novikoff.server.supervision import supervised_worker
from novikoff.serving import Watcher
from novikoff.settings import Settings
from novikoff.web import access

# Held requests get threads on top of these.
THREADS = 64
_CONNECTIONS = 1024
# How long a process that is being replaced goes on serving, while the next one starts.
_SUCCESSION_SECONDS = 10
_SCHEMA_SECONDS = 1

log = logging.getLogger(__name__)


def free_address(settings: Settings, host: str, port: int) -> str:
    """Resolve the host, and try the port: the server would share one that is in use."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (settings.api_keys or settings.open_access or access.is_loopback(str(address[0]))):
            raise SetupError(
                f"Other machines could reach {host}, and there is no API key. Set "
                "NOVIKOFF_API_KEYS, or NOVIKOFF_OPEN_ACCESS=true if something else guards it."
            )
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    return str(address[0])


def serve(settings: Settings, address: str, port: int, with_worker: bool) -> None:
    # Forking would hand the children this process's threads and connections.
    multiprocessing.set_start_method("spawn", force=True)
    compilation = Compilation()
    compilation.start(*WORKING if with_worker else [READING])
    server = Granian(
        "novikoff",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS + settings.limits.held_requests,
        backpressure=_CONNECTIONS + settings.limits.held_requests,
        workers_kill_timeout=2,
        respawn_failed_workers=True,
        respawn_interval=_SUCCESSION_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig={"handlers": {}, "loggers": {}},
    )
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    load_app = partial(_load_app, settings, compilation, url, port)
    with supervised_worker(settings, compilation) if with_worker else nullcontext():
        server.serve(target_loader=load_app, wrap_loader=False)
    Database(settings.database_url).channel.tidy(keep=())


def _load_app(settings: Settings, compilation: Compilation, url: str, port: int) -> Deadlines:
    lifetime.keep_freed_memory()
    logs.start(settings)
    lifetime.end_with_parent()
    context = Context(settings)
    context.compiling = compilation.pending
    # Once these are loaded, no request has to compile anything.
    load_loops = partial(compilation.load, READING, context.stopping)
    if compilation.pending(READING):
        threading.Thread(target=load_loops, daemon=True).start()
    else:
        load_loops()
    app = Deadlines(create_app(context), settings.limits.stall_seconds, port)
    lifetime.repeat(context.stopping, LOOK_SECONDS, app.look)
    # If the schema is newer, this has the gate refuse requests.
    lifetime.repeat(
        context.stopping, _SCHEMA_SECONDS, partial(schema.check_current, context.database)
    )
    lifetime.repeat(context.stopping, lifetime.FLUSH_SECONDS, context.tally.flush)
    lifetime.repeat(context.stopping, lifetime.FLUSH_SECONDS, context.instance(Watcher).flush)
    log.info("Serving at %s; the API is described at %s/docs", url, url)
    # Or each full collection would go through all that was imported, and stall requests.
    gc.freeze()
    return app

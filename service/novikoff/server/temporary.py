"""The server that a command or a Python process starts for itself, by running this module.

It prints one line of JSON, with its `url` or an `error`, and ends when its input is closed.
"""

import json
import os
import signal
import socket
import sys
import threading
import time
from dataclasses import replace

from novikoff import logs
from novikoff.errors import SetupError
from novikoff.server.systems import check_system
from novikoff.settings import Settings

_HOST = "127.0.0.1"
_GRACE_SECONDS = 10


def main() -> None:
    threading.Thread(target=_end_with_input, daemon=True).start()
    try:
        check_system()
        # Each child process imports this module anew, and few need these.
        from novikoff.server import api, migrating

        settings = replace(Settings.from_environment(), log_level="error")
        logs.start(settings)
        migrating.migrate(settings.database_url)
    except SetupError as error:
        _tell(error=error.detail)
        return
    with socket.create_server((_HOST, 0)) as probe:
        port = probe.getsockname()[1]
    _tell(url=f"http://{_HOST}:{port}")
    api.serve(settings, _HOST, port, with_worker=True)


def _tell(**news: str) -> None:
    print(json.dumps(news), flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()

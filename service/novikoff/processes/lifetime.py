"""What a process does at its start, and what ends it."""

import logging
import multiprocessing
import os
import signal
import threading


def start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("novikoff").setLevel(logging.INFO)


def end_with_parent() -> None:
    """Have a child process terminate once its parent is gone, however that went."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, name="parent watch", daemon=True).start()

"""The body of a process that does one search for another."""

import signal
from multiprocessing.connection import Connection

from novikoff.learning.margin.certificate import certify

_GRACE_SECONDS = 30


def serve(connection: Connection) -> None:
    rows, fit_bias, kernel, seconds = connection.recv()
    # The caller kills this process when time is up. The alarm does, should the caller be gone.
    signal.alarm(max(seconds, 0) + _GRACE_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for certificate in certify(rows, fit_bias, kernel):
        connection.send(certificate)

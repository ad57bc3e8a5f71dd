"""The connection to Postgres breaks during a commit."""

import select
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import pytest
import sqlalchemy as sa

from tests.support.client import LI_HANG, ok, problem
from tests.support.embedded import embedded

pytestmark = pytest.mark.faults


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        client, cuts = self.request, self.server.cuts
        with suppress(OSError), socket.create_connection(self.server.target) as postgres:
            while True:
                source, *_ = select.select([client, postgres], [], [])[0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is client and b"COMMIT\0" in data and cuts:
                    cuts.pop()(postgres, data)
                    return
                (postgres if source is client else client).sendall(data)


@contextmanager
def relay(postgres):
    """Yield a URL, and a list. A function in that gets the next COMMIT, and the line is cut."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as server:
        server.target, server.cuts, server.daemon_threads = ("127.0.0.1", postgres.port), [], True
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = sa.make_url(postgres.url).set(port=server.server_address[1])
        try:
            yield url.render_as_string(hide_password=False), server.cuts
        finally:
            server.shutdown()


def lose_the_commit(connection, commit):
    pass


def lose_the_reply(connection, commit):
    connection.sendall(commit)
    connection.recv(1 << 16)


def test_the_answer_says_whether_the_commit_got_through(cluster):
    with cluster() as postgres, relay(postgres) as (url, cuts), embedded(url) as api:
        first = ok(api.start(LI_HANG), 202)
        time.sleep(1)  # Right after a checkpoint, which might follow a crash, nothing is certain.
        cuts.append(lose_the_reply)
        second = ok(api.start(LI_HANG), 202)
        assert (cuts, second["params"]) == ([], first["params"])
        cuts.append(lose_the_reply)
        assert ok(api.patch(f"/v1/runs/{second['id']}", json={"name": "a"}))["name"] == "a"
        cuts.append(lose_the_commit)
        problem(api.start(LI_HANG), 503, "database")
        assert [run["id"] for run in api.pages("/v1/runs", "runs")] == [second["id"], first["id"]]

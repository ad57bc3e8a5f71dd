"""Clients that stall or leave get a deadline, on HTTP/1 and on HTTP/2."""

import http.client
import json
import socket
import time
from contextlib import ExitStack, closing

import h2.connection
import httpx
import pytest

from novikoff.server.api import THREADS
from tests.support.client import ENDLESS, LI_HANG, NO_CAP, PLAIN_HTTP, WAIT, ok
from tests.support.service import UNFORKED, Server, eventually

pytestmark = [pytest.mark.faults, pytest.mark.one_database]

CSV = b"x,label\n1,a\n2,b\n"
HELD = 2


@pytest.fixture(scope="module")
def impatient(new_database, tmp_path_factory):
    limits = {"max_stall_seconds": 3, "max_wait_seconds": 5, "max_held_requests": HELD}
    folder = tmp_path_factory.mktemp("stalls")
    # Unforked, since a stuck API process asks its parent to replace it.
    with new_database() as url, Server(folder, url, command=UNFORKED, **limits) as server:
        yield server


def connect(server):
    return closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60))


def begin_on_http2(server, method, path, length=None, data=None):
    wire = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    peer = h2.connection.H2Connection()
    peer.initiate_connection()
    headers = {":method": method, ":path": path, ":scheme": "http", ":authority": "localhost"}
    headers |= {} if length is None else {"content-length": str(length)}
    peer.send_headers(1, list(headers.items()), end_stream=data is None)
    if data is not None:
        peer.send_data(1, data)
    wire.sendall(peer.data_to_send())
    return wire, peer


def status_on_http2(wire, peer):
    while True:
        for event in peer.receive_data(wire.recv(65536)):
            if isinstance(event, h2.events.ResponseReceived):
                return int(dict(event.headers)[b":status"])


def finished(server, dataset, **params):
    run = server.api.start(dataset, **params).json()
    return eventually(lambda: (now := server.api.run(run))["finished_at"] and now)


def has_room(server):
    return server.api.get(f"/v1/runs/{'0' * 28}", headers=WAIT).status_code != 429


def is_idle(process):
    """A thread that spins takes all the processor time that it can get."""
    before = sum(process.cpu_times()[:2])
    time.sleep(1)
    return sum(process.cpu_times()[:2]) - before < 0.1


def test_stalled_uploads_are_refused_and_give_their_threads_back(impatient):
    with ExitStack() as stack:
        stalled = [stack.enter_context(connect(impatient)) for _ in range(THREADS + HELD + 5)]
        for connection in stalled:
            connection.request("POST", "/v1/datasets", CSV, {"Content-Length": "1000"})
        # They are more than the threads, and none of them hangs up.
        assert impatient.api.upload(CSV)["n_rows"] == 2
        for connection in stalled:
            answer = stack.enter_context(connection.sock.makefile("rb")).read()
            assert answer.startswith(b"HTTP/1.1 408")
            assert b"NOVIKOFF_MAX_STALL_SECONDS" in answer


def test_a_slow_upload_that_keeps_moving_is_taken(impatient):
    def pieces():
        for _ in range(10):
            time.sleep(0.5)
            yield b"1,a\n2,b\n" * 2500

    headers = {"Content-Length": "200000"}
    answer = impatient.api.post("/v1/datasets", content=pieces(), headers=headers)
    assert ok(answer, 201)["n_rows"] == 50_000


def test_http2_works_with_and_without_a_length(impatient):
    body = json.dumps(LI_HANG).encode()
    with httpx.Client(base_url=impatient.url, http1=False, http2=True, **PLAIN_HTTP) as api:
        large = api.post("/v1/datasets", content=b"1,a\n2,b\n" * 300_000, timeout=60)
        assert (large.http_version, ok(large, 201)["n_rows"]) == ("HTTP/2", 600_000)
        headers = {"Content-Type": "application/json"}
        ok(api.post("/v1/datasets", content=iter([body[:9], body[9:]]), headers=headers), 201)


def test_an_abandoned_http2_upload_stores_nothing_and_leaves_no_thread_spinning(impatient):
    process, before = impatient.child("Serving at"), impatient.api.pages("/v1/datasets", "datasets")
    wire, peer = begin_on_http2(impatient, "POST", "/v1/datasets", 1000, CSV)
    with wire:
        assert status_on_http2(wire, peer) == 408
    with begin_on_http2(impatient, "POST", "/v1/datasets", 1000, CSV)[0]:
        time.sleep(0.5)
    eventually(lambda: is_idle(process), 20)
    assert impatient.child("Serving at") == process
    assert impatient.api.pages("/v1/datasets", "datasets") == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_stalled_download_is_broken_off_and_gives_up_its_place(impatient, version):
    run = finished(impatient, ENDLESS, max_epochs=1_000_000)
    path = f"/v1/runs/{run['id']}/trace?format=ndjson"
    with ExitStack() as stack:
        unread = []
        for _ in range(HELD):
            if version == 1:
                connection = stack.enter_context(connect(impatient))
                connection.request("GET", path)
                unread.append(connection.getresponse())
            else:
                wire, peer = begin_on_http2(impatient, "GET", path)
                assert status_on_http2(stack.enter_context(wire), peer) == 200
        assert not has_room(impatient)
        eventually(lambda: has_room(impatient))
        # Linux drops the connections, which frees their threads.
        process, ports = (
            impatient.child("Serving at"),
            {one.fp.raw._sock.getsockname()[1] for one in unread},
        )
        eventually(
            lambda: not any(c.raddr and c.raddr.port in ports for c in process.net_connections())
        )
        for response in unread:
            with pytest.raises((http.client.IncompleteRead, ConnectionError)):
                response.read()


def test_an_abandoned_wait_gives_up_its_place_at_the_limit(impatient):
    run = ok(impatient.api.start(ENDLESS, max_epochs=NO_CAP), 202)
    for _ in range(HELD):
        with connect(impatient) as connection:
            connection.request("GET", f"/v1/runs/{run['id']}", headers={"Prefer": "wait=9999"})
            time.sleep(0.5)
    eventually(lambda: has_room(impatient), 30)
    assert impatient.api.delete(f"/v1/runs/{run['id']}").is_success


def test_a_process_with_a_spinning_thread_is_replaced(impatient):
    stuck = impatient.child("Serving at")
    with begin_on_http2(impatient, "POST", "/v1/datasets", None, CSV)[0]:
        time.sleep(0.5)
    eventually(lambda: not stuck.is_running())
    eventually(impatient.is_ready)
    assert impatient.child("Serving at") != stuck
    assert finished(impatient, LI_HANG)["converged"]

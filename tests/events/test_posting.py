"""One call to a receiver, whatever it answers."""

import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from novikoff.events import posting, retrying
from novikoff.events.posting import CallResult
from tests.support.receiver import Authority, Endless, Receiver

TRUST = posting.trusted_authorities()
OK = b"HTTP/1.1 200 OK\r\n"
DAY = 24 * 3600


def post(url, trust=TRUST):
    return posting.post(url, b"{}", {}, trust)


def reply_to(answer):
    with Receiver(answer) as receiver:
        reply = post(receiver.url)
        assert [path for path, _, _ in receiver.calls] == ["/hook"]
        if isinstance(answer, Endless):
            assert receiver.hung_up_on.wait(30)
    return reply


@pytest.mark.parametrize("status", [301, 307])
@pytest.mark.parametrize("location", ["/next", "http://[", "http://127.0.0.1:port/", "\xff\x7f"])
def test_a_redirect_is_a_failure_whatever_its_location(status, location):
    error = f"The receiver answered {status}."
    assert reply_to((status, {"Location": location})) == CallResult(status, error)


@pytest.mark.parametrize(
    "answer",
    [
        Endless(b"HTTP/1.1 200 ", b"O"),
        Endless(OK, b"a: b\r\n"),
        Endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 10, pause=0),
    ],
    ids=["its status drips", "its headers drip", "it goes on saying continue"],
)
def test_an_answer_that_never_gets_to_its_body_is_cut_off(answer, monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 0.5)
    assert reply_to(answer) == CallResult(error="The receiver did not answer within 0.5 seconds.")


@pytest.mark.parametrize(
    "answer",
    [
        Endless(OK + b"Content-Length: 999999999\r\n\r\n", b"a"),
        Endless(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\na\r\n" * 999, pause=0),
        OK + b"Content-Encoding: gzip\r\nContent-Length: 9\r\n\r\nno",
    ],
    ids=["drips", "is endless", "is broken"],
)
def test_the_status_counts_whatever_the_body(answer):
    assert reply_to(answer) == CallResult(200)


@pytest.mark.parametrize(
    "answer", [b"", b"\0\xff\r\n\r\n", OK, Endless(OK, b"a: b\r\n" * 999, pause=0)], ids=range(4)
)
def test_what_is_not_http_is_no_answer(answer):
    assert reply_to(answer) == CallResult(error="The receiver did not answer: RemoteProtocolError.")


def test_a_closed_port_is_named_and_a_silent_handshake_is_hung_up_on(monkeypatch):
    monkeypatch.setattr(posting, "TIMEOUT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/"
        assert post(url) == CallResult(error="The receiver did not answer: Connection refused.")
        silent.listen()
        assert "did not answer" in post(url).error
        with silent.accept()[0] as call, call.makefile("rb") as sent:
            call.settimeout(30)
            assert sent.read().startswith(b"\x16")


def test_no_cookie_is_sent_back_and_no_proxy_is_used(monkeypatch):
    with Receiver((200, {"Set-Cookie": "a=b"})) as receiver, Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert [post(receiver.url), post(receiver.url)] == [CallResult(200)] * 2
    assert "cookie" not in map(str.lower, receiver.calls[1][1])
    assert proxy.calls == []


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_a_private_authority_is_trusted_once_it_is_named(tmp_path, monkeypatch, variable):
    own, other = Authority(tmp_path / "own"), Authority(tmp_path / "other", "127.0.0.2")
    with Receiver(authority=own) as receiver, Receiver(authority=other) as misnamed:
        assert variable in post(receiver.url).error
        assert receiver.calls == []
        # Each variable counts beside the other.
        by_file, by_folder = (own, other) if variable == "SSL_CERT_FILE" else (other, own)
        monkeypatch.setenv("SSL_CERT_FILE", str(by_file.file))
        monkeypatch.setenv("SSL_CERT_DIR", str(by_folder.folder))
        trust = posting.trusted_authorities()
        assert post(receiver.url, trust) == CallResult(200)
        assert "mismatch" in post(misnamed.url, trust).error
    assert trust.cert_store_stats()["x509_ca"] > 50


def test_retry_after_is_read_as_seconds_or_as_a_date():
    def asked(text):
        return reply_to((503, {"Retry-After": text})).retry_after

    later = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert (asked("120"), asked(later)) == (120, pytest.approx(DAY, abs=600))
    assert retrying.wait_seconds(1, CallResult(retry_after=asked("9" * 5000))) <= 1.2 * DAY
    far = "1 Jan 99999999999999999999 00:00:00 GMT"
    for text in ("", "soon", "nan", "-5", "²", far, "1 Jan 2100 00:00 +9999"):
        assert posting.seconds_asked(text) == 0


def test_the_schedule_is_as_standard_webhooks_recommends():
    failure, attempts = CallResult(500, "No."), range(1, retrying.MOST_ATTEMPTS)
    waits = [retrying.wait_seconds(attempt, failure) for attempt in attempts]
    assert 15 <= posting.TIMEOUT_SECONDS <= 30
    assert 3 * DAY < sum(waits) < 4 * DAY
    assert all(2**at <= wait <= 1.2 * 2**at for at, wait in enumerate(waits[:14]))
    assert len({retrying.wait_seconds(5, failure) for _ in range(20)}) == 20
    assert not any(retrying.reason_to_disable(attempt, failure) for attempt in attempts)
    assert retrying.wait_seconds(10, CallResult(429, "No.", 1)) >= 512

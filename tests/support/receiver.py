"""A receiver of webhooks, on loopback."""

import json
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Endless(NamedTuple):
    """An answer that sends `start`, and then `piece` after each pause until the caller hangs up."""

    start: bytes
    piece: bytes
    pause: float = 0.02


class Receiver(ThreadingHTTPServer):
    """It gives each of `answers` in turn, and then 200.

    An answer is a status, a status and its headers, raw bytes, `Endless`, or None for silence.
    With an `authority` it speaks TLS.
    """

    daemon_threads = True

    def __init__(self, *answers, authority=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.calls, self.closing = list(answers), [], threading.Event()
        self.hung_up_on = threading.Event()
        self.url = f"http{'s' if authority else ''}://127.0.0.1:{self.server_port}/hook"
        if authority:
            self.socket = authority.server.wrap_socket(self.socket, server_side=True)

    @property
    def events(self):
        return [json.loads(body) for _, _, body in self.calls]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return  # The caller was killed as it sent this.
        self.server.calls.append((self.path, dict(self.headers), body))
        match self.server.answers.pop(0) if self.server.answers else 200:
            case None:
                self.server.closing.wait()
            case Endless() as answer:
                self._go_on(answer)
            case bytes(raw):
                self.wfile.write(raw)
            case (status, headers):
                self._answer(status, headers)
            case status:
                self._answer(status, {"Location": "/elsewhere"})

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _go_on(self, answer):
        with suppress(OSError):
            self.wfile.write(answer.start)
            while not self.server.closing.wait(answer.pause):
                self.wfile.write(answer.piece)
        self.server.hung_up_on.set()

    def log_message(self, *_):
        pass


class Authority:
    """A private certificate authority, in a `file` and a `folder`, that vouches for `address`."""

    def __init__(self, place, address="127.0.0.1"):
        def openssl(words):
            subprocess.run(["openssl", *words.split()], cwd=place, check=True, capture_output=True)

        self.folder, self.file = place / "trusted", place / "trusted" / "ca.pem"
        self.folder.mkdir(parents=True)
        new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
        openssl(
            f"{new} -subj /CN={place.name} -keyout ca.key -out trusted/ca.pem "
            "-addext keyUsage=keyCertSign"
        )
        openssl(
            f"{new} -subj /CN=receiver -keyout own.key -out own.pem -CA trusted/ca.pem "
            f"-CAkey ca.key -addext subjectAltName=IP:{address} -addext basicConstraints=CA:false"
        )
        openssl("rehash trusted")
        self.server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server.load_cert_chain(place / "own.pem", place / "own.key")

"""A proxy on loopback that breaks the connections of chosen requests."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import unquote_plus, urlsplit


@contextmanager
def breaking_proxy(url, fate):
    """Yield its address, and the first line of every request that it has seen.

    `fate` gets that line, and says what is cut off: "request", "answer", "half the answer" or None.
    """
    seen, target = [], urlsplit(url)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                head = list(iter(lambda: self.rfile.readline().strip(), b""))
                if head:
                    self.relay(head, unquote_plus(head[0].decode()))

        def relay(self, head, line):
            seen.append(line)
            lengths = [one for one in head if one.lower().startswith(b"content-length:")]
            body, cut = self.rfile.read(int(lengths[0][15:]) if lengths else 0), fate(line)
            head = [one for one in head if not one.lower().startswith(b"connection:")]
            with socket.create_connection((target.hostname, target.port)) as server:
                server.sendall(b"\r\n".join([*head, b"Connection: close", b"", b""]))
                server.sendall(body[: len(body) // 2] if cut == "request" else body)
                if cut != "request":
                    answer = server.makefile("rb").read()
                    end = {"answer": 0, "half the answer": -20, None: None}[cut]
                    self.wfile.write(answer[:end])

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}", seen
        finally:
            proxy.shutdown()

"""Receive a request's body whole, or not at all."""

import hashlib
import io
import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, NamedTuple, Self

from flask import Response
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import LengthRequired, RequestEntityTooLarge, UnsupportedMediaType
from werkzeug.formparser import FormDataParser

from novikoff.errors import InvalidError, MalformedError, quoted
from novikoff.limits import MIB
from novikoff.web import current

IN_MEMORY = 8 * MIB


class Upload(NamedTuple):
    """Leaving a `with` closes its file."""

    file: IO[bytes]
    name: str | None = None
    form: MultiDict[str, str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    @contextmanager
    def hashing(self) -> Iterator[Future[str]]:
        """Work out the file's SHA-256 on another thread, so that it can be read meanwhile."""
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        pieces: Iterable[bytes]
        # Asking for the descriptor would move a small multipart file to the disk.
        if size <= IN_MEMORY:
            pieces = [self.file.read()]
            self.file.seek(0)
        else:
            pieces = (os.pread(self.file.fileno(), MIB, at) for at in range(0, size, MIB))
        with ThreadPoolExecutor(1, "hash") as thread:
            yield thread.submit(_sha256, pieces)


def _sha256(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def json_body() -> bytes:
    request = current.request()
    if request.mimetype and not request.is_json:
        raise UnsupportedMediaType(
            f"The body must be JSON, not {quoted(request.mimetype)}. Send the header "
            "`Content-Type: application/json`."
        )
    if request.json_body is None:
        request.json_body = b"".join(_pieces())
    return request.json_body


def self_delimiting_body() -> bytes:
    """Give a body of any media type, in a format that itself shows whether it is whole."""
    request = current.request()
    if request.content_encoding not in (None, "", "identity"):
        raise UnsupportedMediaType(
            f"Content-Encoding: {quoted(request.content_encoding)} is not read here. Send the "
            "body uncompressed."
        )
    return b"".join(_pieces())


def upload() -> Upload:
    """Give the multipart part `file`, or else the body itself."""
    request = current.request()
    multipart = request.mimetype == "multipart/form-data"
    # JSON and multipart show by their own syntax whether they are whole.
    if (
        request.content_length is None
        and "Transfer-Encoding" in request.headers
        and not (multipart or (request.is_json and request.args.get("format", "json") == "json"))
    ):
        raise LengthRequired(
            "Without Content-Length, a file that is cut off cannot be told from a whole one. "
            "Send that header, or send the file as the multipart part `file`."
        )
    is_small = (request.content_length or math.inf) <= IN_MEMORY
    body = io.BytesIO(b"".join(_pieces())) if is_small else _spooled()
    if not multipart:
        return Upload(body)
    with body:
        return _part(body)


def _spooled() -> IO[bytes]:
    with ExitStack() as on_failure:
        body = on_failure.enter_context(TemporaryFile())
        body.writelines(_pieces(MIB))
        body.seek(0)
        on_failure.pop_all()
    return body


def close_if_unread(request: current.Request, response: Response) -> None:
    """Say so when the server is going to hang up, or the client's next request would fail."""
    if not request.body_is_read and (
        request.content_length or "Transfer-Encoding" in request.headers
    ):
        response.headers["Connection"] = "close"


def _pieces(size: int = IN_MEMORY) -> Iterator[bytes]:
    request = current.request()
    received, promised = 0, request.content_length
    limit, stream = request.context.limits.body_bytes, request.input_stream
    if promised is not None and promised > limit:
        raise RequestEntityTooLarge
    # Each read waits on the server's own threads, so a small body is taken in one.
    while received != promised and (piece := stream.read(size)):
        received += len(piece)
        if received > limit:
            raise RequestEntityTooLarge
        yield piece
    request.body_is_read = True
    # The server reports a dropped connection as the end of the body.
    if promised is not None and received < promised:
        raise MalformedError(
            f"The body was cut off after {received:,} of {promised:,} bytes. Send it again."
        )


def _part(body: IO[bytes]) -> Upload:
    request = current.request()
    parser = FormDataParser(silent=False, max_form_parts=100, max_form_memory_size=8 * MIB)
    try:
        _, form, files = parser.parse(body, request.mimetype, None, request.mimetype_params)
    except (ValueError, RequestEntityTooLarge):
        raise MalformedError(
            "The multipart body is cut off or malformed. Send it again, with the data as a file "
            "part named `file`."
        ) from None
    named = list(files.items(multi=True))
    if [name for name, _ in named] != ["file"]:
        for _, part in named:
            part.close()
        found = ", ".join(quoted(name) for name, _ in named) or "none"
        raise InvalidError(
            "file: the form must have one file part, named `file`, as in curl -F file=@data.csv. "
            f"File parts found: {found}."
        )
    return Upload(files["file"].stream, files["file"].filename or None, form)

"""Store a scoring with its file, read that file back, and delete both."""

import contextlib
import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db import blobs, purging
from novikoff.db.tables import Base, find, now
from novikoff.errors import NotFoundError
from novikoff.jobs.model import JobKind, check_queue_has_room, submit
from novikoff.limits import MIB
from novikoff.scorings.tables import Scoring, ScoringChunk
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket

CHUNK_BYTES = MIB
_CHUNKS_PER_COMMIT = 8


def add_scoring(
    context: Context,
    kind: JobKind[Scoring],
    scoring: Scoring,
    file: IO[bytes] | None,
    ticket: Ticket | None,
) -> str:
    """SQLite has one writer, so a large file goes in a few chunks at a time, while it is hidden."""
    scoring_id, chunks = scoring.id, _chunks(scoring.id, file or io.BytesIO())
    try:
        while True:
            some = list(islice(chunks, _CHUNKS_PER_COMMIT))
            is_last = len(some) < _CHUNKS_PER_COMMIT
            with context.database.write() as session:
                if is_last:
                    check_queue_has_room(context, session, Scoring)
                    idempotency.remember(context, session, ticket, scoring_id)
                    submit(context, session, kind, scoring)
                session.add(scoring)
                scoring.hidden_since = None if is_last else now()
                session.flush()
                if some:
                    session.execute(sa.insert(ScoringChunk), some)
            if is_last:
                return scoring_id
    except Exception:
        # If the database is why it failed, `purge_abandoned` does this later.
        with contextlib.suppress(sa.exc.SQLAlchemyError):
            purging.purge(context.database, Scoring, scoring_id)
        raise


def _chunks(scoring_id: str, file: IO[bytes]) -> Iterator[dict[str, object]]:
    file.seek(0)
    for number, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        yield {"scoring_id": scoring_id, "chunk": number, "content": blobs.pack({"bytes": data})}


def open_file(context: Context, scoring: Scoring) -> IO[bytes]:
    return io.BufferedReader(_StoredFile(context, scoring.id, scoring.file_bytes or 0))


class _StoredFile(io.RawIOBase):
    def __init__(self, context: Context, scoring_id: str, size: int) -> None:
        self._database, self._scoring_id, self._size = context.database, scoring_id, size
        self._offset, self._number, self._chunk = 0, -1, memoryview(b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        offset += (0, self._offset, self._size)[whence]
        if offset < 0:
            raise OSError("The offset lies before the start of the file")
        self._offset = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        if self._offset >= self._size:
            return 0
        number, start = divmod(self._offset, CHUNK_BYTES)
        if number != self._number:
            self._number, self._chunk = number, memoryview(self._load(number))
        data = self._chunk[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)

    def _load(self, number: int) -> bytes:
        query = sa.select(ScoringChunk.content).filter_by(scoring_id=self._scoring_id, chunk=number)
        with self._database.read_once() as session:
            if (blob := session.scalar(query.execution_options(has_blobs=True))) is None:
                raise NotFoundError("The scoring has been cancelled or deleted.")
        return bytes(blobs.unpack(blob)["bytes"])


def delete_scoring(context: Context, scoring_id: str) -> None:
    with context.database.write() as session:
        scoring = find(session, Scoring, scoring_id, with_for_update=True)
        scoring.hidden_since, scoring.job_id = now(), None
    purging.purge(context.database, Scoring, scoring_id)


def purge_abandoned(context: Context) -> None:
    """Remove what a crash has left hidden, and the files of the scorings that have ended."""
    for scoring_id in purging.abandoned(context.database, Scoring):
        purging.purge(context.database, Scoring, scoring_id)
    ended = sa.select(ScoringChunk.scoring_id).distinct().join(Scoring)
    with context.database.read_once() as session:
        scoring_ids = list(session.scalars(ended.filter_by(job_id=None, hidden_since=None)))
    for scoring_id in scoring_ids:
        chunks = Base.metadata.tables[ScoringChunk.__tablename__]
        purging.delete_in_batches(context.database, chunks, chunks.c.scoring_id == scoring_id)

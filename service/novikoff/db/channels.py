"""How one process tells the others at once that it has committed something they may wait for.

What is told is a topic: one word, such as the name of a queue or the id of a row. It is only a
hint to look at the database, so one that is lost or untrue costs nothing but time.
"""

import contextlib
import errno
import os
import secrets
import select
import shutil
from collections.abc import Collection, Generator
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.db import postgres

Heard = Generator[list[str], None, None]
"""Gives the topics as they come, and an empty list after each quiet second."""

_QUIET_MILLISECONDS = 1000
_NOTIFY = sa.text("SELECT pg_notify('novikoff', topic) FROM unnest(CAST(:topics AS text[])) topic")
_UPTIME = sa.text("SELECT extract(epoch FROM now() - pg_postmaster_start_time())")
_CONNECTED = sa.text("SELECT DISTINCT application_name FROM pg_stat_activity")


def application_name(user: str) -> str:
    return f"novikoff {user}"


class Notifications:
    """LISTEN and NOTIFY, on Postgres."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def send(self, session: Session, topics: Collection[str]) -> None:
        """They are delivered when the session commits."""
        session.execute(_NOTIFY, {"topics": list(topics)})

    def listen(self) -> Heard:
        """Behind a pooler it ends at once: the news would go to the pooler's other users."""
        with self._engine.connect() as connection:
            if postgres.is_pooled(connection):
                return
            wire = connection.connection.driver_connection.pgconn  # type: ignore[union-attr]
            connection.detach()
            connection.exec_driver_sql("LISTEN novikoff")
            connection.commit()
            # A proxy may accept LISTEN and deliver nothing, so only an echo proves that it works.
            with Session(self._engine) as session, session.begin():
                self.send(session, ["echo"])
            arrival = select.poll()
            arrival.register(wire.socket, select.POLLIN)
            try:
                while True:
                    if arrival.poll(_QUIET_MILLISECONDS):
                        wire.consume_input()
                    yield [notice.extra.decode() for notice in iter(wire.notifies, None)]
            finally:
                connection.invalidate()

    def seconds_since_start(self) -> float:
        with self._engine.connect() as connection:
            return float(connection.execute(_UPTIME).scalar_one())

    def departed(self, users: Collection[str]) -> set[str]:
        """Give those that have no connection. After an outage, the living have none either."""
        with self._engine.connect() as connection:
            connected = set(connection.scalars(_CONNECTED))
        return {user for user in users if application_name(user) not in connected}

    def tidy(self, keep: Collection[str]) -> None:
        """Postgres keeps nothing of a listener that has gone."""


class Pipes:
    """SQLite has no such thing, but its users share a machine. Each listens at a named pipe."""

    def __init__(self, database_file: str, user: str) -> None:
        self._folder, self._user = Path(f"{os.path.realpath(database_file)}-listeners"), user

    def send(self, topics: Collection[str]) -> None:
        """Call this after the commit."""
        for path in self._paths():
            # The listener may have died, or be frozen with its pipe full.
            with contextlib.suppress(OSError), _open_to_write(path) as pipe:
                for topic in topics:
                    os.write(pipe, f"{topic}\n".encode())

    def listen(self) -> Heard:
        path = self._folder / f"{self._user}.{secrets.token_hex(4)}.pipe"
        unready = path.with_suffix(".new")
        with contextlib.suppress(FileExistsError):
            self._folder.mkdir()
            # Whoever may write beside the database may listen too.
            shutil.copymode(self._folder.parent, self._folder)
        os.mkfifo(unready)
        # Open for writing as well, or it would read as ended whenever no one else has it open.
        with unready.open("r+b", buffering=0) as pipe:
            try:
                unready.chmod(0o622)  # The other processes may be another user's.
                # Only now that it has a reader, since a pipe without one is proof of a death.
                unready.rename(path)
                pipe.write(b"echo\n")
                arrival = select.poll()
                arrival.register(pipe, select.POLLIN)
                while path.exists():
                    has_news = arrival.poll(_QUIET_MILLISECONDS)
                    yield pipe.read(1 << 16).decode(errors="replace").split() if has_news else []
            finally:
                path.unlink(missing_ok=True)

    def departed(self, users: Collection[str]) -> set[str]:
        """Give those that have left a pipe without a reader, and so are dead for certain."""
        return {_user_of(path) for path in self._paths() if _is_unread(path)} & set(users)

    def tidy(self, keep: Collection[str]) -> None:
        """Remove the pipes of the dead, except of those whose death has yet to be noticed."""
        for path in self._paths():
            if _user_of(path) not in keep and _is_unread(path):
                with contextlib.suppress(OSError):
                    path.unlink()
        with contextlib.suppress(OSError):
            self._folder.rmdir()

    def _paths(self) -> list[Path]:
        try:
            return [path for path in self._folder.iterdir() if path.suffix == ".pipe"]
        except OSError:
            return []


@contextlib.contextmanager
def _open_to_write(path: Path) -> Generator[int, None, None]:
    pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    try:
        yield pipe
    finally:
        os.close(pipe)


def _user_of(path: Path) -> str:
    return path.name.partition(".")[0]


def _is_unread(path: Path) -> bool:
    try:
        with _open_to_write(path):
            return False
    except OSError as error:
        return error.errno == errno.ENXIO

"""Remove what is hidden, in short transactions that leave room for other writers.

A row that is being written or deleted has `hidden_since` set. A table that can hold many rows for
one of those says in its `info` how many to delete at a time, as `purged_at_once`.
"""

from datetime import timedelta

import sqlalchemy as sa

from novikoff.db.database import Database
from novikoff.db.tables import Base, now

# Writing renews the mark with every block, so whoever set one this old is gone.
ABANDONED_AFTER = timedelta(minutes=10)


def purge(database: Database, table: type[Base], row_id: str) -> None:
    """Delete a hidden row, and all that refers to it."""
    _purge(database, Base.metadata.tables[table.__tablename__], row_id)


def abandoned(database: Database, table: type[Base]) -> list[str]:
    """List the rows that a crash has left hidden."""
    columns = table.__table__.c
    query = sa.select(columns.id).where(columns.hidden_since < now() - ABANDONED_AFTER)
    with database.read() as session:
        return list(session.scalars(query))


def _purge(database: Database, table: sa.Table, row_id: str) -> None:
    for other in Base.metadata.sorted_tables:
        for column in (key.parent for key in other.foreign_keys if key.references(table)):
            if "hidden_since" in other.c:
                with database.read() as session:
                    half_deleted = list(
                        session.scalars(sa.select(other.c.id).where(column == row_id))
                    )
                for other_id in half_deleted:
                    _purge(database, other, other_id)
            elif "purged_at_once" in other.info:
                delete_in_batches(database, other, column == row_id)
    with database.write() as session:
        session.execute(sa.delete(table).filter_by(id=row_id))


def delete_in_batches(
    database: Database, table: sa.Table, condition: sa.ColumnElement[bool]
) -> None:
    key, size = list(table.primary_key), table.info["purged_at_once"]
    batch = sa.select(*key).where(condition).limit(size)
    statement = sa.delete(table).where(sa.tuple_(*key).in_(batch))
    while True:
        with database.write() as session:
            if session.connection().execute(statement).rowcount < size:
                return

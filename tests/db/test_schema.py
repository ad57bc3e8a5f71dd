import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from novikoff.db import schema
from novikoff.db.database import Database
from novikoff.db.tables import Base
from novikoff.errors import SetupError
from novikoff.server import folders  # noqa: F401 (it brings in every table)
from novikoff.server.migrating import migrate


@pytest.fixture
def database(database_url):
    migrate(database_url)
    database = Database(database_url)
    yield database
    database.engine.dispose()


def test_the_migrations_build_exactly_the_models(database):
    def is_ours(name, kind, _):
        return kind != "table" or name in Base.metadata.tables

    with database.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": is_ours})
        assert compare_metadata(context, Base.metadata) == []


def test_a_database_system_that_is_too_old_is_refused_by_name(database_url, monkeypatch):
    for dialect, (name, _) in schema.OLDEST.items():
        monkeypatch.setitem(schema.OLDEST, dialect, (name, (99, 1)))
    with pytest.raises(SetupError, match=r"needs (SQLite|Postgres) 99\.1 or later, and this is \d"):
        migrate(database_url)


def test_a_newer_database_is_refused_with_advice(database, database_url):
    with database.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="Upgrade Novikoff"):
        migrate(database_url)

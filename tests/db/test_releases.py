"""What an earlier release stored still opens, whole, and trains on."""

import base64
import json
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
from alembic import command

from novikoff.db import schema
from novikoff.db.database import Database
from tests.db.recording import FOLDER, continued, predicted
from tests.support.client import ok
from tests.support.embedded import embedded_with_worker
from tests.upgrade.answers import changes


def typed(column, value):
    if value is None:
        return sa.null()
    if isinstance(column.type, sa.LargeBinary):
        return base64.b64decode(value["base64"])
    if isinstance(column.type, sa.JSON):
        return json.loads(value)
    if isinstance(column.type, sa.DateTime):
        return datetime.fromisoformat(value).replace(tzinfo=UTC)
    return bool(value) if isinstance(column.type, sa.Boolean) else value


def restore(url, revision, tables):
    database = Database(url)
    with database.write() as session:
        connection = session.connection()
        command.upgrade(schema.alembic_config(connection), revision)
        for name, rows in tables.items():
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            for row in rows:
                values = {key: typed(table.c[key], value) for key, value in row.items()}
                connection.execute(table.insert().values(values))
    database.engine.dispose()


def test_the_newest_schema_has_a_record():
    newest = max(path.name[:4] for path in FOLDER.parents[2].glob("migrations/versions/*.py"))
    assert (FOLDER / f"{newest}.json").exists(), "Run `python -m tests.db.recording`."


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_recorded_database_gives_the_recorded_answers(tmp_path, database_url, path):
    record = json.loads(path.read_text())
    restore(database_url, path.stem, record["tables"])
    with embedded_with_worker(tmp_path, database_url) as api:
        for route, then in record["reads"].items():
            assert changes(then, ok(api.get(route))) == []
        for run_id, (rows, then) in record["predictions"].items():
            assert changes(then, predicted(api, run_id, rows)) == []
        for run_id, then in record["continued"].items():
            assert changes(then, continued(api, run_id)) == []

"""Migration 0020 lets blocks outlive their datasets, and leaves them where they are."""

import json
import sqlite3

import pytest
import sqlalchemy as sa

from novikoff.datasets import Blocks, Dataset
from novikoff.db import blobs, schema
from novikoff.db.database import Database
from tests.db.recording import FOLDER, restore
from tests.support.block_store import check_nothing_is_spare, linked_blocks
from tests.support.embedded import embedded
from tests.support.sql import querying


def forbid_editing_the_schema(connection, _):
    """As the SQLite of macOS does."""

    def authorize(action, name, value, *_):
        is_asked = (action, name, value) == (sqlite3.SQLITE_PRAGMA, "writable_schema", "ON")
        return sqlite3.SQLITE_IGNORE if is_asked else sqlite3.SQLITE_OK

    connection.set_authorizer(authorize)


def migrated(url, may_edit):
    """Say whether the table of blocks has stayed in its place."""
    record = json.loads((FOLDER / "0019.json").read_text())["tables"]
    restore(url, "0019", {name: record[name] for name in ("datasets", "dataset_blocks")})
    database = Database(url)
    categories = blobs.pack({"shop": blobs.pack({"values": ["a", "b"]})})
    with database.write() as session:
        session.execute(sa.text("UPDATE datasets SET optional_categories = :c"), {"c": categories})
    database.engine.dispose()
    if not may_edit:
        sa.event.listen(database.write_engine, "connect", forbid_editing_the_schema)
    place = "SELECT pg_relation_filenode('dataset_blocks')"
    if database.is_sqlite:
        place = "SELECT rootpage FROM sqlite_master WHERE name = 'dataset_blocks'"
    with querying(url) as sql:
        before = sql(place)
        schema.migrate(database)
        database.engine.dispose()
        return sql(place) == before


def check_blocks_outlive_their_datasets(url):
    with embedded(url) as api, querying(url) as sql:
        ids = [one for (one,) in sql("SELECT id FROM datasets")]
        assert ids
        for one in ids:
            old = api.context.database.load(Dataset, one)
            assert old.categories_of("shop") == ["a", "b"]
            assert 0 < old.n_cells <= api.context.instance(Blocks).whole(old).cells.size
            rows = api.pages(f"/v1/datasets/{one}/rows", "rows")
            with api.context.database.write() as session:  # Else so few rows would be merged.
                session.get_one(Dataset, one).block_rows = len(rows)
            new = api.revise(one, append=one)["id"]
            assert api.delete(f"/v1/datasets/{one}").status_code == 204
            assert linked_blocks(sql, new) == [(one, 0)] * 2
            assert api.pages(f"/v1/datasets/{new}/rows", "rows")[: len(rows)] == rows
        check_nothing_is_spare(sql)


def test_the_blocks_stay_where_they_are(database_url):
    assert migrated(database_url, may_edit=True)
    check_blocks_outlive_their_datasets(database_url)


@pytest.mark.one_database
def test_an_sqlite_that_cannot_edit_its_schema_copies_them(database_url):
    assert not migrated(database_url, may_edit=False)
    check_blocks_outlive_their_datasets(database_url)

"""Migrate the job engine's tables through a connection pooler.

`DBOS.migrate` would prepare statements, change a setting and take a lock, and leave all three on
the pooler's connections. It takes no engine of ours, hence these private names.
"""

import time

import sqlalchemy as sa
from dbos._migration import ensure_dbos_schema, run_dbos_migrations, should_migrate
from dbos._sys_db_postgres import MIGRATION_LOCK_ID

_SCHEMA = "dbos"
# Waiting in a statement would hold up the indexes that the lock's holder builds.
_TRY_LOCK = sa.select(sa.func.pg_try_advisory_xact_lock(MIGRATION_LOCK_ID))


def migrate(engine: sa.Engine) -> None:
    while should_migrate(engine, _SCHEMA, use_listen_notify=True):
        with engine.begin() as lock:
            lock.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            if lock.scalar(_TRY_LOCK):
                lock.exec_driver_sql("SELECT 1")  # Or it would keep the last statement's snapshot.
                ensure_dbos_schema(engine, _SCHEMA)
                run_dbos_migrations(engine, _SCHEMA, use_listen_notify=True)
                return
        time.sleep(0.2)

"""What a user is told of a job that met a fault."""

import logging
from dataclasses import replace

import pytest
import sqlalchemy as sa

from novikoff.jobs.performing import perform
from novikoff.server.folders import ALL_JOBS
from novikoff.sweeps import Sweep
from tests.support.client import ok
from tests.support.embedded import embedded
from tests.support.models import IRIS

STATEMENT = "SELECT private_column FROM runs"


def by_a_session(claim):
    with claim.context.database.read() as session:
        session.execute(sa.text(STATEMENT))


def by_the_driver(claim):
    with claim.context.database.engine.connect() as connection:
        connection.connection.cursor().execute(STATEMENT)


def by_a_library(claim):
    try:
        by_a_session(claim)
    except sa.exc.DBAPIError as error:
        raise RuntimeError(f"It went wrong: {error}") from error


@pytest.mark.parametrize("work", [by_a_session, by_the_driver, by_a_library])
def test_the_words_of_a_database_go_to_the_log_alone(database_url, caplog, work):
    (kind,) = (one for one in ALL_JOBS if one.table is Sweep)
    with embedded(database_url) as api, caplog.at_level(logging.ERROR):
        sweep_id = ok(api.start_sweep(api.add(IRIS)["id"]), 202)["id"]
        job_id = api.context.database.load(Sweep, sweep_id).job_id
        perform(api.context, replace(kind, work=work), sweep_id, job_id)
        sweep, events = api.get(f"/v1/sweeps/{sweep_id}"), api.get("/v1/events")
    assert (sweep.json()["status"], "log has the details" in sweep.json()["error"]) == (
        "failed",
        True,
    )
    assert "sweep.failed" in events.text
    assert "private_column" not in sweep.text + events.text
    assert "private_column" in caplog.text

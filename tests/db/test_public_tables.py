"""The documented tables tell each row's workspace, and on Postgres keep a role to its own."""

import json

import psycopg
import pytest

from novikoff.server.migrating import migrate
from tests.db.recording import FOLDER, restore
from tests.support.client import LI_HANG, WAIT, ok
from tests.support.embedded import embedded_with_worker
from tests.support.manual import blocks
from tests.support.postgres import Cluster, binaries
from tests.support.service import lacking
from tests.support.sql import querying

VIEWS = ["run_summaries", "classifier_summaries", "model_summaries", "evaluation_summaries"]
RELEASED_TABLES = [*VIEWS, "trace_steps"]
TABLES = [*RELEASED_TABLES, "term_summaries", "term_points"]
WORKSPACES = {"default", "fraud", "sales"}


def restore_two_workspaces(url):
    """Make a database of release 0.2.0, and give each run's workspace by its id."""
    tables = json.loads((FOLDER / "0007.json").read_text())["tables"]
    for run in tables["runs"][::2]:
        run["workspace"] = "fraud"
    tables["model_names"] += [
        tables["model_names"][0] | {"name": "first", "run_id": tables["runs"][1]["id"]}
    ]
    tables["model_names"][0] |= {"name": "fraud/kept", "workspace": "fraud"}
    tables["model_versions"][0]["name"] = "fraud/kept"
    tables["evaluations"] = [
        {name: run[name] for name in ("id", "dataset_id", "status", "workspace", "created_at")}
        | {"run_id": run["id"], "attempt": 1, "n_rows": 5, "figures": '{"accuracy": 0.8}'}
        | {"evaluated_rows": 5, "deadline": run["created_at"]}
        for run in tables["runs"][:2]
    ]
    restore(url, "0007", tables)
    return {run["id"]: run["workspace"] for run in tables["runs"]}


def test_stored_rows_gain_their_workspace_and_keep_each_column_in_its_place(database_url):
    workspaces = restore_two_workspaces(database_url)
    with querying(database_url) as sql:
        before = {
            table: sql(f"SELECT * FROM {table} ORDER BY 1, 2, 3") for table in RELEASED_TABLES
        }
    migrate(database_url)
    with querying(database_url) as sql:
        for table, old in before.items():
            new = sql(f"SELECT * FROM {table} ORDER BY 1, 2, 3")
            assert [row[: len(old[0])] for row in new] == old
            found = dict(sql(f"SELECT run_id, workspace FROM {table}"))
            assert found.items() <= workspaces.items()
            assert set(found.values()) == {"default", "fraud"}
        solvers = sql("SELECT algorithm, solver FROM run_summaries WHERE solver IS NOT NULL")
        assert solvers == [("soft_margin", "coordinate")]
        terms = "curves, pairs, monotone, use, word_pair_weight"
        assert sql(f"SELECT DISTINCT {terms} FROM run_summaries") == [(False, 0, None, None, 1)]


@pytest.fixture(scope="module")
def filled_url(tmp_path_factory):
    """A Postgres with rows of each workspace. Roles belong to a whole server, so it has its own."""
    if not binaries():
        lacking("No Postgres server is installed")
    folder = tmp_path_factory.mktemp("workspaces")
    with Cluster() as cluster:
        with embedded_with_worker(folder, cluster.url, api_keys="operator") as api:
            for workspace in WORKSPACES:
                api.headers["Authorization"] = "Bearer operator"
                key = {"name": workspace, "role": "write", "workspace": workspace}
                api.headers["Authorization"] = (
                    f"Bearer {ok(api.post('/v1/keys', json=key), 201)['key']}"
                )
                run = api.train(LI_HANG, name=workspace)
                path, dataset = f"/v1/runs/{run['id']}", {"dataset_id": run["dataset_id"]}
                ok(api.put("/v1/models/sizes", json={"run_id": run["id"]}))
                ok(api.post(f"{path}/evaluate", json=dataset, headers=WAIT))
                ok(api.get(f"{path}/terms"))
                ok(api.post(f"{path}/trace/materialize", json={"from_step": 0}, headers=WAIT))
        yield cluster.url


@pytest.fixture
def owner(filled_url):
    with psycopg.connect(filled_url, autocommit=True) as connection:
        yield connection


def new_reader(owner, role, *workspaces):
    owner.execute(f"CREATE ROLE {role} LOGIN")
    owner.execute(f"GRANT SELECT ON {', '.join(TABLES)} TO {role}")
    for workspace in workspaces:
        owner.execute("INSERT INTO analyst_workspaces VALUES (%s, %s)", [role, workspace])


def seen(connection):
    """Give the workspaces that a session sees, which must be the same in every table."""
    first, *others = (
        {workspace for (workspace,) in connection.execute(f"SELECT workspace FROM public.{table}")}
        for table in TABLES
    )
    assert others == [first] * (len(TABLES) - 1)
    return first


def seen_by(url, role):
    with psycopg.connect(url, user=role) as connection:
        return seen(connection)


@pytest.mark.postgres
def test_the_documented_statement_makes_a_role_that_sees_its_workspace_alone(filled_url, owner):
    (statement,) = (
        block for block in blocks("docs/reference/sql.md", "sql") if "CREATE ROLE" in block
    )
    owner.execute(statement)
    with psycopg.connect(filled_url, user="fraud_analyst") as analyst:
        assert seen(analyst) == {"fraud"}
        assert analyst.execute("SELECT * FROM readable_workspaces").fetchall() == [("fraud",)]
        steps = (
            "SELECT name, count(*) FROM trace_steps JOIN run_summaries USING (run_id) GROUP BY 1"
        )
        assert analyst.execute(steps).fetchall() == [("fraud", 8)]
    owner.execute("CREATE ROLE member LOGIN IN ROLE fraud_analyst")
    assert seen_by(filled_url, "member") == {"fraud"}


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("role", "given", "expected"),
    [
        ("unlisted", [], {"default"}),
        ("of_two", ["default", "sales"], {"default", "sales"}),
        ("of_all", ["*"], WORKSPACES),
        ("mistyped", ["fruad"], set()),
    ],
)
def test_a_role_sees_the_workspaces_that_it_was_given(filled_url, owner, role, given, expected):
    new_reader(owner, role, *given)
    assert seen_by(filled_url, role) == expected


@pytest.mark.postgres
def test_a_role_that_may_use_the_private_tables_sees_and_writes_all(filled_url, owner):
    """A deployment may run as another user than the one that migrates."""
    owner.execute("CREATE ROLE service LOGIN")
    owner.execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO service")
    assert seen(owner) == seen_by(filled_url, "service") == WORKSPACES
    with psycopg.connect(filled_url, user="service") as service:
        changed = service.execute("UPDATE trace_steps SET bias = bias WHERE step = 0")
        assert changed.rowcount == len(WORKSPACES)


@pytest.mark.postgres
def test_nothing_that_a_role_may_do_shows_it_another_workspace(filled_url, owner):
    new_reader(owner, "curious")
    owner.execute("ANALYZE")
    with psycopg.connect(filled_url, user="curious", autocommit=True) as reader:
        # A cheap condition is the first that Postgres tries, on each row that it lets it see.
        noted = set()
        reader.add_notice_handler(lambda notice: noted.add(notice.message_primary))
        reader.execute("""
            CREATE FUNCTION pg_temp.note(value text) RETURNS boolean LANGUAGE plpgsql COST 0.0001
            AS $$ BEGIN RAISE NOTICE '%', value; RETURN true; END $$
        """)
        for table in TABLES:
            reader.execute(f"SELECT * FROM {table} WHERE pg_temp.note(run_id)")
        own = owner.execute("SELECT id FROM runs WHERE workspace = 'default'").fetchall()
        assert noted == {run_id for (run_id,) in own}

        for table in ("runs", "analyst_workspaces", "readable_workspaces"):
            reader.execute(f"CREATE TEMP TABLE {table} AS SELECT 'curious' role, '*' workspace")
        assert seen(reader) == {"default"}

        samples = "SELECT tablename FROM pg_stats WHERE schemaname = 'public'"
        assert owner.execute(samples).fetchall()
        assert reader.execute(samples).fetchall() == []
        for statement in (
            "SELECT * FROM public.runs",
            "SELECT * FROM public.analyst_workspaces",
            "INSERT INTO public.analyst_workspaces VALUES ('curious', '*')",
            "SET row_security = off; SELECT * FROM trace_steps",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(statement)

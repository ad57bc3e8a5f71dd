"""Keep the terms of runs and show them in two views. Add `validation_refit` to the summaries."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_IS_READABLE = """(
    '*' IN (SELECT workspace FROM readable_workspaces)
    OR runs.workspace IN (SELECT workspace FROM readable_workspaces)
)"""
_REAL = "DOUBLE PRECISION"


def upgrade() -> None:
    _create_descriptions()
    if op.get_bind().dialect.name == "sqlite":
        _add_refit_on_sqlite()
        _create_sqlite_views()
    else:
        _add_refit_on_postgres()
        _create_postgres_views()


def _create_descriptions() -> None:
    op.create_table(
        "descriptions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace", sa.Text(), nullable=False, server_default="default"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("job_id", sa.Text()),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("terms", sa.JSON()),
        sa.Column("average", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="descriptions_key"),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="descriptions_run_id_fkey", ondelete="CASCADE"
        ),
        sa.UniqueConstraint("run_id", name="descriptions_one_run_id"),
    )
    op.create_index("descriptions_by_job_id", "descriptions", ["job_id"])


def _with_refit(query: str, refit: str) -> str:
    return f"""
        SELECT earlier.*, coalesce({refit}, FALSE) AS validation_refit
        FROM ({query}) AS earlier JOIN runs ON runs.id = earlier.run_id
    """


def _add_refit_on_sqlite() -> None:
    stored = sa.text("SELECT sql FROM sqlite_master WHERE name = 'run_summaries'")
    query = re.sub(r"^CREATE VIEW \w+ AS", "", op.get_bind().scalar(stored))
    op.execute("DROP VIEW run_summaries")
    refit = "json_extract(runs.params, '$.validation.refit')"
    op.execute(f"CREATE VIEW run_summaries AS {_with_refit(query, refit)}")


def _add_refit_on_postgres() -> None:
    query = op.get_bind().scalar(sa.text("SELECT pg_get_viewdef('run_summaries')"))
    refit = "CAST(runs.params -> 'validation' ->> 'refit' AS BOOLEAN)"
    # Replacing a view keeps the grants on it, but not its barrier.
    op.execute(f"""
        CREATE OR REPLACE VIEW run_summaries WITH (security_barrier) AS
        {_with_refit(query.removesuffix(";"), refit)}
    """)


def _create_sqlite_views() -> None:
    def of(source: str, path: str) -> str:
        return f"json_extract({source}, '$.{path}')"

    def at(path: str, *types: str) -> str:
        is_wanted = f"json_type(point.value, '$.{path}') IN ({', '.join(map(repr, types))})"
        return f"CASE WHEN {is_wanted} THEN {of('point.value', path)} END"

    term, point = "term.value", "point.value"
    shared = f"""
        runs.id AS run_id, {of(term, "classifier")} AS classifier, term.key + 1 AS term_rank,
        {of(term, "columns[0]")} AS first_column, {of(term, "columns[1]")} AS second_column,
        {of(term, "kind")} AS kind
    """
    terms = """
        runs JOIN descriptions ON descriptions.run_id = runs.id,
        json_each(descriptions.terms, '$.terms') AS term
    """
    op.execute(f"""
        CREATE VIEW term_summaries AS
        SELECT {shared}, {of(term, "importance")} AS importance, {of(term, "slope")} AS slope,
            {of(term, "is_estimate")} AS is_estimate,
            {of("descriptions.terms", "n_rows")} AS n_rows,
            {of("descriptions.terms", "is_sample")} AS is_sample, runs.workspace
        FROM {terms} WHERE runs.hidden_since IS NULL
    """)
    op.execute(f"""
        CREATE VIEW term_points AS
        SELECT {shared}, point.key AS point_index, {of(point, "part")} AS part,
            coalesce({at("at", "real", "integer")}, {at("at[0]", "real", "integer")}) AS at_number,
            coalesce({at("at", "text")}, {at("at[0]", "text")}) AS at_text,
            {at("at[1]", "real", "integer")} AS second_number, {at("at[1]", "text")} AS second_text,
            {of(point, "contribution")} AS contribution, {of(point, "n_rows")} AS n_rows,
            runs.workspace
        FROM {terms}, json_each(term.value, '$.points') AS point WHERE runs.hidden_since IS NULL
    """)


def _create_postgres_views() -> None:
    def at(value: str, of_type: str) -> str:
        return f"CASE json_typeof({value}) WHEN '{of_type}' THEN {value} #>> '{{}}' END"

    first = "coalesce(point.value -> 'at' -> 0, point.value -> 'at')"
    second = "point.value -> 'at' -> 1"
    shared = """
        runs.id AS run_id, term.value ->> 'classifier' AS classifier, term.place AS term_rank,
        term.value -> 'columns' ->> 0 AS first_column,
        term.value -> 'columns' ->> 1 AS second_column, term.value ->> 'kind' AS kind
    """
    terms = """
        runs JOIN descriptions ON descriptions.run_id = runs.id,
        json_array_elements(descriptions.terms -> 'terms') WITH ORDINALITY AS term (value, place)
    """
    op.execute(f"""
        CREATE VIEW term_summaries WITH (security_barrier) AS
        SELECT {shared}, CAST(term.value ->> 'importance' AS {_REAL}) AS importance,
            CAST(term.value ->> 'slope' AS {_REAL}) AS slope,
            CAST(term.value ->> 'is_estimate' AS BOOLEAN) AS is_estimate,
            measured.n_rows, measured.is_sample, runs.workspace
        FROM {terms},
            json_to_record(descriptions.terms) AS measured (n_rows BIGINT, is_sample BOOLEAN)
        WHERE runs.hidden_since IS NULL AND {_IS_READABLE}
    """)
    op.execute(f"""
        CREATE VIEW term_points WITH (security_barrier) AS
        SELECT {shared}, point.place - 1 AS point_index, point.value ->> 'part' AS part,
            CAST({at(first, "number")} AS {_REAL}) AS at_number, {at(first, "string")} AS at_text,
            CAST({at(second, "number")} AS {_REAL}) AS second_number,
            {at(second, "string")} AS second_text,
            CAST(point.value ->> 'contribution' AS {_REAL}) AS contribution,
            CAST(point.value ->> 'n_rows' AS BIGINT) AS n_rows, runs.workspace
        FROM {terms},
            json_array_elements(term.value -> 'points') WITH ORDINALITY AS point (value, place)
        WHERE runs.hidden_since IS NULL AND {_IS_READABLE}
    """)

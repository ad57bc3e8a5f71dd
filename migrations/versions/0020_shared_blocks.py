"""Let datasets share blocks. Every block stays where it is, and each dataset links to its own."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "block_links",
        sa.Column("dataset_id", sa.Text(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("first_block", sa.BigInteger(), nullable=False),
        sa.Column("block_rows", sa.BigInteger(), nullable=False),
        sa.Column("n_rows", sa.BigInteger(), nullable=False),
        sa.Column("recoding", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="block_links_dataset_id_fkey", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dataset_id", "place", name="block_links_key"),
    )
    op.create_index("block_links_by_source_id", "block_links", ["source_id"])
    op.execute(
        "INSERT INTO block_links (dataset_id, place, source_id, first_block, block_rows, n_rows) "
        "SELECT id, 0, id, 0, block_rows, n_rows FROM datasets"
    )
    _share_categories()
    op.add_column("datasets", sa.Column("id_sample", sa.LargeBinary()))
    op.add_column(
        "datasets", sa.Column("n_cells", sa.BigInteger(), nullable=False, server_default="0")
    )
    # A sparse dataset has at least this many, by the rows that were found to fill a block.
    op.execute(
        "UPDATE datasets SET n_cells = "
        "CASE WHEN sparse THEN n_rows * 131072 / (block_rows + 1) ELSE n_rows * n_features END"
    )
    for table in ("dataset_blocks", "optional_blocks"):
        name = f"{table}_dataset_id_fkey"
        if not _dropped_in_place(table, name):
            with op.batch_alter_table(table) as altered:
                altered.drop_constraint(name, type_="foreignkey")
    if op.get_bind().dialect.name == "postgresql":
        # Its own compression is slow, and seldom gains on numbers.
        op.execute("ALTER TABLE dataset_blocks ALTER COLUMN content SET STORAGE EXTERNAL")


def _share_categories() -> None:
    op.create_table(
        "optional_categories",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="optional_categories_key"),
    )
    op.add_column("datasets", sa.Column("optional_categories_id", sa.Text()))
    op.create_index("datasets_by_optional_categories_id", "datasets", ["optional_categories_id"])
    having = "WHERE optional_categories IS NOT NULL"
    op.execute(
        f"INSERT INTO optional_categories SELECT id, optional_categories FROM datasets {having}"
    )
    op.execute(f"UPDATE datasets SET optional_categories_id = id {having}")
    op.drop_column("datasets", "optional_categories")


def _dropped_in_place(table: str, key: str) -> bool:
    """SQLite would copy the table. Its manual says how to edit only the table's definition."""
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        return False
    run, row = connection.exec_driver_sql, f"type = 'table' AND name = '{table}'"
    definition, found = re.subn(
        rf",\s*CONSTRAINT {key} FOREIGN KEY\(dataset_id\) REFERENCES datasets \(id\) "
        "ON DELETE CASCADE",
        "",
        run(f"SELECT sql FROM sqlite_master WHERE {row}").scalar_one(),
    )
    if not found:
        return False
    version = run("PRAGMA schema_version").scalar_one()
    run("PRAGMA writable_schema = ON")
    try:
        run(f"UPDATE sqlite_master SET sql = ? WHERE {row}", (definition,))
        run(f"PRAGMA schema_version = {version + 1}")
    except sa.exc.OperationalError:  # Some builds forbid it, such as that of macOS.
        return False
    finally:
        run("PRAGMA writable_schema = RESET")
    return True

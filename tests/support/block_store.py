"""What a database holds of blocks, and what its visible datasets need."""

from novikoff.datasets import Link

TABLES = ("datasets", "block_links", "dataset_blocks", "optional_blocks", "optional_categories")


def stored_blocks(sql):
    return set(sql("SELECT dataset_id, block FROM dataset_blocks"))


def linked_blocks(sql, dataset_id=None):
    links = sql(
        "SELECT dataset_id, source_id, first_block, block_links.block_rows, block_links.n_rows "
        "FROM block_links JOIN datasets ON id = dataset_id WHERE hidden_since IS NULL "
        "ORDER BY dataset_id, place"
    )
    wanted = (Link(*link) for owner, *link in links if dataset_id in (None, owner))
    return [(link.source_id, block) for link in wanted for block in link.blocks]


def check_nothing_is_spare(sql):
    assert sql("SELECT id FROM datasets WHERE hidden_since IS NOT NULL") == []
    assert stored_blocks(sql) == set(linked_blocks(sql))
    assert set(sql("SELECT dataset_id, block FROM optional_blocks")) <= stored_blocks(sql)
    needed = set(sql("SELECT optional_categories_id FROM datasets")) - {(None,)}
    assert set(sql("SELECT id FROM optional_categories")) == needed


def dataset_bytes(sql):
    """Give the room that the tables of datasets take on the disk, with their indexes."""
    if sql.database.is_sqlite:
        query = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name = :t"
    else:
        query = "SELECT pg_total_relation_size(CAST(:t AS regclass))"
    return sum(sql(query, t=table)[0][0] for table in TABLES)

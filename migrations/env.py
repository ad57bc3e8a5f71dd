"""Run the migrations on the connection, and in the transaction, that the caller hands over."""

from alembic import context

from novikoff.db.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
)
context.run_migrations()

"""The `novikoff` command.

Each command imports what it needs when it runs: `--help` stays quick, and so do child processes,
which import this module anew.
"""

import math
import os
from typing import Any

import click

from novikoff.client.command import audit, train
from novikoff.client.managing import jobs, keys, models, runs
from novikoff.client.predicting import predict
from novikoff.errors import NovikoffError
from novikoff.server.systems import check_system
from novikoff.settings import Settings


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NovikoffError as error:
            raise click.ClickException(error.detail) from None


@click.group(cls=_Commands)
@click.version_option(package_name="novikoff")
def main() -> None:
    """A REST service that trains perceptrons and can show its work.

    The database is NOVIKOFF_DATABASE_URL, by default sqlite:///novikoff.db.
    """
    # Each core has a job of its own, and on a busy machine BLAS's threads wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--no-worker", is_flag=True, help="Leave jobs to `novikoff worker` processes.")
def serve(host: str, port: int, no_worker: bool) -> None:
    """Migrate, then run the API and one worker."""
    settings = _server_settings()
    from novikoff.server import api

    address = api.free_address(settings, host, port)
    _migrate(settings)
    api.serve(settings, address, port, with_worker=not no_worker)


@main.command()
@click.option("--check", is_flag=True, help="Only check that a worker on this host is alive.")
def worker(check: bool) -> None:
    """Run jobs only. Start as many as you like."""
    settings = _server_settings()
    if check:
        from novikoff.jobs import heartbeat

        heartbeat.check_this_host(settings)
        click.echo("A worker on this host is alive.")
    else:
        from novikoff.server.worker import work

        work(settings)


@main.command()
def migrate() -> None:
    """Bring the database to the current schema."""
    _migrate(_server_settings())
    click.echo("The database is up to date.")


@main.command()
@click.option(
    "--days",
    type=click.FloatRange(0, 100_000),
    help="How old a thing must be. By default NOVIKOFF_RETENTION_DAYS.",
)
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
def prune(days: float | None, dry_run: bool) -> None:
    """Delete the old runs and datasets that no model needs, in every workspace."""
    settings = _server_settings()
    from novikoff import retention
    from novikoff.client.report import echo
    from novikoff.context import Context
    from novikoff.db import failures, schema
    from novikoff.server import folders  # noqa: F401 (it gives each folder its say in a deletion)

    context, count = Context(settings, "prune"), 0
    if days is None:
        days = context.settings.retention_days or math.nan
    if math.isnan(days):
        raise click.UsageError("Give --days, or set NOVIKOFF_RETENTION_DAYS.")
    with failures.explained():
        schema.check_current(context.database)
        for count, one in enumerate(retention.prune(context, days, dry_run), 1):  # noqa: B007
            facts = [f"{one.kind:7}", one.id, f"{one.created_at:%Y-%m-%d}", one.workspace, one.name]
            echo("  ".join(filter(None, facts)))
    echo(f"{'Would delete' if dry_run else 'Deleted'} {count:,} in all.")


for command in (train, predict, audit, runs, models, jobs, keys):
    main.add_command(command)


def _server_settings() -> Settings:
    check_system()
    return Settings.from_environment()


def _migrate(settings: Settings) -> None:
    from novikoff import logs
    from novikoff.server import migrating

    logs.start(settings)
    migrating.migrate(settings.database_url)

"""`novikoff runs`, `models`, `jobs` and `keys`: commands that are each a request or two."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from novikoff.client import address, flags
from novikoff.client.exits import exit_of, message_of
from novikoff.client.output import OUTPUT, check_output
from novikoff.client.report import echo, of_model, write
from novikoff.sdk.failures import ClientError
from novikoff.sdk.records import Json, path_of

if TYPE_CHECKING:
    from novikoff.sdk.client import Client

Lines = Callable[[Json], Iterable[str]]

runs = click.Group("runs", help="Find, name, tag and compare runs.")
models = click.Group("models", help="List, point and export named models.")
jobs = click.Group("jobs", help="List and cancel pending work. It takes an admin's key.")
keys = click.Group("keys", help="Make, list and revoke API keys. It takes an admin's key.")


def _command(group: click.Group, name: str, lines: Lines) -> Callable[[Callable[..., Json]], None]:
    """The function gives the server's answer, and `lines` spell that out for a person."""

    def register(ask: Callable[..., Json]) -> None:
        @wraps(ask)
        def run(url: str | None, api_key: str | None, as_json: bool, **options: Any) -> None:
            try:
                with address.connected(url, api_key) as (client, _):
                    answer = ask(client, **options)
            except ClientError as error:
                echo(f"Error: {message_of(error)}", err=True)
                raise SystemExit(exit_of(error)) from None
            if as_json:
                write(json.dumps(answer))
            for line in () if as_json else lines(answer):
                echo(line)

        group.command(name)(run).params += address.FLAGS

    return register


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if value is None:
        return "-"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _run_lines(page: Json) -> Iterator[str]:
    figure = page.get("sort", "").lstrip("-")
    figure = "accuracy" if figure in ("", "created_at", "training_accuracy") else figure
    rows = (
        [
            *(run[field] for field in ("id", "name", "status")),
            run["params"]["algorithm"],
            run["training_accuracy"],
            (run["validation"] or {}).get(figure),
            " ".join(f"{key}:{value}" for key, value in run["tags"].items()),
        ]
        for run in page.get("runs", [page])
    )
    yield from _table(
        ["id", "name", "status", "algorithm", "training", f"held-out {figure}", "tags"], rows
    )
    if "total" in page:
        yield f"{len(page['runs']):,} of {page['total']:,} shown"


def _comparison_lines(found: Json) -> Iterator[str]:
    rows = [[one["name"], one["value"], one["other"]] for one in found["params"] + found["figures"]]
    for one in found["weights"][:10]:
        name = "bias" if one["feature"] is None else f"weight of {one['feature']}"
        rows.append([f"{name} for {_cell(one['positive_label'])}", one["value"], one["other"]])
    yield from _table(["", found["run_id"], found["other_run_id"]], rows)
    yield from found["warnings"]


def _listing(things: str, *fields: str) -> Lines:
    return lambda page: _table(
        fields, ([one.get(field) for field in fields] for one in page[things])
    )


def _given(**options: Any) -> Json:
    return {name: value for name, value in options.items() if value not in (None, ())}


@_command(runs, "list", _run_lines)
@click.option("-q", "--search", "q", help="Part of the name.")
@click.option("--tag", multiple=True, metavar="KEY:VALUE", help="Repeat it for several.")
@click.option("--algorithm")
@click.option("--status")
@click.option("--dataset-id")
@click.option(
    "--sort", default="-created_at", show_default=True, help="Such as -accuracy or log_loss."
)
@click.option("--limit", default=20, show_default=True)
def list_runs(client: "Client", sort: str, **query: Any) -> Json:
    """List the runs that match."""
    page = client.connection.get("/v1/runs", sort=sort, total=True, **_given(**query))
    return page | {"sort": sort}


@_command(runs, "rename", _run_lines)
@click.argument("run_id")
@click.argument("name")
def rename_run(client: "Client", run_id: str, name: str) -> Json:
    """Give a run another name."""
    return client.request("PATCH", path_of("runs", run_id), {"name": name})


@_command(runs, "tag", _run_lines)
@click.argument("run_id")
@click.argument("tags", nargs=-1, type=flags.tag, metavar="[KEY:VALUE]...")
@click.option("--remove", multiple=True, metavar="KEY")
def tag_run(client: "Client", run_id: str, tags: list[tuple[str, str]], remove: list[str]) -> Json:
    """Add tags to a run, or remove some."""
    kept = {
        key: value for key, value in client.get("runs", run_id)["tags"].items() if key not in remove
    }
    return client.request("PATCH", path_of("runs", run_id), {"tags": kept | dict(tags)})


@_command(runs, "compare", _comparison_lines)
@click.argument("run_id")
@click.argument("other_id")
def compare_runs(client: "Client", run_id: str, other_id: str) -> Json:
    """Show how two runs differ."""
    return client.connection.get(f"{path_of('runs', run_id)}/compare", **{"with": other_id})


@_command(runs, "updates", _listing("rows", "row", "line", "id", "updates"))
@click.argument("run_id")
@click.option("--classifier", help="Its positive label, if the run has several.")
@click.option("--limit", default=20, show_default=True)
def list_updates(client: "Client", run_id: str, **query: Any) -> Json:
    """List the rows that a run corrected most."""
    return client.connection.settled(f"{path_of('runs', run_id)}/updates", "rows", **query)


@_command(models, "list", _listing("models", "name", "version", "run_id", "created_at"))
def list_models(client: "Client") -> Json:
    """List the names, each with its current version."""
    return {"models": client.connection.items("/v1/models", "models", None), "next": None}


@_command(models, "publish", lambda model: [of_model(model), *model["warnings"]])
@click.argument("name")
@click.argument("run_id")
@click.option("--force", is_flag=True, help="Even if the run takes other columns, or is worse.")
def publish_model(client: "Client", name: str, run_id: str, force: bool) -> Json:
    """Point a name at a run."""
    return client.publish(name, run_id, force=force)


@_command(models, "export", lambda _: [])
@click.argument("model")
@click.option("--output", type=OUTPUT, required=True, help="A .json or an .onnx file.")
def export_model(client: "Client", model: str, output: Path) -> Json:
    """Write MODEL, a name or a run's id, to a file that predicts with no server."""
    check_output(output)
    try:
        client.export(model, output)
    except ClientError:  # One that did not answer is an OSError too.
        raise
    except OSError as error:
        raise click.ClickException(f"--output: {error.strerror}.") from None
    return {"output": str(output)}


_JOB_LINES = _listing("jobs", "id", "kind", "workspace", "status", "created_at")


@_command(jobs, "list", _JOB_LINES)
@click.option("--workspace", help="Only this workspace's.")
def list_jobs(client: "Client", workspace: str | None) -> Json:
    """List the work that is queued or running."""
    return {"jobs": _pending(client, workspace), "next": None}


@_command(jobs, "cancel", _JOB_LINES)
@click.argument("job_ids", nargs=-1)
@click.option("--workspace", help="Cancel all of this workspace's.")
def cancel_jobs(client: "Client", job_ids: tuple[str, ...], workspace: str | None) -> Json:
    """Cancel work, by the ids that `list` shows."""
    if bool(job_ids) == (workspace is not None):
        raise click.UsageError("Give ids, or else --workspace.")
    wanted = job_ids or [job["id"] for job in _pending(client, workspace)]
    return {"jobs": [client.request("POST", f"{path_of('jobs', one)}/cancel") for one in wanted]}


def _pending(client: "Client", workspace: str | None) -> list[Json]:
    return client.connection.items("/v1/jobs", "jobs", None, **_given(workspace=workspace))


@_command(keys, "create", lambda made: [made["key"]])
@click.option("--name", required=True, help="What logs and a model's history call it.")
@click.option("--role", required=True, help="metrics, predict, read, write or admin.")
@click.option("--workspace", help="By default your own.")
def create_key(client: "Client", **fields: Any) -> Json:
    """Make a key, and print it. It cannot be shown again."""
    return client.request("POST", "/v1/keys", _given(**fields))


@_command(keys, "list", _listing("keys", "id", "name", "role", "workspace", "created_at"))
def list_keys(client: "Client") -> Json:
    """List the stored keys."""
    return {"keys": client.connection.items("/v1/keys", "keys", None), "next": None}


@_command(keys, "revoke", lambda _: ["The key is revoked."])
@click.argument("key_id")
def revoke_key(client: "Client", key_id: str) -> Json:
    """Revoke a key, by the id that `list` shows."""
    return client.request("DELETE", path_of("keys", key_id))

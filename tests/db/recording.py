"""Record a small database, and what the API answers from it, for later releases to be held to.

python -m tests.db.recording
"""

import base64
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from alembic import command

from novikoff.db import schema
from novikoff.db.database import Database
from novikoff.db.tables import Base
from novikoff.server import folders  # noqa: F401 (it brings in every table)
from tests.support.client import WAIT, XOR, ok
from tests.support.service import Server

FOLDER = Path(__file__).with_name("releases")

MESSY = b"size,colour,label\n1,red,a\n,red,b\n3,blue,a\n5,?,b\n2,blue,b\n"
SPARSE = b"1 1:0.5 9:1\n-1 2:1\n1 2:0.25 4:1\n-1 1:0.5 9:0.75\n"
WORDS = b"review,label\n" + b"".join(
    b"It was a %s day and number %d,%s\n" % (word, number % 13, word if number % 3 else b"bad")
    for number, word in enumerate([b"good", b"bad"] * 20)
)
RUNS = [
    (MESSY, {"standardize": True, "order": "shuffle", "predictor": "averaged"}, [[None, "red"]]),
    (MESSY, {"order": "random_mistake", "seed": 7, "predictor": "pocket"}, [[4, "blue"]]),
    (MESSY, {"algorithm": "adaline", "class_weight": "balanced"}, [[4, None]]),
    (SPARSE, {"algorithm": "batch"}, [{"x0": 1}]),
    (SPARSE, {"algorithm": "dual"}, [{"x8": 1}]),
    (json.dumps(XOR).encode(), {"algorithm": "dual", "kernel": {"type": "polynomial"}}, [[1, 0]]),
    (MESSY, {"kernel": {"type": "polynomial"}, "landmarks": 3}, [[4, "red"]]),
    # Not by Newton's method, whose last bits depend on the machine.
    (
        WORDS,
        {"algorithm": "soft_margin", "solver": "coordinate", "validation": {"folds": 2}},
        [["A good day"]],
    ),
    (WORDS, {"validation": {"fraction": 0.3}, "patience": 3}, [["A bad one"]]),
]


def predicted(api, run_id, rows):
    """The last digits of a probability depend on the CPU."""
    answer = api.predict({"id": run_id}, rows)
    if "probabilities" in answer:
        answer["probabilities"] = np.round(answer["probabilities"], 9).tolist()
    return answer


def continued(api, run_id):
    body = {"continue_from": run_id, "max_epochs": 4}
    return api.run(api.post("/v1/train", json=body).json(), wait=True)["classifiers"]


def _exercise(api):
    reads, predictions = {}, {}
    for content, params, rows in RUNS:
        run = api.train(api.upload(content)["id"], max_epochs=2, **params)
        path = f"/v1/runs/{run['id']}"
        paths = [
            path,
            f"{path}/trace",
            f"{path}/epochs",
            f"{path}/bound",
            f"/v1/datasets/{run['dataset_id']}/rows",
        ]
        reads |= {path: ok(api.get(path, headers=WAIT)) for path in paths}
        predictions[run["id"]] = [rows, predicted(api, run["id"], rows)]
    ok(api.put("/v1/models/kept", json={"run_id": run["id"]}))
    reads["/v1/models/kept"] = ok(api.get("/v1/models/kept"))
    return reads, predictions


def _dump(url):
    def plain(value):
        return {"base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else value

    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return revision, {
            table.name: [
                {name: plain(value) for name, value in row.items()}
                for row in connection.execute(sa.text(f"SELECT * FROM {table.name}")).mappings()
            ]
            for table in Base.metadata.sorted_tables
            if table.name not in ("workers", "counters")
        }


def _typed(column, value):
    if value is None:
        return sa.null()
    if isinstance(column.type, sa.LargeBinary):
        return base64.b64decode(value["base64"])
    if isinstance(column.type, sa.JSON):
        return json.loads(value)
    if isinstance(column.type, sa.DateTime):
        return datetime.fromisoformat(value).replace(tzinfo=UTC)
    return bool(value) if isinstance(column.type, sa.Boolean) else value


def restore(url, revision, tables):
    database = Database(url)
    with database.write() as session:
        connection = session.connection()
        command.upgrade(schema.alembic_config(connection), revision)
        for name, rows in tables.items():
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            for row in rows:
                values = {key: _typed(table.c[key], value) for key, value in row.items()}
                connection.execute(table.insert().values(values))
    database.engine.dispose()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), f"sqlite:///{folder}/n.db") as server,
    ):
        reads, predictions = _exercise(server.api)
        revision, tables = _dump(server.database_url)
        going_on = {run_id: continued(server.api, run_id) for run_id in predictions}
    record = {"tables": tables, "reads": reads, "predictions": predictions, "continued": going_on}
    with (FOLDER / f"{revision}.json").open("x") as file:
        json.dump(record, file, separators=(",", ":"))

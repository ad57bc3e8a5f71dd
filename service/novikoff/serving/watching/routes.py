"""The route that says how a model's recent traffic differs from its training rows."""

import contextlib
from datetime import datetime
from typing import Annotated

import sqlalchemy as sa

from novikoff.db.workspaces import qualified
from novikoff.predicting.drift import Drift, no_drift
from novikoff.serving import naming
from novikoff.serving.watching.tables import Traffic
from novikoff.serving.watching.watcher import Watcher
from novikoff.web.current import context
from novikoff.web.fields import QueryWhole
from novikoff.web.routing import Routes
from novikoff.web.schemas import Strict

routes = Routes("drift", "How the rows that a model is sent differ from those it was trained on.")


class DriftQuery(Strict):
    version = QueryWhole("By default, the current one.", least=1)


class ModelDrift(Drift):
    name: str
    version: int
    run_id: str
    first_at: Annotated[datetime | None, "When the oldest of the rows were counted."]
    last_at: Annotated[datetime | None, "When the newest were."]


@routes.operation("GET", "/v1/models/<name>/drift", problems=(404,))
@routes.query(DriftQuery)
def get_model_drift(name: str, version: int | None = None) -> ModelDrift:
    """Say which columns of a model's recent traffic have drifted

    That is about the last 10,000 rows that one version answered, in any process, within a week.
    A row that comes far more often than training explains, as a health probe does, counts only as
    often as it explains. Calls that were refused, or named a `step` or a `classifier`, are left
    out, and of a very large call only a sample counts. A column stays drifted until it is well
    back, so that a wobble makes no second event.
    """
    found = naming.get_version(context(), name, version)
    # A database that can only be read, as on a full disk, still has an answer.
    with contextlib.suppress(sa.exc.SQLAlchemyError):
        context().instance(Watcher).flush()
    with context().database.read_once() as session:
        traffic = session.get(Traffic, (qualified(name), found["version"]))
    return {
        "name": name,
        "version": found["version"],
        "run_id": found["run_id"],
        "first_at": traffic.first_at if traffic else None,
        "last_at": traffic.last_at if traffic else None,
        **(traffic.drift if traffic else no_drift()),
    }


ROUTES = [routes]

"""The route that revises a dataset."""

from typing import Any

from marshmallow import fields

from novikoff.datasets import DatasetView, get_dataset
from novikoff.revisions.revising import Revision, revise
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.fields import LabelField, Text, Whole, name_field
from novikoff.web.idempotency import create_once
from novikoff.web.routing import LOCATION, Routes
from novikoff.web.schemas import Body

routes = Routes("revisions", "A dataset never changes, so fixing its rows makes a new one.")


class NewLabel(Body):
    row = Whole(least=0, required=True)
    label = LabelField(required=True)


class RevisionRequest(Body):
    drop_rows = fields.List(Whole(least=0), load_default=list)
    relabel = fields.List(fields.Nested(NewLabel), load_default=list)
    append = Text(
        "A dataset with the same columns, whose rows are to come last.", load_default=None
    )
    name = name_field("Any text to know it by. By default, the parent's.")


@routes.operation("POST", "/v1/datasets/<dataset_id>/revisions", (400, 404, 413), creates=True)
@routes.body(RevisionRequest)
@routes.response(201, DatasetView, headers=LOCATION)
def create_revision(dataset_id: str, **given: Any) -> tuple[DatasetView, int, dict[str, str]]:
    """Make a new dataset, with rows dropped, relabelled or appended

    Its rows are numbered afresh, and keep their `line` and `id`. The parent stays as it is.
    """
    revision = Revision(dataset_id, **given)
    new_id = create_once(lambda ticket: revise(context(), revision, ticket), json_body())
    return get_dataset(new_id), 201, {"Location": f"/v1/datasets/{new_id}"}


ROUTES = [routes]

"""The route that revises a dataset."""

from typing import Any, ClassVar

from marshmallow import fields, validate

from novikoff.datasets import DatasetView, get_dataset
from novikoff.revisions.revising import Revision, revise
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.fields import LabelField, Text, Whole, name_field
from novikoff.web.idempotency import create_once
from novikoff.web.routing import LOCATION, Routes
from novikoff.web.schemas import Body

_MOST_PARTS = 1000

routes = Routes("revisions", "A dataset never changes, so fixing its rows makes a new one.")


class NewLabel(Body):
    row = Whole(least=0, required=True)
    label = LabelField(required=True)


class Appended(fields.Field[Any]):
    shape: ClassVar = {"type": ["string", "array"], "items": {"type": "string"}}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        length = validate.Length(max=_MOST_PARTS, error="Append at most {max} datasets at once.")
        field = fields.List(Text(), validate=length) if isinstance(value, list) else Text()
        return field.deserialize(value)


class RevisionRequest(Body):
    drop_rows = fields.List(Whole(least=0), load_default=list)
    relabel = fields.List(fields.Nested(NewLabel), load_default=list)
    append = Appended(
        metadata={
            "description": "A dataset with the same columns, whose rows are to come last, or a "
            f"list of up to {_MOST_PARTS:,} such datasets."
        },
        load_default=None,
    )
    name = name_field("Any text to know it by. By default, the parent's.")


@routes.operation("POST", "/v1/datasets/<dataset_id>/revisions", (400, 404, 413), creates=True)
@routes.body(RevisionRequest)
@routes.response(201, DatasetView, headers=LOCATION)
def create_revision(dataset_id: str, **given: Any) -> tuple[DatasetView, int, dict[str, str]]:
    """Make a new dataset, with rows dropped, relabelled or appended

    Its rows are numbered afresh, and keep their `line` and `id`. The parent stays as it is.

    It is made within the request, and must leave rows of two labels. A new label must be of the
    same kind as the others. Appended columns are matched by name, and may bring new categories and
    labels. A dataset that was uploaded `like` the parent is usually appended without a copy.
    """
    revision = Revision(dataset_id, **given)
    new_id = create_once(lambda ticket: revise(context(), revision, ticket), json_body())
    return get_dataset(new_id), 201, {"Location": f"/v1/datasets/{new_id}"}


ROUTES = [routes]

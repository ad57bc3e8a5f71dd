"""The request that starts a run."""

from collections.abc import Mapping

from marshmallow import ValidationError, fields, validates_schema

from novikoff.datasets import NewDataset
from novikoff.learning.params import DECLARATIONS
from novikoff.runs import request_field
from novikoff.web.fields import Text, name_field, tags_field
from novikoff.web.schemas import Body


class _Source(Body):
    dataset_id = Text(load_default=None)
    _about = "A new dataset, in place of `dataset_id`."
    dataset = fields.Nested(NewDataset, load_default=None, metadata={"description": _about})
    name = name_field("Any text to know the run by.")
    tags = tags_field(load_default=dict)

    @validates_schema
    def _one_dataset(self, data: Mapping[str, object], **_: object) -> None:
        given = (data["dataset_id"] is not None) + (data["dataset"] is not None)
        if given > 1 or not (given or data.get("continue_from")):
            raise ValidationError("Give either dataset_id or dataset, and not both.")


TrainRequest = _Source.from_dict(
    {name: request_field(name) for name in DECLARATIONS}, name="TrainRequest"
)

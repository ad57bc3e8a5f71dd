"""Names for runs."""

from marshmallow import fields

from novikoff.api.schemas.common import Body, Reply, doc, next_field, page_query
from novikoff.api.schemas.fields import Text, Whole, between
from novikoff.api.schemas.predictions import Predictions, PredictQuery

ModelsQuery = page_query(100)


class _Switch(Body):
    if_version = Whole(
        load_default=None,
        validate=between(0),
        metadata=doc("Refuse unless this is the current version. 0 means that the name is new."),
    )


class PointRequest(_Switch):
    run_id = Text(required=True, metadata=doc("A run that can predict."))


class RollbackRequest(_Switch):
    version = Whole(
        load_default=None,
        validate=between(1),
        metadata=doc("By default, the one before the current one."),
    )


class ModelVersion(Reply):
    name = fields.String()
    version = fields.Integer(metadata=doc("Never used twice for one name."))
    run_id = fields.String()
    available = fields.Boolean(metadata=doc("False once its run is deleted."))
    created_at = fields.DateTime()


class ModelPage(Reply):
    models = fields.List(fields.Nested(ModelVersion))
    next = next_field()


class VersionPage(Reply):
    versions = fields.List(fields.Nested(ModelVersion))
    next = next_field()


class NamedPredictQuery(PredictQuery):
    version = fields.Integer(validate=between(1), metadata=doc("By default, the current one."))


class NamedPredictions(Predictions):
    version = fields.Integer(metadata=doc("The version that gave this answer."))
    run_id = fields.String()

"""Steps that are written into the table `trace_steps` on request."""

from marshmallow import fields

from novikoff.api.schemas.common import STATUS, Body, Reply, doc
from novikoff.api.schemas.fields import Label, Whole, between


class MaterializeRequest(Body):
    from_step = Whole(load_default=1, validate=between(0), metadata=doc("0 is the start."))
    to_step = Whole(
        load_default=None, validate=between(0), metadata=doc("Inclusive. By default, the newest.")
    )
    every = Whole(load_default=1, validate=between(1), metadata=doc("Keep each n-th step."))
    classifier = Label(load_default=None, metadata=doc("Its positive label. By default, all."))


class Materialization(Reply):
    id = fields.String()
    run_id = fields.String()
    status = fields.String(validate=STATUS)
    error = fields.String(allow_none=True)
    classifiers = fields.List(Label(), metadata=doc("Those that have steps in the range."))
    from_step = fields.Integer()
    to_step = fields.Integer(allow_none=True, metadata=doc("The last to be written, if any is."))
    every = fields.Integer()
    total_steps = fields.Integer(metadata=doc("Over all those classifiers."))
    written_steps = fields.Integer(metadata=doc("How many of them the job has been through."))
    created_at = fields.DateTime()

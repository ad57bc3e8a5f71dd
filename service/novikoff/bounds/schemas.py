"""The convergence theorem's bound, and the evidence behind it."""

from marshmallow import fields, pre_dump

from novikoff.bounds.views import BoundView
from novikoff.runs import request_field
from novikoff.web.fields import INTEGERS, NUMBERS, Flag, Real, Shaped
from novikoff.web.schemas import STATUS, Body, Reply, doc


class Reference(Body):
    weights = fields.List(Real(), required=True)
    bias = Real(load_default=0.0)


class RunBoundRequest(Body):
    reference = fields.Nested(
        Reference,
        load_default=None,
        metadata=doc("A known separator. Its margin and bound are given within the request."),
    )


class DatasetBoundRequest(RunBoundRequest):
    fit_bias = Flag(load_default=True)
    positive_label = request_field("positive_label", load_default=None)
    standardize = Flag(load_default=False)


class Separator(Reply):
    weights = Shaped(
        NUMBERS, allow_none=True, metadata=doc("Null with a kernel, and past 10,000 features.")
    )
    bias = fields.Float()
    rows = Shaped(INTEGERS, allow_none=True, metadata=doc("With a kernel, the rows xⱼ."))
    coefficients = Shaped(
        NUMBERS, allow_none=True, metadata=doc("With a kernel, the cⱼ of Σ cⱼ·K(xⱼ, x) + bias.")
    )


class Witness(Reply):
    rows = Shaped(INTEGERS)
    coefficients = Shaped(NUMBERS, metadata=doc("λ ≥ 0 with Σλ = 1 and Σλz = 0."))


class BoundSchema(Reply):
    id = fields.String(allow_none=True, metadata=doc("Null for a reference, which is not stored."))
    dataset_id = fields.String()
    status = fields.String(validate=STATUS)
    error = fields.String(allow_none=True)
    separable = fields.Boolean(allow_none=True)
    radius = fields.Float(allow_none=True, metadata=doc("R, rounded up."))
    margin = fields.Float(allow_none=True, metadata=doc("What `separator` achieves, rounded down."))
    margin_upper = fields.Float(allow_none=True, metadata=doc("No separator achieves more."))
    bound = fields.Float(allow_none=True, metadata=doc("R²/γ², rounded up."))
    separator = fields.Nested(Separator, allow_none=True, metadata=doc("Of unit length."))
    support_rows = Shaped(INTEGERS, metadata=doc("The rows where the classes come nearest."))
    witness = fields.Nested(Witness, allow_none=True)
    explanation = fields.String(allow_none=True)
    updates = fields.Integer(allow_none=True, metadata=doc("For a run: its updates so far."))
    applies = fields.Boolean(allow_none=True, metadata=doc("Whether the theorem covers the run."))
    holds = fields.Boolean(allow_none=True, metadata=doc("Whether updates ≤ bound."))

    @pre_dump
    def _flatten(self, view: BoundView, **_: object) -> dict[str, object]:
        figures = vars(view.certificate) if view.certificate else {"support_rows": []}
        return dict.fromkeys(self.fields) | figures | vars(view)

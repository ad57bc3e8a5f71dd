"""Start an audit, unless it is past a limit."""

from typing import Any

from novikoff.audits.job import AUDIT
from novikoff.audits.tables import Audit
from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, positive_codes
from novikoff.db.tables import find, new_id
from novikoff.errors import InvalidError
from novikoff.jobs.model import check_queue_has_room, submit
from novikoff.learning.params import Label, Params
from novikoff.runs import check_encoding_size
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket


def start_audit(
    context: Context,
    ticket: Ticket | None,
    dataset_id: str,
    positive_label: Label | None,
    **fields: Any,
) -> str:
    dataset, limits = context.database.load(Dataset, dataset_id), context.limits
    context.instance(Blocks).check_can_hold(dataset, "An audit")
    codes = positive_codes(dataset, positive_label)
    check_encoding_size(dataset, Params(), limits)
    sizes = {
        "VALIDATED_SCORES": ("rows", dataset.n_rows, limits.validated_scores),
        "EXPORTED_NUMBERS": ("features", dataset.n_features, limits.exported_numbers),
    }
    for setting, (things, count, limit) in sizes.items():
        if count * len(codes) > limit:
            raise InvalidError(
                f"An audit's {things} times its classifiers may be at most {limit:,}. Name a "
                f"positive_label, or raise NOVIKOFF_MAX_{setting}.",
                limit=limit,
            )
    code = None if positive_label is None else codes[0]
    audit = Audit(id=new_id(), dataset_id=dataset_id, positive_code=code, **fields)
    with context.database.write() as session:
        find(session, Dataset, dataset_id, with_for_update={"read": True})
        idempotency.remember(context, session, ticket, audit.id)
        check_queue_has_room(context, session, Audit)
        submit(context, session, AUDIT, audit)
        session.add(audit)
    return audit.id

"""Ask for a bound, search for it in a job, and keep the answer for all who ask again."""

import math
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff.bounds.questions import Question
from novikoff.bounds.searching import Budget, search
from novikoff.bounds.tables import Bound
from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.db import blobs
from novikoff.db.tables import find, new_id
from novikoff.jobs.model import Claim, JobKind, submit_unless_in_hand
from novikoff.jobs.queue import VERDICTS
from novikoff.jobs.tables import Status
from novikoff.learning.margin.findings import Certificate

POLISH_SECONDS = 10
# In place of the seconds that a search was allowed.
_PROVISIONAL = -1


def request_bound(context: Context, dataset_id: str, question: Question) -> Bound:
    """Give the question's bound, and queue a search if it has neither an answer nor a job."""
    with context.database.read() as session:
        (bound,) = _look_up(session, dataset_id, [question])
    if bound is None or not (bound.job_id or _is_final(context, bound)):
        with context.database.write() as session:
            (bound,) = _find_or_add(session, dataset_id, [question])
            if not _is_final(context, bound):
                bound.certificate_blob = bound.certificate_blob if _usable(context, bound) else None
                submit_unless_in_hand(context, session, SEARCH, bound)
    return bound


def stored_certificates(
    context: Context, dataset_id: str, questions: Sequence[Question]
) -> list[Certificate | None]:
    with context.database.read_once() as session:
        return [_usable(context, bound) for bound in _look_up(session, dataset_id, questions)]


def store_certificates(
    context: Context,
    dataset_id: str,
    answers: Sequence[tuple[Question, Certificate]],
    is_polished: bool = False,
) -> None:
    """Keep the first answer that decides each question.

    A verdict whose search was cut short is provisional. It is shown until a polished one comes.
    """
    with context.database.write() as session:
        found = _find_or_add(session, dataset_id, [question for question, _ in answers])
        for bound, (_, certificate) in zip(found, answers, strict=True):
            kept = _usable(context, bound)
            is_final = is_polished or certificate.complete or certificate.separable is None
            if kept is None or _strength(certificate) > _strength(kept):
                bound.certificate_blob = blobs.pack(vars(certificate), compress=True)
            elif _is_final(context, bound) or not (is_polished or certificate.complete):
                continue
            bound.search_seconds = context.settings.verdict_seconds if is_final else _PROVISIONAL
            if is_final:
                bound.status, bound.error, bound.job_id = Status.SUCCEEDED, None, None


def _search(claim: Claim[Bound]) -> None:
    context, bound, question = claim.context, claim.row, claim.row.question()
    rows = question.rows(context, context.database.load(Dataset, bound.dataset_id))

    # A certificate is true whoever found it, so storing it needs no claim.
    def store(found: Certificate, is_polished: bool = False) -> None:
        store_certificates(context, bound.dataset_id, [(question, found)], is_polished)

    budget = Budget(context.settings.verdict_seconds, POLISH_SECONDS, claim.check_search, store)
    store(search(rows, question, budget), is_polished=True)


SEARCH = JobKind(
    "bound", Bound, VERDICTS, _search, loading=[undefer(Bound.encoding_blob)], loses_its_place=True
)
JOBS = [SEARCH]


def _strength(found: Certificate) -> tuple[float, ...]:
    fewest = found.mistake_bound.per_epoch if found.mistake_bound else math.inf
    return (
        found.separable is not None,
        found.margin or 0,
        -fewest,
        -found.margin_upper,
        found.complete,
    )


def _is_final(context: Context, bound: Bound) -> bool:
    return bound.search_seconds != _PROVISIONAL and _usable(context, bound) is not None


def _usable(context: Context, bound: Bound | None) -> Certificate | None:
    """Give the stored answer, unless a search would now be given more time, or be tried at all."""
    if bound is None or (certificate := bound.certificate()) is None:
        return None
    timed_out = certificate.separable is None and not certificate.complete
    more_time = context.settings.verdict_seconds > (bound.search_seconds or 0)
    return None if certificate.out_of_reach or (timed_out and more_time) else certificate


def _look_up(
    session: Session, dataset_id: str, questions: Sequence[Question]
) -> list[Bound | None]:
    wanted = [question.fingerprint for question in questions]
    query = sa.select(Bound).filter_by(dataset_id=dataset_id).where(Bound.fingerprint.in_(wanted))
    found = {bound.fingerprint: bound for bound in session.scalars(query)}
    return list(map(found.get, wanted))


def _find_or_add(session: Session, dataset_id: str, questions: Sequence[Question]) -> list[Bound]:
    """The dataset's lock makes writers take turns."""
    find(session, Dataset, dataset_id, with_for_update={"key_share": True})
    added: dict[str, Bound] = {}

    def add(question: Question) -> Bound:
        bound = Bound(
            id=new_id(),
            dataset_id=dataset_id,
            terms=question.terms,
            fingerprint=question.fingerprint,
            encoding_blob=question.encoding_blob,
            selection_blob=question.selection.pack(),
        )
        # The classifiers of labels that the dataset lacks all ask the same question.
        return added.setdefault(bound.fingerprint, bound)

    known = _look_up(session, dataset_id, questions)
    bounds = [bound or add(question) for bound, question in zip(known, questions, strict=True)]
    session.add_all(added.values())
    return bounds

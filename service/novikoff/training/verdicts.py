"""Decide for each classifier of a run whether its label is separable. They share one budget."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property

from novikoff import bounds
from novikoff.bounds import Budget, Question, SearchDiedError
from novikoff.jobs.model import Claim
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.margin.certificate import separates
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.tables.tables import TableRows
from novikoff.phases import phase
from novikoff.runs import Classifier, EncodedRows, Run
from novikoff.settings import usable_cores
from novikoff.training.explanations import Verdict

# What has been found is stored this often: a transaction takes longer than a small search.
_SAVE_SECONDS = 0.25
# A run wants its verdict. Whoever wants the best margin asks for the bound.
_POLISH_SECONDS = 1
# A run that awaits no verdicts gives them this share of its training time, or else these seconds.
_SHARE_OF_TRAINING, _LEAST_SECONDS = 0.1, 0.05
# Training may end sooner, and its slot is then held for the rest of this.
_MEANWHILE_SECONDS = 1
_OUT_OF_TIME = (
    "the run's time for verdicts went on its other labels (NOVIKOFF_VERDICT_SECONDS). Ask for this "
    "classifier's bound, which gets a search of its own."
)
NOT_SOUGHT = Verdict(None, None, is_final=False)


@contextmanager
def searching_meanwhile(claim: Claim[Run], rows: EncodedRows) -> Iterator[None]:
    """Let the core that a lone classifier leaves idle find its verdict, as it trains in the block.

    Weights that converge are their own proof, so such a run does not wait for the search.
    """
    if not (question := _question_to_start_on(claim, rows)):
        yield
        return
    classifier, dropped = claim.row.classifiers[0], threading.Event()
    signed, core = rows.signed(classifier.label_code), ThreadPoolExecutor(1, "verdict")
    seconds = min(_MEANWHILE_SECONDS, claim.context.settings.verdict_seconds)
    search = core.submit(bounds.search_briefly, signed, question, seconds, dropped.is_set)
    try:
        yield
        with phase("verdict"):
            if classifier.stop_reason != Stop.CONVERGED and (found := search.result()):
                bounds.store_certificates(claim.context, rows.dataset.id, [(question, found)])
    finally:
        dropped.set()
        core.shutdown(wait=False)


def _question_to_start_on(claim: Claim[Run], rows: EncodedRows) -> Question | None:
    run = claim.row
    is_first_turn = len(run.classifiers) == 1 and not run.classifiers[0].updates
    if not (is_first_turn and run.awaits_verdicts and not run.params.curves and usable_cores() > 1):
        return None
    if not bounds.is_medium(rows.count, rows.encoding.width):
        return None
    (question,) = Question.each_of_run(run, rows.dataset)
    (stored,) = bounds.stored_certificates(claim.context, rows.dataset.id, [question])
    return None if stored else question


@phase("verdict")
def find_verdicts(claim: Claim[Run], rows: EncodedRows) -> list[Verdict]:
    count, searches = len(claim.row.classifiers), _RunSearch(claim, rows)
    deadline = time.monotonic() + claim.context.settings.verdict_seconds
    return [one.search(deadline, to_come=count - number) for number, one in enumerate(searches, 1)]


@phase("verdict")
def find_verdicts_quickly(
    claim: Claim[Run], rows: EncodedRows, will_wait: bool
) -> list[Verdict] | None:
    """Give those that take next to no time. If the run `will_wait` for the others, give None."""
    if claim.row.params.is_streamed:
        return [NOT_SOUGHT for _ in claim.row.classifiers]
    found, searches = [], _RunSearch(claim, rows)
    share = max(_LEAST_SECONDS, _SHARE_OF_TRAINING * claim.row.train_seconds)
    seconds = bounds.QUICK_SECONDS if will_wait else min(share, bounds.QUICK_SECONDS)
    deadline = time.thread_time() + seconds
    for one in searches:
        is_late = not will_wait and time.thread_time() > deadline
        found.append(verdict := NOT_SOUGHT if is_late else one.search_quickly(deadline))
        if will_wait and verdict.separable is None and not verdict.is_final:
            searches.save()
            return None
    return found


class _RunSearch:
    """Goes through a run's classifiers, and stores what is found about them."""

    def __init__(self, claim: Claim[Run], rows: EncodedRows) -> None:
        self.claim, self.rows = claim, rows
        self.unsaved: list[tuple[Question, Certificate]] = []

    def __iter__(self) -> Iterator["_ClassifierSearch"]:
        run, dataset = self.claim.row, self.rows.dataset
        questions = Question.each_of_run(run, dataset)
        stored = bounds.stored_certificates(self.claim.context, dataset.id, questions)
        saved = time.monotonic()
        for known in zip(run.classifiers, questions, stored, strict=True):
            if time.monotonic() - saved > _SAVE_SECONDS:
                self.save()
                self.claim.check()
                saved = time.monotonic()
            yield _ClassifierSearch(self, *known)
        self.save()

    def save(self) -> None:
        if self.unsaved:
            bounds.store_certificates(self.claim.context, self.rows.dataset.id, self.unsaved)
            self.unsaved = []


class _ClassifierSearch:
    """One classifier's label against the rest."""

    def __init__(
        self,
        searches: _RunSearch,
        classifier: Classifier,
        question: Question,
        stored: Certificate | None,
    ) -> None:
        self._whole, self._classifier = searches, classifier
        self._question, self._stored = question, stored
        self._signed = searches.rows.signed(classifier.label_code)

    def search_quickly(self, deadline: float) -> Verdict:
        if self._stored:
            return self._verdict(self._stored, is_final=True)
        if isinstance(features := self._signed.features, TableRows):
            if not bounds.is_small(*features.shape):
                return NOT_SOUGHT
            self._signed = self._signed._replace(features=features.spelled_out())
        found = bounds.search_quickly(self._signed, self._question, deadline)
        if found and (found.complete or found.separable is not None):
            self._whole.unsaved.append((self._question, found))
        return self._verdict(found, is_final=bool(found and found.complete))

    def search(self, deadline: float, to_come: int) -> Verdict:
        if self._stored or self._own_weights_separate:
            return self._verdict(self._stored, is_final=True)
        claim, seconds = self._whole.claim, deadline - time.monotonic()
        is_alone = len(claim.row.classifiers) == 1
        if seconds <= 0 and not is_alone:
            return Verdict(None, None, is_final=True, obstacle=_OUT_OF_TIME)
        try:
            # The classifiers to come share the time, so a better margin is worth only a part of it.
            budget = Budget(
                seconds, min(_POLISH_SECONDS, seconds / (to_come + 1)), claim.check_search
            )
            found = bounds.search(self._signed, self._question, budget)
        except SearchDiedError as error:
            # Nothing is stored, so that asking for the bound searches anew.
            return Verdict(None, None, is_final=True, obstacle=error.detail)
        # Nor is a search that had only part of the time, and might have found more with all of it.
        if is_alone or found.complete or found.separable is not None:
            self._whole.unsaved.append((self._question, found))
        return self._verdict(found, is_final=True)

    def _verdict(self, certificate: Certificate | None, is_final: bool) -> Verdict:
        separable = certificate.separable if certificate else None
        if separable is None and self._own_weights_separate:
            separable = True
        numbers = self._whole.rows.selection.numbers
        return Verdict(separable, certificate and certificate.renumbered(numbers), is_final)

    @cached_property
    def _own_weights_separate(self) -> bool:
        predictor = self._classifier.predictor()
        if (vector := predictor.vector) is not None:
            return bool(vector.any()) and separates(self._signed, self._question.fit_bias, vector)
        has_converged = self._classifier.stop_reason == Stop.CONVERGED
        return has_converged and bool(
            bounds.measure_predictor(self._signed, self._question, predictor)
        )

"""The compiled loop: find a row, take its step, log it, and close the epoch.

An average is of the weights after each visit, and every epoch counts as n visits. An epoch of
`random_mistake` that ends early counts its last weights for the visits that remain. The pocket is
the earliest step with the fewest errors, step 0 included. A step that would overflow w, b or the
sums of an average is not taken, so the weights stay finite.
"""

import math
from typing import NamedTuple

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inner
from novikoff.learning.fast.screen import Screen, Stretch, take_screened_steps
from novikoff.learning.fast.skipping import skip_settled
from novikoff.learning.loop import cycle, orders
from novikoff.learning.loop.checkpoint import CONVERGED, CYCLE, DIVERGED, OPEN, TOLERANCE, Position
from novikoff.learning.loop.orders import NO_ROW, Found
from novikoff.learning.loop.problem import (
    AVERAGED,
    BEST_EPOCH,
    CYCLIC,
    POCKET,
    RANDOM_MISTAKE,
    SHUFFLE,
)
from novikoff.learning.matrix import Step, delayed, overflows, score_all, take
from novikoff.learning.rules.dispatch import objective, relative_gap, score_of, step_of, sum_epoch
from novikoff.learning.rules.gram import Gram
from novikoff.learning.rules.perceptron import is_mistake
from novikoff.learning.rules.rule import LoopSettings, Problem


class Memory(NamedTuple):
    """A checkpoint's arrays, then room for some numbers per row, and for the fast path."""

    vector: Floats
    window: cycle.Window
    pocket: Floats
    lag: Floats
    sequence: Integers
    scores: Floats
    screen: Screen


class Log(NamedTuple):
    rows: Integers
    sizes: Floats
    epoch_updates: Integers
    steps_before: int
    epochs_before: int


@compiled
def take_steps(
    problem: Problem,
    gram: Gram | None,
    memory: Memory,
    position: Position,
    log: Log,
    max_epochs: int,
    work: int,
) -> Position:
    """Go on until the end, a full log, or about `work` rows have been scored."""
    updates, epochs, visit, epoch_updates, period, ending, best_step, fewest, error = position[:9]
    settings, vector, count = problem.settings, memory.vector, len(problem.signs)
    predictor, log_full = settings.predictor, log.steps_before + len(log.rows)
    has_sketch = len(memory.screen.sketch.units) > 0
    if epochs == 0 and visit == 0:
        if not settings.has_duality:
            _, error = _review_epoch(problem, gram, memory, epochs)
        if predictor == POCKET:
            best_step, fewest = updates, _pocket_if_better(problem, gram, memory, count + 1)

    while ending == OPEN and epochs < max_epochs and work > 0 and updates < log_full:
        # Find the next row that calls for a step. The screen may take some steps on the way.
        if gram is None and settings.steps_once_an_epoch:
            found = _whole_epoch(problem, vector)
        elif settings.order == RANDOM_MISTAKE:
            room = memory.sequence, memory.scores
            found = orders.random_mistake(problem, gram, vector, room, epochs + 1, visit)
        else:
            if settings.order == SHUFFLE and visit == 0:
                orders.shuffle(memory.sequence, settings.seed, epochs + 1)
            end = min(count, visit + work)
            stretch = Stretch(memory.sequence, visit, end, epochs * count)
            if gram is None and has_sketch and not settings.is_screened:
                visit = skip_settled(problem, memory.screen, stretch, vector)
                work, end = work - (visit - stretch.start), min(end, visit + 1)
            elif gram is None and has_sketch:
                free = log.rows[updates - log.steps_before :]
                visit, steps = take_screened_steps(
                    problem, memory.screen, stretch, vector, memory.lag, free
                )
                updates, epoch_updates = updates + steps, epoch_updates + steps
                work -= visit - stretch.start
                if updates == log_full:
                    end = visit
            found = orders.next_in_sequence(problem, gram, vector, memory.sequence, visit, end)
        visit = found.visit
        work -= found.work

        # Take its step and log it, unless a number would overflow.
        stepped = found.row != NO_ROW
        if stepped:
            step = step_of(problem, gram, found.row, found.score)
            if (
                not math.isfinite(found.score)
                or overflows(vector, step)
                or (predictor == AVERAGED and not _add_lag(memory, step, epochs * count + visit))
            ):
                ending = DIVERGED
                break
            take(vector, step)
            log.rows[updates - log.steps_before] = found.row
            if settings.has_duality:
                log.sizes[updates - log.steps_before] = step.size
            updates += 1
            epoch_updates += 1
            visit = count if settings.steps_once_an_epoch else visit + 1

        # Keep the vector with the fewest errors, if the run predicts with that.
        closes = visit == count
        if (predictor == POCKET and stepped) or (predictor == BEST_EPOCH and closes):
            to_beat = fewest if best_step >= 0 else count + 1
            errors = _pocket_if_better(problem, gram, memory, to_beat)
            if errors < to_beat:
                best_step, fewest = updates, errors
            work -= count

        # Close the epoch, and see whether it was the last.
        if closes:
            log.epoch_updates[epochs - log.epochs_before] = epoch_updates
            epochs += 1
            repeat, new_error = _review_epoch(problem, gram, memory, epochs)
            if epoch_updates == 0:
                ending = TOLERANCE if settings.has_duality else CONVERGED
            elif not math.isfinite(new_error):
                ending, new_error = DIVERGED, error
            elif _is_within_tolerance(settings, error, new_error):
                ending = TOLERANCE
            elif repeat:
                ending, period = CYCLE, repeat
            error = 0.0 if settings.has_duality else new_error
            visit = epoch_updates = 0
    reached = updates, epochs, visit, epoch_updates, period, ending, best_step, fewest, error
    return Position(*reached, position.best_epoch, position.best_errors)


@inner
def _is_within_tolerance(settings: LoopSettings, before: float, now: float) -> bool:
    if settings.has_duality:
        return now <= settings.tolerance
    return settings.has_objective and abs(now - before) < settings.tolerance


@inner
def _whole_epoch(problem: Problem, vector: Floats) -> Found:
    """Put the epoch's one step on its first visit, so that an average counts it for all of them."""
    count = len(problem.signs)
    mistakes = sum_epoch(problem, vector)
    if mistakes == 0:
        return Found(NO_ROW, 0.0, count, count)
    return Found(0, 0.0 if mistakes > 0 else math.nan, 0, count)


@inner
def _add_lag(memory: Memory, step: Step, visits_before: int) -> bool:
    """Note how late a step came. False on overflow."""
    late = delayed(step, visits_before)
    if overflows(memory.lag, late):
        return False
    take(memory.lag, late)
    return True


@inner
def _pocket_if_better(problem: Problem, gram: Gram | None, memory: Memory, to_beat: int) -> int:
    """Count training errors up to `to_beat`, and keep the vector if it has fewer."""
    errors = 0
    for row in range(len(problem.signs)):
        errors += is_mistake(problem.signs[row], score_of(problem, gram, memory.vector, row))
        if errors >= to_beat:
            return errors
    for place in problem.live:
        memory.pocket[place] = memory.vector[place]
    return errors


@inner
def _review_epoch(
    problem: Problem, gram: Gram | None, memory: Memory, epoch: int
) -> tuple[int, float]:
    """Give the period of a cycle that `epoch` closes, and the rule's objective or gap, or 0."""
    if gram is None and problem.settings.has_duality:
        # The weights may repeat while α moves on, so there is no cycle to look for.
        score_all(memory.vector, problem.features, memory.scores)
        return 0, relative_gap(problem, memory.vector, memory.scores)
    cyclic, has_objective = problem.settings.order == CYCLIC, problem.settings.has_objective
    values, places = memory.vector, problem.live
    by_scores = cyclic and gram is not None
    if has_objective or by_scores:
        for row in range(len(problem.signs)):
            memory.scores[row] = score_of(problem, gram, memory.vector, row)
    if by_scores:
        # α only grows, so it never repeats.
        values, places = memory.scores, places[:-1]
    period = cycle.remember(memory.window, epoch, values, places) if cyclic else 0
    return period, objective(problem, memory.scores) if has_objective else 0.0

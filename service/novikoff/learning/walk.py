"""The loop that every rule shares: find a row, take its step, log it, close the epoch."""

import math
from typing import NamedTuple

from novikoff.learning import cycle, orders
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inner
from novikoff.learning.fast.screen import Screen, Stretch, sweep
from novikoff.learning.gram import Gram
from novikoff.learning.matrix import Step, delayed, overflows, take
from novikoff.learning.orders import NO_ROW, Found
from novikoff.learning.problem import (
    ADALINE,
    AVERAGED,
    BATCH,
    BEST_EPOCH,
    CYCLIC,
    POCKET,
    RANDOM_MISTAKE,
    SHUFFLE,
    Problem,
)
from novikoff.learning.rules import adaline, batch
from novikoff.learning.rules.choice import score_of, step_of
from novikoff.learning.rules.perceptron import is_mistake
from novikoff.learning.state import CONVERGED, CYCLE, DIVERGED, OPEN, TOLERANCE, Position


class Memory(NamedTuple):
    """A state's arrays, then room for a number per row, and for the fast path."""

    vector: Floats
    window: cycle.Window
    pocket: Floats
    lag: Floats
    sequence: Integers
    scores: Floats
    screen: Screen


class Log(NamedTuple):
    rows: Integers
    epoch_updates: Integers
    steps_before: int
    epochs_before: int


@compiled
def walk(
    problem: Problem,
    gram: Gram | None,
    memory: Memory,
    position: Position,
    log: Log,
    max_epochs: int,
    work: int,
) -> Position:
    """Go on until the end, a full log, or about `work` rows have been scored."""
    updates, epochs, visit, epoch_updates, period, ending, best_step, fewest, error = position
    rule, vector, count = problem.rule, memory.vector, len(problem.signs)
    log_full = log.steps_before + len(log.rows)
    if epochs == 0 and visit == 0:
        _, error = _review(problem, gram, memory, epochs)
        if rule.predictor == POCKET:
            best_step, fewest = updates, _pocket(problem, gram, memory, count + 1)

    while ending == OPEN and epochs < max_epochs and work > 0 and updates < log_full:
        if gram is None and rule.algorithm == BATCH:
            found = _whole_epoch(problem, vector)
        elif rule.order == RANDOM_MISTAKE:
            room = memory.sequence, memory.scores
            found = orders.random_mistake(problem, gram, vector, room, epochs + 1, visit)
        else:
            if rule.order == SHUFFLE and visit == 0:
                orders.shuffle(memory.sequence, rule.seed, epochs + 1)
            end = min(count, visit + work)
            if gram is None and len(memory.screen.sketch.units):
                stretch = Stretch(memory.sequence, visit, end, epochs * count)
                free = log.rows[updates - log.steps_before :]
                visit, steps = sweep(problem, memory.screen, stretch, vector, memory.lag, free)
                updates, epoch_updates = updates + steps, epoch_updates + steps
                work -= visit - stretch.start
                if updates == log_full:
                    end = visit
            found = orders.next_in_sequence(problem, gram, vector, memory.sequence, visit, end)
        visit = found.visit
        work -= found.work

        stepped = found.row != NO_ROW
        if stepped:
            step = step_of(problem, gram, found.row, found.score)
            if (
                not math.isfinite(found.score)
                or overflows(vector, step)
                or (rule.predictor == AVERAGED and not _lag(memory, step, epochs * count + visit))
            ):
                ending = DIVERGED
                break
            take(vector, step)
            log.rows[updates - log.steps_before] = found.row
            updates += 1
            epoch_updates += 1
            visit = count if rule.algorithm == BATCH else visit + 1

        closes = visit == count
        if (rule.predictor == POCKET and stepped) or (rule.predictor == BEST_EPOCH and closes):
            to_beat = fewest if best_step >= 0 else count + 1
            errors = _pocket(problem, gram, memory, to_beat)
            if errors < to_beat:
                best_step, fewest = updates, errors
            work -= count

        if closes:
            log.epoch_updates[epochs - log.epochs_before] = epoch_updates
            epochs += 1
            repeat, new_error = _review(problem, gram, memory, epochs)
            if epoch_updates == 0:
                ending = CONVERGED
            elif not math.isfinite(new_error):
                ending, new_error = DIVERGED, error
            elif rule.algorithm == ADALINE and abs(new_error - error) < rule.tolerance:
                ending = TOLERANCE
            elif repeat:
                ending, period = CYCLE, repeat
            error = new_error
            visit = epoch_updates = 0
    return Position(updates, epochs, visit, epoch_updates, period, ending, best_step, fewest, error)


@inner
def _whole_epoch(problem: Problem, vector: Floats) -> Found:
    """Put a batch step on the epoch's first visit, so that an average counts it for all of them."""
    count = len(problem.signs)
    mistakes = batch.add_up_mistakes(problem, vector)
    if mistakes == 0:
        return Found(NO_ROW, 0.0, count, count)
    return Found(0, 0.0 if mistakes > 0 else math.nan, 0, count)


@inner
def _lag(memory: Memory, step: Step, visits_before: int) -> bool:
    """Note how late a step came. False on overflow."""
    late = delayed(step, visits_before)
    if overflows(memory.lag, late):
        return False
    take(memory.lag, late)
    return True


@inner
def _pocket(problem: Problem, gram: Gram | None, memory: Memory, to_beat: int) -> int:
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
def _review(problem: Problem, gram: Gram | None, memory: Memory, epoch: int) -> tuple[int, float]:
    """Give the period of a cycle that `epoch` closes, or 0, and ADALINE's error, or 0."""
    cyclic, squared = problem.rule.order == CYCLIC, problem.rule.algorithm == ADALINE
    values, places = memory.vector, problem.live
    by_scores = cyclic and gram is not None
    if squared or by_scores:
        for row in range(len(problem.signs)):
            memory.scores[row] = score_of(problem, gram, memory.vector, row)
    if by_scores:
        # α only grows, so it never repeats.
        values, places = memory.scores, places[:-1]
    period = cycle.remember(memory.window, epoch, values, places) if cyclic else 0
    return period, adaline.mean_squared_error(problem.signs, memory.scores) if squared else 0.0

"""Tell that a soft margin's duality gap is still too wide, from the rows that had a loss.

A row that last lay well beyond its margin keeps its old score, and so adds no loss. That can only
lower the primal, even with rounding, and the dual reads no score. So the true gap is no smaller.
"""

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import inner
from novikoff.learning.fast.ahead import look_ahead
from novikoff.learning.matrix import row_of, score, score_four
from novikoff.learning.rules.dispatch import relative_gap
from novikoff.learning.rules.rule import Problem

# A row is scored again if its y·score was below this. Any number from 1 gives the same results.
_NEAR = 1.2
# Far more than the rounding of the gap's own subtraction and division.
_CLEARLY = 1e-9


@inner
def is_surely_wide(problem: Problem, vector: Floats, scores: Floats, room: Integers) -> bool:
    """`scores` are any older ones, and some are renewed. `room` takes a number for each row."""
    count, features = 0, problem.features
    for row in range(len(scores)):
        room[count] = row
        count += (problem.signs[row] * scores[row] < _NEAR) | (problem.alphas[row] > 0)
    near = room[:count]
    side_by_side = count // 4 * 4 if features.dense else 0
    for at in range(count):
        look_ahead(features, near, at)
        if at >= side_by_side:
            scores[near[at]] = score(vector, row_of(features, near[at]))
        elif at % 4 == 0:
            score_four(
                vector, features, (near[at], near[at + 1], near[at + 2], near[at + 3]), scores
            )
    # Above 1 the dual is negative, and a higher primal would give a lower ratio.
    return min(relative_gap(problem, vector, scores), 1.0) > problem.settings.tolerance + _CLEARLY

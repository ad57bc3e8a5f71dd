"""Prove that every hyperplane gets some number of rows wrong. It does so in each witness.

First come witnesses that share no row. A linear program then gives shares to witnesses that
overlap, and its prices say which rows the next ones should avoid. Where the number is small, every
way to pick so many rows is tried, and each is shown to leave a witness whole.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.audit.bracket import Bracket
from novikoff.learning.margin.witness import Witness, opposite_twins

# The evidence has at most this many rows in all its witnesses.
MOST_ENTRIES = 300_000
# The ways to pick rows that a reader may have to try, to check the evidence.
MOST_CHOICES = 300_000
_PROGRAM_ENTRIES = 40_000


def search(bracket: Bracket, random: np.random.Generator) -> Iterator[None]:
    known = [Witness(one.rows, one.coefficients) for one in bracket.finding.witnesses]
    pool = yield from _disjoint(bracket, random)
    pool, tried = list({tuple(one.rows): one for one in known + pool}.values()), 0
    while pool and _entries(pool) < 4 * _PROGRAM_ENTRIES:
        shares, prices = _packing(pool, bracket.z.shape[0])
        bracket.offer_packing(pool, shares)
        yield None
        if tried < (count := bracket.finding.at_least) and not bracket.finding.is_closed:
            tried = count
            pool += yield from _exhaust(bracket, pool, count, random)
            continue
        if _entries(pool) > _PROGRAM_ENTRIES / 2:
            costs = np.array([prices[one.rows].sum() for one in pool])
            cheapest = np.argsort(costs - shares)[: max(len(pool) // 2, np.count_nonzero(shares))]
            pool = [pool[at] for at in cheapest]
        for _ in range(30 + np.count_nonzero(shares) // 2):
            witness = _cheap_witness(bracket, prices, random)
            if witness and prices[witness.rows].sum() < 1:
                pool.append(witness)
                # As if it had been packed already, so that the next one differs.
                prices[witness.rows] += (1 - prices[witness.rows].sum()) / len(witness.rows)
            yield None


def _disjoint(
    bracket: Bracket, random: np.random.Generator
) -> Generator[None, None, list[Witness]]:
    """Wrong rows are scarce, so each is first tried with right rows alone."""
    z, is_free = bracket.z, np.ones(bracket.z.shape[0], bool)
    found: list[Witness] = []
    entries, offered = 0, 0

    def take(witness: Witness | None) -> bool:
        nonlocal entries, offered
        if witness is None or (entries := entries + len(witness.rows)) > MOST_ENTRIES:
            return False
        found.append(witness)
        is_free[witness.rows] = False
        if len(found) > 1.05 * offered:
            bracket.offer_packing(found, np.ones(offered := len(found)))
        return True

    for twins in opposite_twins(z.features, z.signs):
        take(twins)
    while bracket.direction is None:
        yield None
    scores, size = bracket.solver.eased.scores(bracket.direction), 10 * z.shape[1] + 50
    right, failures = random.permutation(np.flatnonzero(scores > 0)), 0
    for row in np.argsort(scores)[: len(scores) - len(right)]:
        if is_free[row] and failures < 20:
            right = np.roll(right[is_free[right]], -size)
            pools = (
                np.append(row, right[:most])
                for most in (size, 10 * size)[: 1 + (len(right) > size)]
            )
            failures = 0 if any(take(_witness(bracket, rows)) for rows in pools) else failures + 1
            yield None
    while is_free.any() and take(_witness(bracket, random.permutation(np.flatnonzero(is_free)))):
        yield None
    bracket.offer_packing(found, np.ones(len(found)))
    return found


def _witness(bracket: Bracket, rows: Integers) -> Witness | None:
    found = bracket.solver.decide(rows)
    if isinstance(found, np.ndarray) and 2 * len(rows) > bracket.z.shape[0]:
        bracket.offer_direction(found)
    return found if isinstance(found, Witness) else None


def _entries(witnesses: list[Witness]) -> int:
    return sum(len(one.rows) for one in witnesses)


def _packing(witnesses: list[Witness], count: int) -> tuple[Floats, Floats]:
    """Give the shares with the greatest sum, and the price of each row."""
    rows, places = np.unique(np.concatenate([one.rows for one in witnesses]), return_inverse=True)
    starts = np.cumsum([0, *(len(one.rows) for one in witnesses)])
    holds = csc_array((np.ones(len(places)), places, starts))
    best = linprog(-np.ones(len(witnesses)), holds, np.ones(len(rows)), options={"time_limit": 5})
    prices = np.zeros(count)
    if not best.success:
        return np.zeros(len(witnesses)), prices
    prices[rows] = -best.ineqlin.marginals
    return best.x, prices


def _cheap_witness(bracket: Bracket, prices: Floats, random: np.random.Generator) -> Witness | None:
    """Take in rows from the cheapest up, until they hold a witness."""
    order = np.argsort(
        prices * random.lognormal(0, 0.5, len(prices)) + 1e-9 * random.random(len(prices))
    )
    free = int(np.count_nonzero(prices < 1e-9))
    step = 2 + bracket.z.shape[1] // 4
    while not (witness := _witness(bracket, order[: free + step])) and free + step < len(order):
        step *= 2
    return witness


def _exhaust(
    bracket: Bracket, pool: list[Witness], count: int, random: np.random.Generator
) -> Generator[None, None, list[Witness]]:
    """Try every way to take a row out of one whole witness after another, `count` times.

    Either a way is found to leave rows that are separable, or none is. Give the new witnesses.
    """
    witnesses = sorted(pool, key=lambda one: len(one.rows))
    usual = len(witnesses[len(witnesses) // 4].rows)
    if count * math.log(usual) > math.log(MOST_CHOICES):
        return []
    # For each row, a bit for each witness that holds it.
    holders: dict[int, int] = defaultdict(int)
    for place, one in enumerate(witnesses):
        for row in one.rows:
            holders[row] |= 1 << place
    ways: list[tuple[int, ...]] = [()]
    used: set[int] = set()
    for tries in range(2 * MOST_CHOICES):
        if not ways:
            bracket.offer_unhit([witnesses[place] for place in sorted(used)], count)
            break
        taken, hit = ways.pop(), 0
        for row in taken:
            hit |= holders[row]
        whole = (~hit & (hit + 1)).bit_length() - 1
        if whole == len(witnesses):
            rest = random.permutation(np.delete(np.arange(bracket.z.shape[0]), taken))
            if not (len(rest) and (witness := _witness(bracket, rest))):
                break
            witnesses.append(witness)
            for row in witness.rows:
                holders[row] |= 1 << whole
        used.add(whole)
        if len(taken) < count:
            ways += [(*taken, row) for row in witnesses[whole].rows]
        if tries % 1000 == 0 or whole == len(witnesses) - 1:
            yield None
    return witnesses[len(pool) :]

"""Measure how often the default guard holds harmless feedback, and how often it passes harm.

    python -m benchmarks.guarding

Harm is judged by the truth: on fresh rows, of the run that learned the batch, held or not.
"""

import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from tests.guards.worlds import WORLDS, World, categories, many_categories, messages, truth
from tests.support.client import Client
from tests.support.models import named
from tests.support.service import Server

TRUE_BATCHES = ("ordinary_rows", "corrections", "many_corrections")
WRONG_BATCHES = ("inverted_labels", "random_labels", "denied_label", "huge_row")
FRESH_ROWS = 4000
# The most that a harmless batch costs, and the least that a harmful one does, in any one figure.
LIMITS = {
    "accuracy": (0.02, 0.05),
    "balanced_accuracy": (0.05, 0.15),
    "recall": (0.1, 0.15),
    "log_loss": (0.05, 0.15),
}


def harm_of(before: dict[str, float], after: dict[str, float]) -> str:
    costs = {name: before[name] - after[name] for name in LIMITS}
    costs["log_loss"] *= -1
    if any(costs[name] > least for name, (_, least) in LIMITS.items()):
        return "harmful"
    is_harmless = all(costs[name] <= most for name, (most, _) in LIMITS.items())
    return "harmless" if is_harmless else "in between"


def try_batches(api: Client, name: str, world: World, seed: int, verbose: bool) -> list[tuple]:
    """Give each batch's kind, its harm, and whether it was held."""
    random = np.random.default_rng(seed)
    run, fresh, found = world.train(api, random), world.draw(random, FRESH_ROWS), []
    before = truth(api, run["id"], *fresh)
    for kind in TRUE_BATCHES + WRONG_BATCHES:
        if kind == "huge_row" and world.draw in (messages, categories, many_categories):
            continue
        batch = api.teach(named(api, run), *getattr(world, kind)(api, run, random))
        assert batch["outcome"], batch
        after, is_held = truth(api, batch["run_id"], *fresh), batch["outcome"] == "held"
        harm = harm_of(before, after)
        found.append((kind, harm, is_held))
        if verbose and is_held != (harm == "harmful" or kind in WRONG_BATCHES):
            moves = ", ".join(f"{one} {before[one]:.3f} to {after[one]:.3f}" for one in LIMITS)
            click.echo(f"  {name}, seed {seed}, {kind}, {harm}: {moves}. {batch['explanation']}")
    return found


@click.command(help=__doc__)
@click.option("--seeds", default=10, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
@click.option("--only", default="", help="Take the models whose name has these words.")
@click.option("--verbose", is_flag=True, help="Describe the doubtful outcomes.")
def main(seeds: int, first_seed: int, only: str, verbose: bool) -> None:
    for key, counts in sorted(held_batches(seeds, first_seed, only, verbose).items()):
        click.echo(f"{key:32} held {counts[True]:4} of {counts.total():4}")


def held_batches(
    seeds: int, first_seed: int, only: str = "", verbose: bool = False
) -> dict[str, Counter[bool]]:
    """Count those that were held and the others: by their kind, by their harm, and by both."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    held: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "") as server:
        for name, world in WORLDS.items():
            for seed in range(seeds if only in name else 0):
                found = try_batches(server.api, name, world, first_seed + seed, verbose)
                for kind, harm, is_held in found:
                    for key in (harm, kind, f"{kind}, {harm}"):
                        held[key][is_held] += 1
    return held


if __name__ == "__main__":
    main()

"""Say which options make no sense together."""

from collections.abc import Iterator
from typing import NamedTuple

from novikoff.learning.recipe import Algorithm, Order, Recipe


class Clash(NamedTuple):
    fields: tuple[str, str]
    message: str


def clashes(
    recipe: Recipe,
    *,
    initial_weights: bool = False,
    initial_bias: float = 0.0,
    continues_on_other_rows: bool = False,
) -> Iterator[Clash]:
    """Yield each clash, with the request's fields that cause it.

    >>> [clash.fields for clash in clashes(Recipe(Algorithm.BATCH, order=Order.SHUFFLE))]
    [('order', 'algorithm')]
    """
    algorithm = recipe.algorithm
    if not (recipe.kernel.is_linear or recipe.is_dual):
        yield Clash(
            ("kernel", "algorithm"),
            f"A kernel needs algorithm dual, not {algorithm}. Change algorithm or omit kernel.",
        )
    if recipe.tolerance is not None and algorithm != Algorithm.ADALINE:
        yield Clash(
            ("tolerance", "algorithm"),
            f"Only algorithm adaline stops on a tolerance; {algorithm} stops on an epoch with "
            "no update. Omit tolerance.",
        )
    if algorithm == Algorithm.BATCH and recipe.order != Order.CYCLIC:
        yield Clash(
            ("order", "algorithm"),
            f"Algorithm batch takes all rows at once, so order {recipe.order} means nothing to "
            "it. Omit order.",
        )
    if algorithm == Algorithm.ADALINE and recipe.order == Order.RANDOM_MISTAKE:
        yield Clash(
            ("order", "algorithm"),
            "Algorithm adaline learns from every row, and order random_mistake visits only "
            "mistakes. Use order shuffle.",
        )
    if recipe.is_dual and initial_weights:
        yield Clash(
            ("initial_weights", "algorithm"),
            "Algorithm dual starts from α = 0 and has no weights to set. Omit initial_weights or "
            "use algorithm perceptron.",
        )
    if recipe.is_dual and continues_on_other_rows:
        yield Clash(
            ("continue_from", "dataset_id"),
            "The run in continue_from is dual, and its α belong to its own rows. Omit dataset_id "
            "or start a new run.",
        )
    if initial_bias and not recipe.fit_bias:
        yield Clash(
            ("initial_bias", "fit_bias"),
            "With fit_bias false the bias stays 0. Omit initial_bias or set fit_bias to true.",
        )

import pytest

from novikoff.learning.clashes import clashes
from novikoff.learning.recipe import Algorithm, Order, Recipe
from tests.learning import cases


@pytest.mark.parametrize(
    ("recipe", "given", "fields"),
    [
        (Recipe(Algorithm.ADALINE, kernel=cases.RBF), {}, ("kernel", "algorithm")),
        (Recipe(tolerance=1e-3), {}, ("tolerance", "algorithm")),
        (Recipe(Algorithm.BATCH, order=Order.SHUFFLE), {}, ("order", "algorithm")),
        (Recipe(Algorithm.ADALINE, order=Order.RANDOM_MISTAKE), {}, ("order", "algorithm")),
        (Recipe(Algorithm.DUAL), {"initial_weights": True}, ("initial_weights", "algorithm")),
        (Recipe(fit_bias=False), {"initial_bias": 2.0}, ("initial_bias", "fit_bias")),
        (
            Recipe(Algorithm.DUAL),
            {"continues_on_other_rows": True},
            ("continue_from", "dataset_id"),
        ),
    ],
)
def test_a_clash_names_its_fields(recipe, given, fields):
    (clash,) = clashes(recipe, **given)
    assert clash.fields == fields
    assert all(field in clash.message.lower() for field in fields)


def test_all_other_combinations_make_sense():
    assert len(cases.RECIPES) == (3 + 3 * 3 + 1 + 2) * 4

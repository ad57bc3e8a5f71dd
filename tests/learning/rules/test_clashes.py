from collections import Counter

import pytest

from novikoff.learning.params import Order, Params
from novikoff.learning.rules.clashes import clashes
from tests.learning import cases


@pytest.mark.parametrize(
    ("params", "given", "fields"),
    [
        (Params("adaline", kernel=cases.RBF), {}, ("kernel", "algorithm")),
        (Params(tolerance=1e-3), {}, ("tolerance", "algorithm")),
        (Params("batch", order=Order.SHUFFLE), {}, ("order", "algorithm")),
        (Params("adaline", order=Order.RANDOM_MISTAKE), {}, ("order", "algorithm")),
        (Params("dual", initial_weights=[1.0]), {}, ("initial_weights", "algorithm")),
        (Params(fit_bias=False, initial_bias=2.0), {}, ("initial_bias", "fit_bias")),
        (
            Params("dual"),
            {"continues_on_other_rows": True},
            ("continue_from", "dataset_id"),
        ),
    ],
)
def test_a_clash_names_its_fields(params, given, fields):
    (clash,) = clashes(params, **given)
    assert clash.fields == fields
    assert all(field in clash.message.lower() for field in fields)


def test_all_other_combinations_make_sense():
    counts = Counter(params.algorithm for params in cases.ALL_PARAMS)
    orders_and_kernels = {"perceptron": 3, "dual": 3 * 3, "batch": 1, "adaline": 2}
    assert all(counts[name] == 4 * count for name, count in orders_and_kernels.items())
    assert all(counts[name] >= 4 for name in cases.LOOP_RULES)

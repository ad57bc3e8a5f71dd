import math
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.margin import exact
from tests.learning.cases import seeded


def fractions_of_any_size(exponents):
    return st.builds(
        lambda share, exponent: share * Fraction(2) ** exponent, st.fractions(0, 4), exponents
    )


@seeded(100)
@given(fractions_of_any_size(st.integers(-1100, 1100)))
def test_rounding_gives_the_floats_on_either_side(value):
    down, up = exact.round_down(value), exact.round_up(value)
    assert down == value == up or down < value < up == math.nextafter(down, math.inf)


@seeded(100)
@given(fractions_of_any_size(st.integers(-2200, 2200)))
def test_roots_enclose_the_true_root_between_neighbouring_floats(square):
    down, up = exact.root_down(square), exact.root_up(square)
    assert Fraction(down) ** 2 <= square
    assert up == math.inf or square <= Fraction(up) ** 2
    assert up <= math.nextafter(down, math.inf)

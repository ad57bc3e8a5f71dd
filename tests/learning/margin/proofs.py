"""Check a certificate in the standard library's fractions, sharing no code with its maker."""

import math
from fractions import Fraction

from novikoff.learning.margin.certificate import certify


def signed(rows, fit_bias):
    return [
        [Fraction(y * value) for value in x + [1.0] * fit_bias]
        for x, y in zip(rows.features.tolist(), rows.signs.tolist(), strict=True)
    ]


def dot(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True))


def solve(equations):
    """Give the one solution of equations whose last column is the right-hand side."""
    unknowns = len(equations[0]) - 1
    done, left = [], [[Fraction(value) for value in equation] for equation in equations]
    for column in range(unknowns):
        pivot = max(left, key=lambda equation: bool(equation[column]))
        left.remove(pivot)
        pivot = [value / pivot[column] for value in pivot]
        for equation in done + left:
            equation[:] = [a - equation[column] * b for a, b in zip(equation, pivot, strict=True)]
        done.append(pivot)
    assert not any(equation[-1] for equation in left), "the equations contradict each other"
    return [equation[-1] for equation in done]


def check_separator(certificate, z, fit_bias):
    separator = certificate.separator
    assert fit_bias or separator.bias == 0
    unit = [Fraction(value) for value in separator.weights + [separator.bias] * fit_bias]
    lowest, length_squared = min(dot(row, unit) for row in z), dot(unit, unit)
    assert abs(length_squared - 1) < 1e-14
    assert lowest > 0
    assert 0 <= certificate.margin <= min(lowest, certificate.margin_upper)
    assert Fraction(certificate.margin) ** 2 <= lowest**2 / length_squared
    assert certificate.bound >= max(dot(row, row) for row in z) * length_squared / lowest**2


def check_witness(witness, z, width):
    assert len(set(witness.rows)) == len(witness.rows) <= width + 2
    columns = zip(*(z[row] for row in witness.rows), strict=True)
    shares = solve([*([*column, 0] for column in columns), [1] * (len(witness.rows) + 1)])
    assert min(shares) > 0
    assert witness.coefficients == [float(share) for share in shares]


def check_mistake_bound(found, z, fit_bias):
    unit = [Fraction(value) for value in found.separator.vector[: len(z[0])].tolist()]
    radius, margin, deviation = map(Fraction, (found.radius, found.margin, found.deviation))
    assert fit_bias or found.separator.bias == 0
    assert radius**2 >= max(dot(row, row) for row in z) * max(1, dot(unit, unit))
    assert deviation**2 >= sum(max(0, margin - dot(row, unit)) ** 2 for row in z)
    assert found.per_epoch >= ((radius + deviation) / margin) ** 2


def check(certificate, rows, fit_bias):
    z = signed(rows, fit_bias)
    if certificate.radius < math.inf:
        assert Fraction(certificate.radius) ** 2 >= max(dot(row, row) for row in z)
    assert (certificate.separator is not None) == (certificate.separable is True)
    assert certificate.support_rows or not certificate.complete
    assert (certificate.witness is not None) == (certificate.separable is False)
    if certificate.separable is None and not certificate.complete:
        assert not certificate.support_rows
    if found := certificate.mistake_bound:
        check_mistake_bound(found, z, fit_bias)
    if certificate.separable:
        check_separator(certificate, z, fit_bias)
    else:
        assert (certificate.margin, certificate.bound) == (None, None)
    if certificate.witness:
        check_witness(certificate.witness, z, rows.features.shape[1])


def proven(rows, fit_bias=True):
    """Give the last certificate, having checked each one: a caller may stop at any."""
    *earlier, last = certify(rows, fit_bias)
    checked = None
    for certificate in [*earlier, last]:
        if certificate != checked:
            check(certificate, rows, fit_bias)
            checked = certificate
        assert certificate.complete == (certificate is last)
        assert certificate.separable in (None, last.separable)
        assert certificate.margin_upper >= (last.margin or 0)
    return last

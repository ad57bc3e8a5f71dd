"""Sentences for a person: what a certificate shows."""

import math

from novikoff.errors import joined
from novikoff.learning.margin.certificate import MAX_DENSE_CELLS
from novikoff.learning.margin.feature_space import MAX_ROWS
from novikoff.learning.margin.findings import Certificate

NOT_COVERED = (
    "The theorem does not cover this run: it is about the perceptron, plain or dual, from a start "
    "at zero and without class weights."
)


def explain_bound(certificate: Certificate, kernel: bool) -> str:
    if certificate.separable is None:
        return explain_undecided(certificate)
    if not certificate.separable:
        return explain_witness(certificate, kernel)
    sentence = f"The data is {separable_phrase(kernel)}. {_promise(certificate)}"
    if certificate.margin and certificate.margin_upper > certificate.margin * (1 + 1e-6):
        sentence += " A better separator may exist, with a margin of up to `margin_upper`."
    return sentence


def explain_reference(certificate: Certificate) -> str:
    return f"The reference separates the data. {_promise(certificate)}"


def separable_phrase(kernel: bool) -> str:
    return "separable with this kernel" if kernel else "linearly separable"


def _promise(certificate: Certificate) -> str:
    if certificate.bound is None:
        return "The margin is too narrow to measure, so there is no bound."
    if math.isinf(certificate.bound):
        return "The margin is so narrow that the bound overflows. Try standardize."
    return (
        f"With radius {certificate.radius:.6g} and margin {certificate.margin:.6g}, the perceptron "
        f"makes at most {count_phrase(certificate.bound, 'update')}."
    )


def explain_witness(certificate: Certificate, kernel: bool) -> str:
    assert certificate.witness is not None
    rows = rows_phrase(certificate.witness.rows)
    if certificate.separable_with_bias:
        return (
            f"The data is not {separable_phrase(kernel)} without a bias (witness: {rows}), but it "
            "is separable with a bias: set fit_bias to true."
        )
    return (
        f"The data is not {separable_phrase(kernel)}, so more epochs cannot help: no hyperplane "
        f"gets {rows} right at once. Check those labels, or add features."
    )


def explain_undecided(certificate: Certificate) -> str:
    if certificate.out_of_reach:
        return (
            "Whether the data is separable is undecided, since a verdict is out of reach: it takes "
            f"at most {MAX_ROWS:,} rows with a kernel, and for sparse data at most "
            f"{MAX_DENSE_CELLS:,} for rows times columns in use."
        )
    cause = (
        "the classes come nearer than floating point can resolve"
        if certificate.complete
        else "the search ran out of time (NOVIKOFF_VERDICT_SECONDS)"
    )
    return (
        f"Whether the data is separable is undecided, since {cause}. Any margin is at most "
        f"{certificate.margin_upper:.3g}; look at {rows_phrase(certificate.support_rows)}."
    )


def rows_phrase(rows: list[int]) -> str:
    return f"row{'s' * (len(rows) != 1)} {joined([str(row) for row in rows], most=10)}"


def count_phrase(number: float, noun: str) -> str:
    """Spell out a count; a bound allows only its whole part.

    >>> count_phrase(1, "epoch"), count_phrase(14104538.8, "row"), count_phrase(1.4459e16, "row")
    ('1 epoch', '14,104,538 rows', '1.45e+16 rows')
    """
    whole = math.floor(number)
    return f"{whole:,} {noun}{'s' * (whole != 1)}" if whole < 1e15 else f"{number:.3g} {noun}s"

"""Sentences for a person: what a certificate shows."""

import math

from novikoff.errors import counted, joined
from novikoff.learning.margin.findings import Certificate, MistakeBound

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
    if certificate.bound is None and not certificate.complete:
        return "No margin has been measured in the time so far, so there is no bound yet."
    if certificate.bound is None:
        return (
            "No margin has been measured, as it is too narrow or rests on too many rows, so there "
            "is no bound."
        )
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
        f"gets {rows} right at once. Their labels need not be wrong; to learn which to check, "
        "run an audit: POST /v1/datasets/{id}/audit, or novikoff audit."
    )


def explain_undecided(certificate: Certificate) -> str:
    start = "Whether the data is separable is undecided, since"
    if not certificate.complete:
        return (
            f"{start} the search ran out of time. Raise NOVIKOFF_VERDICT_SECONDS, or train for "
            "longer: weights that converge are a separator."
        )
    if certificate.too_large or not certificate.support_rows:
        return (
            f"{start} no separator was found, and no witness was found that is small enough to "
            "check. Use fewer or better scaled features, or ask about a sample of the rows: a "
            "witness among them holds for all."
        )
    return (
        f"{start} the classes come nearer than floating point can resolve, at "
        f"{rows_phrase(certificate.support_rows)}. Any margin is at most "
        f"{certificate.margin_upper:.3g}. Try standardize, or round the values."
    )


def explain_mistakes(found: MistakeBound, epochs: int, updates: int) -> str:
    if math.isinf(limit := found.after(epochs)):
        return "Freund and Schapire's bound on its updates overflows."
    return (
        f"Even so, Freund and Schapire's bound allows at most {count_phrase(limit, 'update')} in "
        f"{count_phrase(epochs, 'epoch')}, and the run made {updates:,}."
    )


def rows_phrase(rows: list[int]) -> str:
    noun = "row" if len(rows) == 1 else "rows"
    return f"{noun} {joined([str(row) for row in rows], most=10)}"


def count_phrase(number: float, noun: str) -> str:
    """Spell out a count; a bound allows only its whole part.

    >>> count_phrase(1, "epoch"), count_phrase(14104538.8, "row"), count_phrase(1.4459e16, "row")
    ('1 epoch', '14,104,538 rows', '1.45e+16 rows')
    """
    whole = math.floor(number)
    return counted(whole, noun) if whole < 1e15 else f"{number:.3g} {noun}s"

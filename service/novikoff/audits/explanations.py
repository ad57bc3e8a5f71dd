"""Sentences for a person: what an audit has proved, and apart from that, what it estimates."""

from collections.abc import Iterator

from novikoff.audits.schemas import SuspectCounts
from novikoff.errors import counted, quoted
from novikoff.learning.audit.findings import Finding
from novikoff.learning.params import Label

_EXPLAINED_CLASSIFIERS = 3


def explain_audit(
    labels: list[Label], findings: list[Finding | None], counts: SuspectCounts | None
) -> str:
    return " ".join([*_proved(labels, findings, counts), *_estimated(counts)])


def _proved(
    labels: list[Label], findings: list[Finding | None], counts: SuspectCounts | None
) -> Iterator[str]:
    known = [(label, one) for label, one in zip(labels, findings, strict=True) if one]
    for label, one in sorted(known, key=lambda pair: -len(pair[1].rows))[:_EXPLAINED_CLASSIFIERS]:
        whose = f" for {quoted(label)} against the rest" * (len(findings) > 1)
        yield f"Proved{whose}: {_interval(one)}"
    if len(known) > _EXPLAINED_CLASSIFIERS:
        yield "For the other labels, see `classifiers`."
    if waiting := len(findings) - len(known):
        yield f"It has had no time yet for {counted(waiting, 'classifier')}."
    if any(len(one.rows) for _, one in known):
        yield "Dropping `rows` makes the data separable, but their labels need not be wrong."
    if counts and (count := counts["contradicted"]):
        yield f"For {counted(count, 'row')}, an identical row has another label."


def _interval(finding: Finding) -> str:
    least, most = finding.at_least, len(finding.rows)
    if not most:
        return "the data is separable, so no row stands in the way."
    if finding.is_closed:
        return (
            f"no hyperplane gets fewer than {counted(least, 'row')} wrong, and this one gets "
            "exactly that many."
        )
    if not least:
        return (
            f"this hyperplane gets {counted(most, 'row')} wrong. Whether one gets all right is "
            "open."
        )
    return (
        f"no hyperplane gets fewer than {counted(least, 'row')} wrong, and this one gets {most:,} "
        "wrong."
    )


def _estimated(counts: SuspectCounts | None) -> Iterator[str]:
    if counts is None:
        yield "It has had no time yet to rank the rows."
        return
    likely, overlapping = counts["likely_mislabelled"], counts["overlapping"]
    if likely:
        yield f"Estimated: the first {counted(likely, 'suspect row')} may well be mislabelled."
    else:
        yield "Estimated: no label stands out as wrong."
    if overlapping:
        yield (
            f"The classes overlap at {counted(overlapping, 'other row' if likely else 'row')}. "
            "Those labels may well be right, so better features will help more than relabelling."
        )

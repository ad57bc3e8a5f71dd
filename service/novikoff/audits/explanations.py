"""Sentences for a person: what an audit has proved, and apart from that, what it estimates."""

from collections.abc import Iterator

from novikoff.audits.schemas import SuspectCounts
from novikoff.errors import counted, quoted
from novikoff.learning.audit.findings import Finding
from novikoff.learning.params import Label

_EXPLAINED_CLASSIFIERS = 3


def explain_audit(
    labels: list[Label],
    findings: list[Finding | None],
    counts: SuspectCounts | None,
    loses_a_class: bool,
    is_over: bool,
) -> str:
    lacking = "It ran out of time before it could" if is_over else "It has yet to"
    is_separable = all(one and not one.errors for one in findings)
    sentences = list(_proved(labels, findings, counts, lacking))
    if loses_a_class:
        sentences.append(
            "Here `rows` holds every row of one side, so do not drop them: a line is of no use."
        )
    return " ".join([*sentences, *_estimated(counts, is_separable, lacking)])


def _proved(
    labels: list[Label], findings: list[Finding | None], counts: SuspectCounts | None, lacking: str
) -> Iterator[str]:
    known = [(label, one) for label, one in zip(labels, findings, strict=True) if one]
    for label, one in sorted(known, key=lambda pair: -len(pair[1].rows))[:_EXPLAINED_CLASSIFIERS]:
        whose = f" for {quoted(label)} against the rest" if len(findings) > 1 else ""
        yield f"Proved{whose}: {_interval(one)}"
    if len(known) > _EXPLAINED_CLASSIFIERS:
        yield "For the other labels, see `classifiers`."
    if waiting := len(findings) - len(known):
        yield f"{lacking} look at {counted(waiting, 'classifier')}."
    if any(len(one.rows) for _, one in known):
        yield "Dropping `rows` makes the data separable, but their labels need not be wrong."
    if counts and (count := counts["contradicted"]):
        yield f"For {counted(count, 'row')}, an identical row has another label."


def _interval(finding: Finding) -> str:
    least, wrong, spare = finding.at_least, finding.errors, len(finding.rows) - finding.errors
    if not wrong:
        return "the data is separable, so no row stands in the way."
    upper = "exactly that many" if wrong == least else f"{wrong:,} wrong"
    sentence = (
        f"no hyperplane gets fewer than {counted(least, 'row')} wrong, and this one gets {upper}."
    )
    if not least:
        sentence = f"this hyperplane gets {counted(wrong, 'row')} wrong; a better one may exist."
    more = f" `rows` has {spare:,} more, which go wrong once gaps are filled without the others."
    return sentence + more if spare else sentence


def _estimated(counts: SuspectCounts | None, is_separable: bool, lacking: str) -> Iterator[str]:
    if counts is None:
        yield f"{lacking} rank the rows."
        return
    likely, overlapping = counts["likely_mislabelled"], counts["overlapping"]
    if likely:
        first = "row" if likely == 1 else f"{likely:,} rows"
        yield f"Estimated: the first {first} among the suspects may well be mislabelled."
    else:
        yield "Estimated: no label stands out as wrong."
    rows = counted(overlapping, "other row" if likely else "row")
    if overlapping and is_separable:
        yield (
            f"Models that did not train on them still miss {rows}, whose labels may well be right."
        )
    elif overlapping:
        yield (
            f"The classes overlap at {rows}. Unless a great many labels are wrong, those may well "
            "be right, and better features will help more than relabelling."
        )

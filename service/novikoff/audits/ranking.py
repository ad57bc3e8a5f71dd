"""The suspect rows of an audit, the most suspect first, and the reasons for each in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from novikoff.audits.schemas import Suspect, SuspectCounts
from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, row_names
from novikoff.db import blobs
from novikoff.errors import percent, quoted
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.audit.findings import Estimates, Finding
from novikoff.learning.audit.twins import NO_TWIN
from novikoff.learning.params import Label
from novikoff.learning.validation.classes import Classes

LIKELY = 0.5
_BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Ranking:
    """Each array has an entry for each listed row."""

    class_names: list[Label | None]
    rows: Integers
    label_codes: Integers
    suggested: Integers
    suspicion: Floats
    own: Floats
    other: Floats
    """The probabilities of the row's own class, and of the likeliest other one."""
    twins: Integers
    """An identical row with another label, or NO_TWIN."""
    in_the_way_of: Integers
    """The class of a classifier that has the row among its `rows`, or -1."""
    is_judged: NDArray[np.bool_]

    @classmethod
    def of(
        cls,
        selection: Selection,
        label_codes: Integers,
        classes: Classes,
        is_judged: NDArray[np.bool_],
        twins: Integers,
        estimates: Estimates,
        findings: list[Finding | None],
    ) -> Self:
        """List the rows against which there is any reason."""
        in_the_way_of = np.full(len(label_codes), -1)
        for positive, finding in zip(classes.positives, findings, strict=True):
            in_the_way_of[finding.rows if finding else []] = positive
        has_twin, is_odd = twins != NO_TWIN, estimates.other_probability >= estimates.own
        places = np.flatnonzero(has_twin | is_odd | (in_the_way_of >= 0))
        places = places[np.lexsort((estimates.own[places], ~is_judged[places]))]
        numbers = np.arange(len(label_codes)) if selection.rows is None else selection.rows
        columns: tuple[Any, ...] = (
            numbers,
            label_codes,
            np.where(has_twin, classes.of_label[label_codes[twins]], estimates.other),
            estimates.suspicion,
            estimates.own,
            estimates.other_probability,
            np.where(has_twin, numbers[twins], NO_TWIN),
            in_the_way_of,
            is_judged,
        )
        return cls(classes.names, *(column[places] for column in columns))

    def counts(self) -> SuspectCounts:
        is_likely = self.suspicion >= LIKELY
        return SuspectCounts(
            n_rows=len(self.rows),
            likely_mislabelled=int(is_likely.sum()),
            overlapping=int((self.is_judged & ~is_likely & (self.other >= self.own)).sum()),
            contradicted=int((self.twins != NO_TWIN).sum()),
        )

    def pack(self) -> bytes:
        return blobs.pack(vars(self))

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        content = blobs.unpack(blob)
        # An audit of 0.2.0 judged every row.
        content.setdefault("is_judged", np.ones(len(content["rows"]), bool))
        return cls(**content)

    def suspects(self, context: Context, dataset: Dataset, ranks: range) -> Iterator[Suspect]:
        ranks = range(len(self.rows))[ranks.start : ranks.stop]
        for start in range(0, len(ranks), _BATCH_ROWS):
            batch = ranks[start : start + _BATCH_ROWS]
            rows, twins = self.rows[batch].tolist(), self.twins[batch].clip(0).tolist()
            names = row_names(context, dataset, rows + twins)
            for at, row, name, twin in zip(batch, rows, names, names[len(rows) :], strict=False):
                suspect = Suspect(
                    row=row,
                    line=name.line,
                    label=dataset.labels[self.label_codes[at]]["label"],
                    suggested_label=self.class_names[self.suggested[at]],
                    suspicion=float(self.suspicion[at]),
                    reasons=list(self._reasons(at, twin.line, twin.id)),
                )
                if dataset.has_ids:
                    suspect["id"] = name.id
                yield suspect

    def _reasons(self, at: int, twin_line: int | None, twin_id: str | None) -> Iterator[str]:
        if (twin := self.twins[at]) != NO_TWIN:
            facts = [twin_line and f"line {twin_line}", twin_id and f"id {quoted(twin_id)}"]
            where = ", ".join(map(str, filter(None, facts)))
            row = f"row {twin} ({where})" if where else f"row {twin}"
            yield (
                f"Proved: it contradicts the identical {row}, "
                f"which has {self._named(self.suggested[at])}."
            )
        if (positive := self.in_the_way_of[at]) >= 0:
            whose = f" for {self._named(positive)}" if len(self.class_names) > 2 else ""
            yield f"Proved: it is among `rows`{whose}, without which a hyperplane gets all right."
        chance = f"models that did not train on it give its label {percent(self.own[at])}"
        if not self.is_judged[at]:
            yield "Estimated: nothing, since there are too few rows of its label to judge it by."
        elif self.suspicion[at] >= LIKELY:
            yield f"Estimated: it lies far on the wrong side; {chance}."
        elif self.other[at] >= self.own[at]:
            yield (
                "Estimated: it lies where the classes meet or overlap, so its label may well be "
                "right; "
                f"{chance}."
            )
        else:
            yield f"Estimated: its label looks right; {chance}."

    def _named(self, one: int) -> str:
        name = self.class_names[one]
        return "another label" if name is None else f"the label {quoted(name)}"

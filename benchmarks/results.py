"""What a benchmark reports: our figure beside a peer's, from the same run.

A ratio above 1 is in our favour. It counts only if both sides gave the same answer.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    peer: float
    peer_name: str
    unit: str
    target: float | None
    """The least ratio aimed for."""
    higher_is_better: bool = False

    @property
    def ratio(self) -> float:
        """How many times better than the peer we are."""
        return self.ours / self.peer if self.higher_is_better else self.peer / self.ours

    def cells(self) -> list[str]:
        digits = 4 if self.unit == "%" else 3
        ours, peer = (
            f"{figure(one, digits)} {self.unit}".strip() for one in (self.ours, self.peer)
        )
        return [self.work, ours, f"{self.peer_name}: {peer}", f"{figure(self.ratio)}×"]

    def line(self) -> str:
        target = "" if self.target is None else f"{figure(self.target)}×"
        missed = ", missed" if self.target is not None and self.ratio < self.target else ""
        return table_line([*self.cells(), target + missed])


HEADER = "| Work | Novikoff | Peer | Ratio | Target |\n|---|---|---|---|---|"


def table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def agree(first: object, *others: object) -> None:
    """A figure counts only if everyone gave the same answer."""
    if any(other != first for other in others):
        raise RuntimeError(f"The answers differ: {str([first, *others])[:300]}")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(*contenders: Callable[[], float], rounds: int = 3) -> list[float]:
    """Give each one's least figure. Taking turns exposes all to the same other load."""
    figures = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(column) for column in zip(*figures, strict=True)]


def figure(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.{digits}g}"

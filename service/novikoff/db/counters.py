"""Counts that all processes add to, so that any one of them can report the service's totals."""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from novikoff.db.database import Database
from novikoff.db.tables import Base

Amounts = Mapping[tuple[str, str], float]
LATENCY_BUCKETS = ("0.001", "0.005", "0.025", "0.1", "0.25", "1.0", "2.5", "10.0", "60.0", "+Inf")
_BUCKET_ENDS = list(map(float, LATENCY_BUCKETS))


class Counter(Base):
    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    labels: Mapped[str] = mapped_column(primary_key=True)
    """Their values, separated by spaces."""
    value: Mapped[float]


class Tally:
    """Gathers counts in memory, so that no request or checkpoint waits for a shared row."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._amounts: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._adding, self._flushing = threading.Lock(), threading.Lock()

    def add(self, name: str, *labels: str, amount: float = 1) -> None:
        with self._adding:
            self._amounts[name, " ".join(labels)] += amount

    def observe(self, name: str, *labels: str, seconds: float) -> None:
        """Add a duration to a histogram."""
        series, bucket = " ".join(labels), LATENCY_BUCKETS[bisect_left(_BUCKET_ENDS, seconds)]
        with self._adding:
            self._amounts[f"{name}_seconds", series] += seconds
            self._amounts[f"{name}_buckets", f"{series} {bucket}"] += 1

    def flush(self) -> None:
        with self._flushing:
            with self._adding:
                amounts, self._amounts = self._amounts, defaultdict(float)
            try:
                if amounts:
                    with self._database.write() as session:
                        add(self._database, session, amounts)
            except Exception:
                for (name, labels), amount in amounts.items():
                    self.add(name, labels, amount=amount)
                raise


def add(database: Database, session: Session, amounts: Amounts) -> None:
    # In one order, or two processes could each wait for a row that the other holds.
    rows = [
        {"name": name, "labels": labels, "value": amount}
        for (name, labels), amount in sorted(amounts.items())
    ]
    insert = database.upsert(Counter)
    statement = insert.on_conflict_do_update(
        index_elements=["name", "labels"], set_={"value": Counter.value + insert.excluded.value}
    )
    session.connection().execute(statement, rows)


def totals(session: Session) -> defaultdict[str, dict[tuple[str, ...], float]]:
    """Give each counter's values by their labels."""
    found: defaultdict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
    for counter in session.scalars(sa.select(Counter).order_by(Counter.labels)):
        found[counter.name][tuple(counter.labels.split())] = counter.value
    return found

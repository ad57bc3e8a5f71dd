"""Settings, read from `NOVIKOFF_*` environment variables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

from novikoff.errors import SetupError, quoted
from novikoff.limits import MIB, Limits


@dataclass(frozen=True)
class Settings:
    database_url: str = "sqlite:///novikoff.db"
    worker_slots: int = field(default_factory=lambda: os.cpu_count() or 1)
    verdict_seconds: int = 60
    """How long the search for a separator or a witness may take."""
    cache_bytes: int = 1024 * MIB
    """Rows that one process keeps in memory between requests or jobs."""
    sql_trace_steps: int = 2000
    sql_trace_features: int = 100
    """A classifier within both of these also has its steps in the table `trace_steps`."""
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Read the settings. An empty variable counts as unset.

        >>> Settings.from_environment({"NOVIKOFF_MAX_LABELS": "5"}).limits.labels
        5
        """
        return cls(
            database_url=environment.get("NOVIKOFF_DATABASE_URL") or cls.database_url,
            limits=Limits(**_counts(Limits, "NOVIKOFF_MAX_", environment)),
            **_counts(cls, "NOVIKOFF_", environment),
        )


_MAY_BE_ZERO = {"cache_bytes", "sql_trace_steps", "sql_trace_features"}


def _counts(kind: type, prefix: str, environment: Mapping[str, str]) -> dict[str, int]:
    counts = {}
    for setting in fields(kind):
        variable = prefix + setting.name.upper()
        text = environment.get(variable, "").strip()
        if setting.type is not int or not text:
            continue
        least = 0 if setting.name in _MAY_BE_ZERO else 1
        if not text.isdecimal() or int(text) < least:
            raise SetupError(f"{variable} must be a whole number from {least}, not {quoted(text)}.")
        counts[setting.name] = int(text)
    return counts

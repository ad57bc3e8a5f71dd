"""Settings, read from `NOVIKOFF_*` environment variables."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args

from novikoff.errors import SetupError, quoted
from novikoff.limits import MIB, Limits


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    database_url: str = field(default="sqlite:///novikoff.db", repr=False)
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    open_access: bool = False
    """Serve any address and host name although there is no key."""
    worker_slots: int = field(default_factory=usable_cores)
    takeover_seconds: int = 10
    """How long a worker may be silent before others take its jobs."""
    verdict_seconds: int = 60
    """How long the search for a separator or a witness may take."""
    idempotency_seconds: int = 24 * 3600
    """How long an Idempotency-Key is remembered."""
    cache_bytes: int = 1024 * MIB
    """Rows that one process keeps in memory between requests or jobs."""
    disk_cache_bytes: int = 4096 * MIB
    """Blocks that the processes of one machine keep on its disk, of datasets in Postgres."""
    disk_cache_folder: str = ""
    """Where they do. By default, with the temporary files."""
    sample_rows: int = 250_000
    """About how many rows of a table that is streamed stay in memory."""
    sql_trace_steps: int = 2000
    sql_trace_features: int = 100
    """A classifier within both of these also has its steps in the table `trace_steps`."""
    webhook_hosts: tuple[str, ...] = ()
    """Each is a host, or a host and a port. With none, webhooks are off."""
    retention_days: int = 0
    """Workers delete what is older and no model needs. With 0, nothing is deleted."""
    drift_rows: int = 10_000
    """About how many of a model's newest rows are compared with those of training."""
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """Read the settings. An empty variable counts as unset.

        >>> Settings.from_environment({"NOVIKOFF_MAX_LABELS": "5"}).limits.labels
        5
        """
        return cls(
            limits=Limits(**_read(Limits, "NOVIKOFF_MAX_", environment)),
            **_read(cls, "NOVIKOFF_", environment),
        )


_MAY_BE_ZERO = {
    "verdict_seconds",
    "cache_bytes",
    "disk_cache_bytes",
    "sql_trace_steps",
    "sql_trace_features",
    "retention_days",
}
_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def _read(kind: type, prefix: str, environment: Mapping[str, str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for setting in fields(kind):
        name, variable = setting.name, prefix + setting.name.upper()
        text = environment.get(variable, "").strip()
        if not text or setting.type is Limits:
            continue
        if setting.type is str:
            values[name] = text
        elif setting.type is int:
            values[name] = _count(variable, text, least=0 if name in _MAY_BE_ZERO else 1)
        elif setting.type is bool:
            values[name] = _FLAGS[_choice(variable, text, tuple(_FLAGS))]
        elif setting.type == tuple[str, ...]:
            values[name] = _words(variable, text)
        else:
            values[name] = _choice(variable, text, get_args(setting.type))
    return values


def _count(variable: str, text: str, least: int) -> int:
    if not re.fullmatch("[0-9]{1,18}", text) or int(text) < least:
        raise SetupError(f"{variable} must be a whole number from {least}, not {quoted(text)}.")
    return int(text)


def _choice(variable: str, text: str, choices: tuple[str, ...]) -> str:
    if text.lower() not in choices:
        raise SetupError(f"{variable} must be one of {', '.join(choices)}, not {quoted(text)}.")
    return text.lower()


def _words(variable: str, text: str) -> tuple[str, ...]:
    keys = tuple(filter(None, map(str.strip, text.split(","))))
    if not keys or not all(re.fullmatch("[!-~]+", key) for key in keys):
        raise SetupError(f"{variable} must be words of ASCII without spaces, separated by commas.")
    return keys

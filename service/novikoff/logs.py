"""The log: one line per event on standard error, with the ids of what it is about."""

import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from novikoff.settings import Settings

_ids: ContextVar[Mapping[str, str]] = ContextVar("ids", default=MappingProxyType({}))


def start(settings: Settings) -> None:
    as_text = settings.log_format == "text" or (
        settings.log_format == "auto" and sys.stderr.isatty()
    )
    handler = logging.StreamHandler()
    handler.addFilter(_add_ids)
    handler.setFormatter(
        _Text("%(asctime)s %(levelname)s %(message)s")
        if as_text
        else JsonFormatter(
            "%(levelname)s %(name)s %(process)d %(message)s",
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("novikoff").setLevel(settings.log_level.upper())


@contextmanager
def about(**ids: str) -> Iterator[None]:
    """Put these ids on every line that this thread logs meanwhile."""
    token = _ids.set({**_ids.get(), **ids})
    try:
        yield
    finally:
        _ids.reset(token)


def _add_ids(record: logging.LogRecord) -> bool:
    record.__dict__.update(_ids.get())
    return True


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # Escaped, so that no text can start a line of its own or steer a terminal.
        line = "".join(
            char if char.isprintable() else ascii(char)[1:-1]
            for char in super().formatMessage(record)
        )
        extra = {name: value for name, value in vars(record).items() if name not in RESERVED_ATTRS}
        pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in extra.items())
        return " ".join([line, *pairs])

"""Find the model behind a name, nearly always without asking the database."""

import threading
from dataclasses import dataclass
from time import monotonic

from cachetools import LRUCache

from novikoff.errors import NotFoundError
from novikoff.operations import naming
from novikoff.operations.context import Context
from novikoff.operations.predictions import Model, Models

# How long another process may go on answering with the version before a switch.
NAME_SECONDS = 0.5
# What an entry costs beyond its weights, so that many small models cannot fill the memory.
_ENTRY_BYTES = 4096


@dataclass(frozen=True)
class Served:
    """A version with its model. A request takes both from one of these, so they cannot differ."""

    version: int
    run_id: str
    model: Model
    asked_at: float
    """Just before the database was asked."""


class NamedModels:
    def __init__(self, context: Context, models: Models) -> None:
        self._context, self._models = context, models
        self._cache: LRUCache[tuple[str, int | None], Served] = LRUCache(
            context.settings.cache_bytes, lambda served: served.model.nbytes + _ENTRY_BYTES
        )
        self._lock = threading.Lock()
        self._changed_at = -NAME_SECONDS

    def get(self, name: str, version: int | None = None) -> Served:
        if served := self.at_hand(name, version):
            return served
        with self._lock:
            known = self._cache.get((name, version))
        served = self._look_up(name, version, known)
        if self._cache.getsizeof(served) <= self._cache.maxsize:
            with self._lock:
                rival = self._cache.get((name, version))
                # A slow look-up must not bring back the version before.
                if rival is None or rival.version <= served.version:
                    self._cache[name, version] = served
        return served

    def at_hand(self, name: str, version: int | None = None) -> Served | None:
        """Give the version only if that needs no database."""
        with self._lock:
            known = self._cache.get((name, version))
        oldest = max(self._changed_at, monotonic() - NAME_SECONDS)
        return known if known and known.asked_at > oldest else None

    def note_change(self) -> None:
        """Have this process show at once what it has just committed."""
        with self._lock:
            self._changed_at = monotonic()

    def _look_up(self, name: str, version: int | None, known: Served | None) -> Served:
        while True:
            asked_at = monotonic()
            found = naming.get_version(self._context, name, version)
            naming.check_available(found)
            run_id = found["run_id"]
            try:
                model = (
                    known.model if known and known.run_id == run_id else self._models.get(run_id)
                )
            except NotFoundError:
                continue  # The name has moved on since it was read, and that run was deleted.
            return Served(found["version"], run_id, model, asked_at)

"""Keep the models in use, since asking the database costs more than predicting a row."""

import contextlib
import threading
from dataclasses import dataclass, replace
from operator import attrgetter
from time import monotonic

from cachetools import LRUCache, TTLCache, cachedmethod

from novikoff.context import Context
from novikoff.db.workspaces import current_workspace, qualified
from novikoff.errors import NotFoundError
from novikoff.predicting.model import Model
from novikoff.serving import naming
from novikoff.serving.loading import check_again, load_model

# How long another process may go on predicting with a run that has been deleted.
CACHE_SECONDS = 1
# How long another process may go on answering with the version before a switch.
NAME_SECONDS = 0.5
# What an entry costs beyond its weights, so that many small models cannot fill the memory.
_ENTRY_BYTES = 4096
_Key = tuple[str, str]


def _key(text: str) -> _Key:
    return current_workspace(), text


class Models:
    """Models by their runs."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cache: TTLCache[_Key, Model] = TTLCache(
            context.settings.cache_bytes, CACHE_SECONDS, getsizeof=lambda model: model.nbytes
        )
        self._lock = threading.Condition()
        self._loaded: LRUCache[_Key, Model] = LRUCache(
            context.settings.cache_bytes, lambda model: model.nbytes + _ENTRY_BYTES
        )
        """A model never changes. Once its time is up, only its run is looked for again."""

    # With a condition, one request loads a model while the others for it wait.
    @cachedmethod(
        attrgetter("_cache"), lambda self, run_id: _key(run_id), condition=attrgetter("_lock")
    )
    def get(self, run_id: str) -> Model:
        with self._lock:
            model = self._loaded.pop(_key(run_id), None)
        if model is None:
            model = load_model(self._context, run_id)
        else:
            model = check_again(self._context, model)
        with self._lock, contextlib.suppress(ValueError):  # It may be too large to keep.
            self._loaded[_key(run_id)] = model
        return model

    def forget(self, run_id: str) -> None:
        with self._lock:
            self._cache.pop(_key(run_id), None)
            self._loaded.pop(_key(run_id), None)


@dataclass(frozen=True)
class Served:
    """A version with its model. A request takes both from one of these, so they cannot differ."""

    key: tuple[str, int]
    """That of its row in `model_versions`."""
    version: int
    model: Model
    counter_labels: tuple[str, str]
    asked_at: float
    """Just before the database was asked."""


class NamedModels:
    """Models by their names and versions."""

    def __init__(self, context: Context) -> None:
        self._context, self._models = context, context.instance(Models)
        self._cache: LRUCache[tuple[_Key, int | None], Served] = LRUCache(
            context.settings.cache_bytes, lambda served: served.model.nbytes + _ENTRY_BYTES
        )
        self._lock = threading.Lock()
        self._changed_at = -NAME_SECONDS

    def get(self, name: str, version: int | None = None) -> Served:
        key = _key(name), version
        with self._lock:
            known = self._cache.get(key)
        if known and known.asked_at > max(self._changed_at, monotonic() - NAME_SECONDS):
            return known
        served = self._look_up(name, version, known)
        if self._cache.getsizeof(served) <= self._cache.maxsize:
            with self._lock:
                rival = self._cache.get(key)
                # A slow look-up must not bring back the version before.
                if rival is None or rival.version <= served.version:
                    self._cache[key] = served
        return served

    def note_change(self) -> None:
        """Have this process show at once what it has just committed."""
        with self._lock:
            self._changed_at = monotonic()

    def _look_up(self, name: str, version: int | None, known: Served | None) -> Served:
        while True:
            asked_at = monotonic()
            found = naming.get_version(self._context, name, version)
            naming.check_available(found)
            if known and known.version == found["version"] and known.model.has_whole_summary:
                return replace(known, asked_at=asked_at)
            try:
                model = self._models.get(found["run_id"])
            except NotFoundError:
                continue  # The name has moved on since it was read, and that run was deleted.
            labels = naming.counter_labels(self._context, name)
            key = qualified(name), found["version"]
            return Served(key, found["version"], model, labels, asked_at)


def forget_run(context: Context, run_id: str) -> None:
    """Have this process stop at once predicting with a run that it has deleted."""
    context.instance(Models).forget(run_id)
    context.instance(NamedModels).note_change()

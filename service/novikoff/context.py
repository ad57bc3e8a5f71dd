"""What every use case works with. Each process builds one."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from novikoff.db.counters import Tally
from novikoff.db.database import Database
from novikoff.db.listening import Listener
from novikoff.settings import Settings

T = TypeVar("T")


class Context:
    def __init__(self, settings: Settings, user: str = "api") -> None:
        self.settings = settings
        self.limits = settings.limits
        self.database = Database(settings.database_url, user, is_migrated=True)
        self.tally = Tally(self.database)
        self.stopping = threading.Event()
        """Set when the process is asked to end. Jobs then give way."""
        self.compiling: Callable[[], list[str]] = list
        """Names what the server is still compiling."""
        self.listener = Listener(self.database, self.stopping)
        self._instances: dict[object, Any] = {}
        self._making = threading.RLock()

    def instance(self, kind: Callable[["Context"], T]) -> T:
        """Give this process's one object of a class, such as a cache. The first call makes it."""
        if kind not in self._instances:
            with self._making:
                if kind not in self._instances:
                    self._instances[kind] = kind(self)
        instance: T = self._instances[kind]
        return instance

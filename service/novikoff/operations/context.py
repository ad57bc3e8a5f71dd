"""What every operation works with. Each process builds one."""

import threading

from novikoff.jobs.queue import Queue
from novikoff.settings import Settings
from novikoff.storage.blocks import Blocks
from novikoff.storage.counters import Tally
from novikoff.storage.database import Database


class Context:
    def __init__(self, settings: Settings, user: str = "api") -> None:
        self.settings = settings
        self.limits = settings.limits
        self.database = Database(settings.database_url, user)
        self.queue = Queue(self.database)
        self.blocks = Blocks(self.database, settings.cache_bytes)
        self.tally = Tally(self.database)
        self.stopping = threading.Event()
        """Set when the process is asked to end; training then checkpoints and steps aside."""

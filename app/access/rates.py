"""How often a caller may ask. No address is counted, as a whole class may share one."""

import threading
import time

from cachetools import TTLCache

from app.access.callers import OWNER, STRANGER
from app.settings import Settings

BURST_SECONDS = 10
_REDRAWS = 15  # a second, of live pages, for all visitors together
_SLOWEST_SECONDS = 25


class Bucket:
    """Allows `rate` a second on average, and the share of `seconds` at once."""

    def __init__(self, rate: float, seconds: float = BURST_SECONDS) -> None:
        self._rate = rate
        self._level = self._size = max(1.0, rate * seconds)
        self._filled = time.monotonic()

    def wait(self) -> float:
        """Seconds until one more is allowed."""
        now = time.monotonic()
        self._level, self._filled = min(self._size, self._level + (now - self._filled) * self._rate), now
        return max(0.0, (1 - self._level) / self._rate)

    def take(self) -> None:
        self._level -= 1


class Rates:
    def __init__(self, settings: Settings) -> None:
        self._visitor_rate = settings.visitor_rate
        self._server = Bucket(settings.server_rate)
        # Newcomers and scripts cannot be told apart, and must leave room for those who are here.
        self._strangers = Bucket(settings.server_rate / 4)
        self._visitors: TTLCache[str, Bucket] = TTLCache(100_000, ttl=BURST_SECONDS)  # by then a bucket is full again

    def count(self, caller: str) -> float:
        """Counts a request and gives 0, or else gives the seconds until it would be allowed."""
        if caller == OWNER:
            return 0
        own = self._strangers
        if caller != STRANGER:
            own = self._visitors[caller] = self._visitors.get(caller) or Bucket(self._visitor_rate)
        if wait := max(own.wait(), self._server.wait()):
            return wait
        own.take()
        self._server.take()
        return 0


class Audience:
    """The visitors who are watching something change. The more they are, the less often each page looks."""

    def __init__(self) -> None:
        self._watching: TTLCache[str, None] = TTLCache(100_000, ttl=_SLOWEST_SECONDS + 5)
        self._lock = threading.Lock()

    def pace(self, visitor: str) -> float:
        """Counts the visitor in, and gives the least seconds between two looks."""
        with self._lock:
            self._watching[visitor] = None
            return min(_SLOWEST_SECONDS, len(self._watching) / _REDRAWS)

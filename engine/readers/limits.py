"""How large a user's file or network may be."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from threading import Lock


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    @property
    def allowed(self) -> int:
        return min(self.most, _narrowed.get({}).get(self, self.most))

    def check(self, amount: int) -> None:
        if amount > self.allowed:
            raise ValueError(f"too large: {amount:,} {self.unit}, and the limit is {self.allowed:,}")


class Tally:
    """A sum that several threads add to, and that is refused as soon as it passes its limit."""

    def __init__(self, limit: Limit) -> None:
        self._limit, self._sum, self._lock = limit, 0, Lock()

    def add(self, amount: int) -> None:
        with self._lock:
            self._sum += amount
            self._limit.check(self._sum)


_narrowed: ContextVar[Mapping[Limit, int]] = ContextVar("narrowed")


@contextmanager
def narrowed(lower: Mapping[Limit, int]) -> Iterator[None]:
    """Lowers some limits, for this thread alone."""
    before = _narrowed.set(lower)
    try:
        yield
    finally:
        _narrowed.reset(before)


def handed_on() -> Callable[[], object]:
    """Gives the thread that calls it the limits that hold here."""
    return partial(_narrowed.set, _narrowed.get({}))


GB = 10**9

UPLOAD_BYTES = Limit(2 * GB, "bytes in one upload")
TABLE_BYTES = Limit(GB, "bytes")
LINE_LENGTH = Limit(2_000_000, "characters or more in one line")
ROWS = Limit(5_000_000, "rows")
COLUMNS = Limit(20_000, "columns")
CELLS = Limit(100_000_000, "cells")
WORKBOOK_BYTES = Limit(GB // 4, "bytes when unpacked")
ARRAY_BYTES = Limit(4 * GB, "bytes when unpacked")

ZIP_BYTES = Limit(8 * GB, "bytes when unpacked")
FILES = Limit(1_000_000, "files")
IMAGE_BYTES = Limit(GB // 10, "bytes in one image")
IMAGE_PIXELS = Limit(64_000_000, "pixels in one image")
ALL_PIXELS = Limit(200 * GB, "pixels or more in all the images")
HELD_BYTES = Limit(4 * GB, "bytes of pixels after resizing")

WEIGHTS = Limit(200_000_000, "weights")


def check_table(rows: int, columns: int) -> None:
    ROWS.check(rows)
    COLUMNS.check(columns)
    CELLS.check(rows * columns)

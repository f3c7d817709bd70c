"""Means over seeds, and how sure they are."""

import math
import statistics
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from scipy.special import stdtrit

LEVEL = 0.95


@dataclass(frozen=True)
class Interval:
    """A mean, give or take `margin`. One value has no spread to judge by, and so no margin."""

    mean: float
    margin: float | None
    n: int

    @property
    def excludes_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

    @property
    def decimals(self) -> int:
        """Enough for two digits of the margin, but for no more than four of the mean."""
        size = max(self.margin or 0, abs(self.mean) / (100 if self.margin else 10)) or 1
        return max(0, 1 - math.floor(math.log10(size)))

    def text(self, decimals: int) -> str:
        mean = f"{self.mean:z.{decimals}f}".replace("-", "−")
        return mean if self.margin is None else f"{mean} ± {self.margin:.{decimals}f}"

    def __str__(self) -> str:
        return self.text(self.decimals)


def as_column(intervals: Mapping[str, Interval]) -> dict[str, str]:
    """In words, all with the same decimals."""
    decimals = statistics.median_low([interval.decimals for interval in intervals.values()] or [0])
    return {label: interval.text(decimals) for label, interval in intervals.items()}


def mean_interval(values: Collection[float], level: float = LEVEL) -> Interval | None:
    """Student's interval for the mean.

    >>> print(mean_interval([1.0, 2.0, 3.0]))
    2.0 ± 2.5
    """
    if not (n := len(values)):
        return None
    margin = float(stdtrit(n - 1, (1 + level) / 2)) * statistics.stdev(values) / math.sqrt(n) if n > 1 else None
    return Interval(statistics.fmean(values), margin, n)


def paired_interval(a: Mapping[int, float], b: Mapping[int, float], comparisons: int = 1) -> Interval | None:
    """For a − b, seed by seed: runs of one seed share their batches. It holds for all `comparisons` at once."""
    return mean_interval([a[seed] - b[seed] for seed in a.keys() & b.keys()], 1 - (1 - LEVEL) / comparisons)

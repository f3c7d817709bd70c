"""How fast a discrepancy between two samples of one distribution falls with their size, in several dimensions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from cachetools.func import lru_cache

from engine.discrepancy import Search, max_sfg, sfg, ssfg
from engine.explore.curves import Curve
from engine.explore.full import squared_wasserstein
from engine.explore.landscape import QUICK_SEARCH, Reading
from engine.randomness import stream

SIZES = (16, 48, 128, 384)
DIMENSIONS = (2, 8, 32, 128)
REPEATS = 4
SOURCES = {"gaussian": torch.randn, "cube": torch.rand}
_PEAK_SEARCH = Search(starts=4, tolerance=0.03)


@dataclass(frozen=True)
class Rate:
    curve: Curve
    """The mean over the repeats, with its standard error."""
    exponent: float
    """Of the power of n that fits best."""

    @property
    def relative(self) -> Curve:
        first = self.curve.values[0]
        return Curve(self.curve.at, self.curve.values / first, self.curve.errors / first)


@lru_cache(maxsize=32)
def sliced_rates(
    name: str = "ssfg", source: str = "gaussian", beta: float = 0.1, kappa: float = 10.0, seed: int = 0
) -> dict[int, Rate]:
    """For "sfg", "ssfg" or "max_sfg", by dimension."""
    generator = stream(seed, "slices")
    discrepancy = {
        "sfg": lambda x, y: sfg(x, y, beta=beta, generator=generator),
        "ssfg": lambda x, y: ssfg(x, y, beta=beta, kappa=kappa, search=QUICK_SEARCH, generator=generator),
        "max_sfg": lambda x, y: max_sfg(x, y, beta=beta, search=_PEAK_SEARCH, generator=generator),
    }[name]
    return _rates(lambda x, y: discrepancy(x, y).value.item(), source, seed)


@lru_cache(maxsize=32)
def full_rates(source: str = "gaussian", seed: int = 0) -> dict[int, Rate]:
    """For the squared 2-Wasserstein distance, on the same samples."""
    return _rates(squared_wasserstein, source, seed)


def _rates(measure: Callable[[np.ndarray, np.ndarray], float], source: str, seed: int) -> dict[int, Rate]:
    generator, rates = stream(seed, "samples"), {}
    for dimension in DIMENSIONS:
        pairs = (SOURCES[source](REPEATS, 2, n, dimension, generator=generator).numpy() for n in SIZES)
        values = np.array([[measure(x, y) for x, y in repeats] for repeats in pairs])
        curve = Curve.of(SIZES, map(Reading, values.mean(1), values.std(1, ddof=1) / REPEATS**0.5))
        rates[dimension] = Rate(curve, float(np.polyfit(np.log(SIZES), np.log(curve.values), 1)[0]))
    return rates

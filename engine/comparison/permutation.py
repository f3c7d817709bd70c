"""A permutation test of "both clouds come from one distribution".

The p-value is exact for any statistic that treats the real split of the rows and the shuffled ones alike. So the
search for the best direction is part of the statistic, or else it sees other rows than the test does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from engine.comparison.settings import Settings
from engine.discrepancy import Ascent, Estimate, Search, max_sfg, sfg, slice_terms, ssfg
from engine.readers.pairs import Pair

# Every shuffle pays for a search, so it is a rough one.
QUICK_SEARCH = Search(starts=2, tolerance=0.05, max_steps=6)
PROJECTIONS = 100
# Past either size, half of the rows choose the directions once, and only the other half is shuffled.
SEARCHED_ROWS, SEARCHED_CELLS = 4_000, 200_000
SMALLEST_TO_HALVE = 20
KEPT_DIRECTIONS, SHUFFLED_PROJECTIONS = 4, 500_000

Measure = Callable[[np.ndarray, np.ndarray], list[float]]


@dataclass(frozen=True)
class PermutationTest:
    scores: np.ndarray  # the real split's, then each shuffle's
    rows: tuple[int, int]  # how many of each cloud were shuffled
    halved: bool

    @property
    def p_value(self) -> float:
        return p_value(self.scores)


def permutation_test(pair: Pair, settings: Settings) -> PermutationTest:
    rng = np.random.default_rng(settings.seed)
    x, y = _unweighted(pair.x, pair.x_weights, rng), _unweighted(pair.y, pair.y_weights, rng)
    # Rows far beyond the smaller cloud's number add time, and next to no power.
    most = max(SEARCHED_ROWS // 2, 10 * min(len(x), len(y)))
    x, y = (cloud[rng.permutation(len(cloud))[:most]] for cloud in (x, y))

    large = len(x) + len(y) > SEARCHED_ROWS or x.size + y.size > SEARCHED_CELLS
    halved = large and min(len(x), len(y)) >= SMALLEST_TO_HALVE
    measure = searching(parts(settings))
    if halved:
        x, y, measure = _on_other_half(x, y, parts(settings))
    return PermutationTest(scores(shuffle(x, y, measure, settings.permutations, rng)), (len(x), len(y)), halved)


def parts(settings: Settings) -> list[Settings]:
    """The statistics that the test looks at.

    GW is blind to a shift, and in large units its noise drowns W, which sees it. So β = 0 is looked at too.
    """
    if settings.statistic != "combined":
        return [settings]
    betas = dict.fromkeys([settings.beta, 0.0])
    return [settings.model_copy(update={"statistic": name, "beta": b}) for name in ("sfg", "max_sfg") for b in betas]


def searching(statistics: Sequence[Settings]) -> Measure:
    return lambda x, y: [_estimate(x, y, settings, QUICK_SEARCH).value.item() for settings in statistics]


def shuffle(x: np.ndarray, y: np.ndarray, measure: Measure, count: int, rng: Generator) -> np.ndarray:
    """(1 + count, statistics): the measure between x and y, and then between their rows dealt anew."""
    pooled, table = np.concatenate([x, y]), [measure(x, y)]
    for _ in range(count):
        dealt = pooled.take(rng.permutation(len(pooled)), axis=0)
        table.append(measure(dealt[: len(x)], dealt[len(x) :]))
    return np.array(table)


def scores(table: np.ndarray) -> np.ndarray:
    """For each split, the most standard deviations by which one of its statistics lies above that of the others."""
    roots = table**0.25  # nearly symmetric, so that no statistic's long tail hides the rest
    spreads = roots.std(0)
    return ((roots - roots.mean(0)) / np.where(spreads > 1e-9 * roots.max(0), spreads, np.inf)).max(1)


def p_value(scores: np.ndarray) -> float:
    """The share of all splits that score as high as the real one. A tie counts, also one that rounding has broken."""
    return float(np.mean(scores >= scores[0] - 1e-6))


def _estimate(x: np.ndarray, y: np.ndarray, settings: Settings, search: Search) -> Estimate:
    """The same random directions serve every split, so that they add no noise to the ranking."""
    generator = torch.Generator().manual_seed(settings.seed)
    if settings.statistic == "sfg":
        return sfg(x, y, beta=settings.beta, n_projections=PROJECTIONS, generator=generator)
    peak = max_sfg(x, y, beta=settings.beta, search=search, generator=generator)
    if settings.statistic == "max_sfg":
        return peak
    ascent = Ascent(steps=2, start=peak.locations, stride=0.1)
    return ssfg(
        x, y, beta=settings.beta, kappa=settings.kappa, n_projections=PROJECTIONS, search=ascent, generator=generator
    )


def _unweighted(points: np.ndarray, weights: np.ndarray | None, rng: Generator) -> np.ndarray:
    """Rejection sampling gives plain draws from the weighted distribution. Weighted rows are not exchangeable."""
    return points if weights is None else points[rng.random(len(points)) < weights / weights.max()]


def _on_other_half(
    x: np.ndarray, y: np.ndarray, statistics: Sequence[Settings]
) -> tuple[np.ndarray, np.ndarray, Measure]:
    """The second half of the rows, projected on the directions that the first half finds, and their measure."""
    (x_first, x_other), (y_first, y_other) = np.array_split(x, 2), np.array_split(y, 2)
    kept = KEPT_DIRECTIONS if len(statistics) > 1 else PROJECTIONS
    found = [_estimate(x_first, y_first, each, Search(starts=4)).directions[:kept].numpy() for each in statistics]
    most = SHUFFLED_PROJECTIONS // (2 * sum(map(len, found)))
    # SFG has the same directions at each β, and one sort serves them all.
    directions, places = np.unique(np.concatenate(found), axis=0, return_inverse=True)
    owned = np.split(places, np.cumsum([len(own) for own in found[:-1]], dtype=int))

    def measure(a: np.ndarray, b: np.ndarray) -> list[float]:
        terms = slice_terms(a, b, np.eye(len(directions)))
        return [terms.costs(each.beta)[own].mean().item() for own, each in zip(owned, statistics, strict=True)]

    return x_other[:most] @ directions.T, y_other[:most] @ directions.T, measure

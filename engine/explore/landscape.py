"""The cost over all directions, and the discrepancies that are read off it.

In 2 and 3 dimensions they come from quadrature and have no error. Beyond, they are searched for and sampled.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from cachetools.func import lru_cache

from engine.directions.families import FAMILIES
from engine.discrepancy import Ascent, Estimate, Search, max_sfg, mpssfg, mssfg, sfg, slice_terms
from engine.discrepancy.slices import SliceTerms
from engine.explore.quadrature import grid, smoothed
from engine.explore.scene import Scene
from engine.randomness import stream

MIXTURES = {"vmf": mssfg, "ps": mpssfg}
SINGLE_NAMES = {"vmf": "ssfg", "ps": "pssfg"}
MIXTURE_NAMES = {"vmf": "mssfg", "ps": "mpssfg"}

# A figure needs dozens of maxima. A smoothed peak is so flat that a longer search gains less than their error bars.
QUICK_SEARCH = Search(starts=4, tolerance=0.1, max_steps=7)
MANY_DIRECTIONS = 1000


class Reading(NamedTuple):
    value: float
    stderr: float = 0.0
    location: np.ndarray | None = None

    @classmethod
    def of(cls, estimate: Estimate) -> "Reading":
        location = None if estimate.locations is None else estimate.locations[0].numpy()
        return cls(estimate.value.item(), estimate.stderr.item(), location)


@lru_cache(maxsize=32)
def _grid_terms(scene: Scene) -> SliceTerms:
    return slice_terms(*scene.clouds(), grid(scene.dimension).directions)


def grid_costs(scene: Scene, beta: float) -> np.ndarray:
    return _grid_terms(scene).costs(beta).numpy()


def has_grid(scene: Scene) -> bool:
    return scene.dimension <= 3


@lru_cache(maxsize=1024)
def limits(scene: Scene, beta: float) -> tuple[Reading, Reading]:
    """SFG and max-SFG."""
    if has_grid(scene):
        costs = grid_costs(scene, beta)
        return Reading(float(costs.mean())), _highest(scene, costs)
    generator = stream(scene.seed, "limits")
    mean = sfg(*scene.clouds(), beta=beta, n_projections=MANY_DIRECTIONS, generator=generator)
    return Reading.of(mean), Reading.of(max_sfg(*scene.clouds(), beta=beta, generator=generator))


@lru_cache(maxsize=4096)
def spherical(scene: Scene, beta: float, family: str, kappa: float) -> Reading:
    """SSFG for the family "vmf", and PSSFG for "ps"."""
    if has_grid(scene):
        return _highest(scene, smoothed(grid_costs(scene, beta), scene.dimension, family, kappa))
    return Reading.of(estimate(scene, beta, family, kappa, 1, MANY_DIRECTIONS // 2, QUICK_SEARCH))


def estimate(
    scene: Scene, beta: float, family: str, kappa: float, n_components: int, n_projections: int, search: Search | Ascent
) -> Estimate:
    """On the same random numbers whatever the settings, so that it glides as they move."""
    return MIXTURES[family](
        *scene.clouds(),
        beta=beta,
        kappa=kappa,
        n_components=n_components,
        n_projections=n_projections,
        search=search,
        generator=stream(scene.seed, "estimate"),
    )


def sampled(scene: Scene, beta: float, family: str, kappa: float, n_projections: int) -> Estimate:
    """The Monte Carlo estimate that a user would get at the best location."""
    best = Ascent(steps=0, start=spherical(scene, beta, family, kappa).location)
    return estimate(scene, beta, family, kappa, 1, n_projections, best)


def _highest(scene: Scene, values: np.ndarray) -> Reading:
    # Of two opposite peaks always the same one, or the picture would flip with the rounding.
    peak = grid(scene.dimension).directions[values.argmax()]
    return Reading(float(values.max()), 0.0, peak if peak.sum() >= 0 else -peak)


@dataclass(frozen=True)
class Landscape:
    family: str
    sfg: Reading
    spherical: Reading
    max_sfg: Reading
    directions: np.ndarray
    """The grid or, beyond three dimensions, uniform directions."""
    costs: np.ndarray
    density: np.ndarray
    """Of the slicing directions, at `directions`, as a share of that at the location."""
    slices: np.ndarray
    """Directions drawn about the best location."""
    slice_costs: np.ndarray
    slice_cosines: np.ndarray
    cosines: np.ndarray
    """|θ·θ*| with max-SFG's direction θ*, for `directions`; `slice_cosines` is the same for `slices`."""


@lru_cache(maxsize=64)
def landscape(
    scene: Scene, beta: float = 0.1, kappa: float = 10.0, family: str = "vmf", n_projections: int = 50
) -> Landscape:
    (low, high), best = limits(scene, beta), spherical(scene, beta, family, kappa)
    if has_grid(scene):
        directions, costs = grid(scene.dimension).directions, grid_costs(scene, beta)
    else:
        uniform = sfg(*scene.clouds(), beta=beta, n_projections=300, generator=stream(scene.seed, "uniform"))
        directions, costs = uniform.directions.numpy(), uniform.costs.numpy()
    drawn = sampled(scene, beta, family, kappa, n_projections)
    assert best.location is not None and high.location is not None
    distribution = FAMILIES[family](best.location, kappa)
    density = (distribution.log_prob(directions) - distribution.log_prob(best.location)).exp().numpy()
    slices = drawn.directions.numpy()
    cosines = np.abs(slices @ high.location), np.abs(directions @ high.location)
    return Landscape(family, low, best, high, directions, costs, density, slices, drawn.costs.numpy(), *cosines)

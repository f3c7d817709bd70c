"""A mixture's ascent, step by step."""

from dataclasses import dataclass

import numpy as np
import torch
from cachetools.func import lru_cache

from engine.directions.families import FAMILIES
from engine.discrepancy import Ascent, slice_costs
from engine.explore.landscape import Reading, estimate, grid_costs, has_grid, limits, spherical
from engine.explore.quadrature import grid, smoothed
from engine.explore.scene import Scene
from engine.randomness import stream

STEPS = 30
DIRECTIONS_A_COMPONENT = 16
LEAST_ON_HILLS = 800
"""Directions a step where the hills are drawn. With fewer, noise stalls a component on a slope for all to see."""
HEIGHT_DIRECTIONS = 1000
"""For all components together, where heights must be sampled."""


@dataclass(frozen=True)
class Climb:
    family: str
    path: np.ndarray
    """(steps + 1, k, d)."""
    heights: np.ndarray
    """(steps + 1, k): the mean cost about each location."""
    best: Reading
    """The true maximum, which one component reaches as well as k do."""
    terrain: np.ndarray | None
    """The mean cost about each point of the grid, in 2 and 3 dimensions."""
    across: np.ndarray
    """(steps + 1, k): in 2-D the location's angle from 0° to 180°; beyond, its angle from max-SFG's direction."""

    @property
    def mixture(self) -> np.ndarray:
        """(steps + 1,): the mixture's value."""
        return self.heights.mean(1)


@lru_cache(maxsize=64)
def climb(scene: Scene, beta: float = 0.1, kappa: float = 10.0, family: str = "vmf", n_components: int = 5) -> Climb:
    # Short first steps keep a component on the peak where it starts, which is what there is to see.
    ascent = Ascent(STEPS, stride={2: 0.012, 3: 0.04}.get(scene.dimension, 0.2))
    count = max(DIRECTIONS_A_COMPONENT * n_components, LEAST_ON_HILLS if has_grid(scene) else 0)
    climbed = estimate(scene, beta, family, kappa, n_components, count, ascent)
    assert climbed.path is not None
    path, terrain = climbed.path.numpy(), None
    if has_grid(scene):
        terrain = smoothed(grid_costs(scene, beta), scene.dimension, family, kappa)
        heights = terrain[grid(scene.dimension).nearest(path)]
    else:
        heights = np.array([_sampled_heights(scene, beta, kappa, family, step) for step in climbed.path])
    if scene.dimension == 2:
        across = np.degrees(np.arctan2(path[..., 1], path[..., 0])) % 180
    else:
        across = np.degrees(np.arccos(np.abs(path @ limits(scene, beta)[1].location).clip(max=1)))
    return Climb(family, path, heights, spherical(scene, beta, family, kappa), terrain, across)


def _sampled_heights(scene: Scene, beta: float, kappa: float, family: str, locations: torch.Tensor) -> np.ndarray:
    count = min(200, HEIGHT_DIRECTIONS // len(locations))
    directions = FAMILIES[family](locations, kappa).sample((count,), stream(scene.seed, "heights"))
    return slice_costs(*scene.clouds(), directions.flatten(0, 1), beta).view(count, -1).mean(0).numpy()

"""One slice opened up."""

from dataclasses import dataclass

import numpy as np

from engine.discrepancy import slice_pairs, slice_terms
from engine.explore.scene import Scene


@dataclass(frozen=True)
class OpenedSlice:
    heading: np.ndarray
    """The direction, in the scene's plane."""
    a: np.ndarray
    b: np.ndarray
    """The projections of x and of y, listed pair by pair."""
    reversed: bool
    beta: float
    w: np.ndarray
    gw: np.ndarray
    """Both for the same order and for the reversed one."""

    @property
    def w_parts(self) -> np.ndarray:
        return (1 - self.beta) * self.w

    @property
    def gw_parts(self) -> np.ndarray:
        return self.beta * self.gw

    @property
    def totals(self) -> np.ndarray:
        return self.w_parts + self.gw_parts

    @property
    def cost(self) -> float:
        return float(self.totals[int(self.reversed)])


def open_slice(scene: Scene, degrees: float, beta: float = 0.1) -> OpenedSlice:
    """Along the direction at that angle in the scene's plane."""
    (x, y), heading = scene.clouds(), np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    direction = heading @ scene.plane().basis
    pairs, terms = slice_pairs(x, y, direction, beta), slice_terms(x, y, direction[None])
    a, b = x[pairs.x_rows.numpy()] @ direction, y[pairs.y_rows.numpy()] @ direction
    return OpenedSlice(heading, a, b, pairs.reversed, beta, terms.w[:, 0].numpy(), terms.gw[:, 0].numpy())

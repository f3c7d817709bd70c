"""Means of f about every location at once, on the circle and the sphere, with no random numbers.

Averaging over vMF or power spherical scales each harmonic of f by a factor that depends on its degree alone
(the Funk-Hecke theorem). So f is split into harmonics once, and each κ then costs one product.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.special import eval_legendre, sph_harm_y_all

from engine.directions.families import FAMILIES
from engine.directions.places import sphere_mesh
from engine.discrepancy.angles import angle_table

GRID_POINTS = {2: 720, 3: 2000}
# f(θ) = f(−θ), so only even degrees occur.
DEGREES = {2: np.arange(0, 122, 2), 3: np.arange(0, 30, 2)}


@dataclass(frozen=True)
class Grid:
    directions: np.ndarray
    """In order around the circle, or the vertices of `sphere_mesh`."""
    harmonics: np.ndarray
    """(directions, harmonics): orthonormal columns, by rising degree."""
    levels: np.ndarray
    """Each column's index into DEGREES."""

    def nearest(self, directions: np.ndarray) -> np.ndarray:
        """The index of the grid point that is nearest to each direction or to its opposite."""
        return np.abs(directions @ self.directions.T).argmax(-1)


@cache
def grid(dimension: int) -> Grid:
    degrees, count = DEGREES[dimension][:-1], GRID_POINTS[dimension]
    if dimension == 2:
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        waves = [np.exp(1j * degree * angles)[None] for degree in degrees]
        blocks = [np.ones((1, count)), *(np.concatenate([wave.real, wave.imag]) for wave in waves[1:])]
    else:
        directions = sphere_mesh(count)[0]
        x, y, z = directions.T
        every = sph_harm_y_all(degrees[-1], degrees[-1], np.arccos(z), np.arctan2(y, x))
        blocks = [np.concatenate([every[d, : d + 1].real, every[d, 1 : d + 1].imag]) for d in degrees]
    levels = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    return Grid(directions.astype(np.float32), np.linalg.qr(np.concatenate(blocks).T).Q.astype(np.float32), levels)


@lru_cache(maxsize=1024)
def damping(family: str, dimension: int, kappa: float) -> np.ndarray:
    """The factor for each of DEGREES: the mean of cos(degree·angle) on the circle, of P_degree(ε·θ) on the sphere."""
    table = angle_table(FAMILIES[family].log_kernel, dimension, kappa)
    # Eight cells as one, at their centre of mass.
    cells, edges = table.mass.numpy().reshape(-1, 8), table.edges.numpy()
    mass = cells.sum(1)
    angles = (cells * (edges[1:] + edges[:-1]).reshape(-1, 8) / 2).sum(1) / np.maximum(mass, 1e-300)
    degrees = DEGREES[dimension][:, None]
    return (np.cos(degrees * angles) if dimension == 2 else eval_legendre(degrees, np.cos(angles))) @ mass


def smoothed(costs: np.ndarray, dimension: int, family: str, kappa: float) -> np.ndarray:
    """The mean of f about each grid point, from f on the grid."""
    basis, factors = grid(dimension), damping(family, dimension, kappa).astype(np.float32)
    # The little that lies beyond the last harmonic is damped as the next degree would be.
    beyond = factors[-1]
    means = beyond * costs + basis.harmonics @ ((factors[basis.levels] - beyond) * (costs @ basis.harmonics))
    return means.clip(costs.min(), costs.max())

"""Samples of a mixture over its density, on the circle or the sphere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from engine.directions.families import FAMILIES, concentrations, mean_cosine
from engine.directions.places import Place, locations, sphere_mesh, unit_vectors
from engine.discrepancy import SphericalMixture

MESH_POINTS = 1500
_CIRCLE_POINTS = 240


@dataclass(frozen=True)
class FamilyScatter:
    kappa: float
    mean_cosine: float
    """Of one component."""
    samples: np.ndarray
    density: np.ndarray
    """At the points of the grid."""


@dataclass(frozen=True)
class Scatter:
    locations: np.ndarray
    weights: np.ndarray
    grid: np.ndarray
    """Unit vectors: in order around the circle, or the vertices of `sphere_mesh(MESH_POINTS)`."""
    families: dict[str, FamilyScatter]


def scatter_directions(
    dimension: int,
    kappa: float,
    n_components: int = 1,
    places: Sequence[Place] = (),
    weights: Sequence[float] = (),
    n_samples: int = 300,
    same_spread: bool = False,
    seed: int = 0,
) -> Scatter:
    """Both families from the same random numbers, so that a sample glides as κ moves and has a twin in the other.

    Components beyond the given `places` are spread evenly, and those beyond the given `weights` weigh 1.
    """
    if dimension not in (2, 3):
        raise ValueError(f"dimension must be 2 or 3, got {dimension}")
    centres = unit_vectors(locations(n_components, dimension, places), dimension)
    shares = [*weights[:n_components], *[1.0] * (n_components - len(weights))]
    grid = _circle_grid(centres, kappa) if dimension == 2 else sphere_mesh(MESH_POINTS)[0]
    families = {}
    for name, concentration in concentrations(kappa, dimension, same_spread).items():
        mixture = SphericalMixture(FAMILIES[name](centres, concentration), shares)
        samples = mixture.sample((n_samples,), torch.Generator().manual_seed(seed))
        density = mixture.log_prob(grid).exp()
        cosine = mean_cosine(name, concentration, dimension)
        families[name] = FamilyScatter(concentration, cosine, samples.numpy(), density.numpy())
    return Scatter(centres, mixture.weights.numpy(), grid, families)


def _circle_grid(centres: np.ndarray, kappa: float) -> np.ndarray:
    """Even angles, and more across each peak when it is too narrow for those."""
    angles = np.linspace(0, 2 * math.pi, _CIRCLE_POINTS, endpoint=False)
    if kappa > 100:
        peaks = np.arctan2(centres[:, 1], centres[:, 0])[:, None] + np.linspace(-6, 6, 37) / math.sqrt(kappa)
        angles = np.sort(np.concatenate([angles, peaks.ravel() % (2 * math.pi)]))
    return np.column_stack([np.cos(angles), np.sin(angles)])

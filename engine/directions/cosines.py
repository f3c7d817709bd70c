"""The cosine t = ε·θ between a direction and its location, in any dimension."""

from dataclasses import dataclass

import numpy as np
import torch

from engine.directions.families import FAMILIES, concentrations, mean_cosine
from engine.discrepancy.angles import angle_table, log_sphere_area

DIMENSIONS = tuple(2**power for power in range(1, 11))
_BINS = 24
_CURVE_POINTS = 160
_TAIL = 1e-4


@dataclass(frozen=True)
class CosineCurve:
    cosines: np.ndarray
    density: np.ndarray


@dataclass(frozen=True)
class FamilyCosines:
    kappa: float
    exact: CosineCurve
    bin_edges: np.ndarray
    histogram: np.ndarray
    """As a density, so that it lies under `exact`."""
    mean_by_dimension: dict[int, float]


@dataclass(frozen=True)
class Cosines:
    dimension: int
    uniform: CosineCurve
    families: dict[str, FamilyCosines]


def sample_cosines(
    dimension: int, kappa: float, n_samples: int = 300, same_spread: bool = False, seed: int = 0
) -> Cosines:
    """For each family, a histogram of t with its exact density, and E[t] over the dimensions for the same settings."""
    location = np.eye(1, dimension)[0]
    kappas = {other: concentrations(kappa, other, same_spread) for other in sorted({*DIMENSIONS, dimension})}
    families = {}
    for name, concentration in kappas[dimension].items():
        samples = FAMILIES[name](location, concentration).sample((n_samples,), torch.Generator().manual_seed(seed))
        exact = cosine_density(name, concentration, dimension)
        counts, edges = np.histogram(samples[:, 0].numpy(), _BINS, (exact.cosines[0], exact.cosines[-1]))
        means = {other: mean_cosine(name, each[name], other) for other, each in kappas.items()}
        families[name] = FamilyCosines(concentration, exact, edges, counts / (n_samples * np.diff(edges)), means)
    return Cosines(dimension, cosine_density("vmf", 0.0, dimension), families)


def cosine_density(family: str, kappa: float, dimension: int) -> CosineCurve:
    """The density on the sphere times the size of the ring ε·θ = t, over all but the farthest tails of t."""
    log_kernel = FAMILIES[family].log_kernel
    table = angle_table(log_kernel, dimension, kappa)
    nearest, farthest = np.interp([_TAIL, 1 - _TAIL], np.append(0, table.mass.cumsum(0)), table.edges.numpy())
    angles = torch.linspace(farthest, nearest, _CURVE_POINTS, dtype=torch.float64)
    log_ring = log_sphere_area(dimension - 1) + (dimension - 3) * angles.sin().log()
    log_density = log_kernel(2 * (angles / 2).sin().square(), kappa) - table.log_normaliser + log_ring
    return CosineCurve(angles.cos().numpy(), log_density.exp().numpy())

"""The law of the angle between a direction and its location, tabulated once and sampled by inversion.

Inversion has no loop, so it fits in a CUDA graph, and with fixed random numbers the samples glide as κ moves.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

CELLS = 4096
# The table covers the angles whose density is within this many nats of the peak.
COVERED_NATS = 32.0

LogKernel = Callable[[Tensor, Tensor | float], Tensor]
"""A family's log-density less its value at the mode, from 1 − ε·θ and κ."""


def log_sphere_area(dimension: int) -> float:
    """Of the unit vectors in that many dimensions."""
    return math.log(2) + dimension / 2 * math.log(math.pi) - math.lgamma(dimension / 2)


class AngleTable(NamedTuple):
    edges: Tensor
    """(CELLS + 1,) angles."""
    mass: Tensor
    """(CELLS,) probabilities."""
    log_normaliser: float
    """Of the kernel, over the whole sphere."""
    mean_cosine: float


@lru_cache(maxsize=128)
def angle_table(log_kernel: LogKernel, dimension: int, kappa: float) -> AngleTable:
    def log_density(angle: Tensor) -> Tensor:
        return log_kernel(2 * (angle / 2).sin().square(), kappa) + torch.xlogy(dimension - 2, angle.sin())

    probes = math.pi * torch.logspace(-9, 0, 2048, dtype=torch.float64, device="cpu")
    heights = log_density(probes)
    covered = (heights > heights.max() - COVERED_NATS).nonzero()
    first, last = int(covered[0]), int(covered[-1])
    low, high = probes[first - 1].item() if first else 0.0, probes[min(last + 1, len(probes) - 1)].item()

    edges = torch.linspace(low, high, CELLS + 1, dtype=torch.float64, device="cpu")
    width = (high - low) / CELLS
    # Two Gauss-Legendre nodes a cell.
    nodes = edges[:-1] + width * edges.new_tensor([[0.5 - 12**-0.5], [0.5 + 12**-0.5]])
    log_mass = log_density(nodes)
    log_total = log_mass.logsumexp((0, 1)).item()
    mass = (log_mass - log_total).exp()
    log_normaliser = log_total + math.log(width / 2) + log_sphere_area(dimension - 1)
    return AngleTable(edges, mass.sum(0), log_normaliser, (mass * nodes.cos()).sum().item())


class Spread:
    """The quantile function of the angle, for one family and dimension and for one or several values of κ."""

    def __init__(self, log_kernel: LogKernel, dimension: int, kappas: tuple[float, ...], device: torch.device) -> None:
        distinct = {kappa: row for row, kappa in enumerate(dict.fromkeys(kappas))}
        tables = [angle_table(log_kernel, dimension, kappa) for kappa in distinct]
        edges, mass = torch.stack([table.edges for table in tables]), torch.stack([table.mass for table in tables])
        above = mass.cumsum(1).clamp_(max=1)
        slopes = edges.diff() / mass.clamp(min=1e-300)
        self._slopes = slopes.flatten().to(device)
        self._intercepts = (edges[:, 1:] - slopes * above).flatten().to(device)
        # The tables stand end to end, row r on the levels from r to r + 1, so that one search serves them all.
        self._levels = (above + above.new_tensor(range(len(tables)))[:, None]).flatten()[:-1].to(device)
        self._rows = None
        if len(tables) > 1:
            self._rows = above.new_tensor([distinct[kappa] for kappa in kappas])[:, None].to(device)

    def angles(self, uniform: Tensor, owners: Tensor | None = None) -> Tensor:
        """From float64 uniform numbers (..., 1), whose last axis but one runs over the κ unless `owners` picks them."""
        levels = uniform
        if self._rows is not None:
            levels = uniform + (self._rows if owners is None else self._rows[owners])
        cells = torch.searchsorted(self._levels, levels, right=True)
        return self._intercepts.take(cells).addcmul_(self._slopes.take(cells), uniform)


cached_spread = lru_cache(maxsize=32)(Spread)

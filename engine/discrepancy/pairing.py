"""From projections to costs: sort, pair by rank in both orders, and keep the cheaper order."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from . import cost
from .clouds import Cloud, Clouds
from .cost import Moments
from .coupling import weighted_coupling
from .sorting import sort_rows

# Projections of both clouds that are worked on at once: on the CPU, as many as stay in the cache.
CPU_BLOCK = 2**17
GPU_BLOCK = 2**23

Wanted = tuple[bool, bool]
"""Whether x, and whether y, is to be differentiated."""


class Ranked(NamedTuple):
    """(L, n) sorted projections of a cloud and, where needed, the point at each rank."""

    values: Tensor
    points: Tensor | None

    def split(self, rows: int) -> list["Ranked"]:
        if rows >= self.values.shape[0]:
            return [self]
        blocks = self.values.split(rows)
        return list(map(Ranked, blocks, [None] * len(blocks) if self.points is None else self.points.split(rows)))


class Pairing:
    """A block of L slices, paired in the same and in the reversed order: shapes broadcast to (2, L, pairs)."""

    def __init__(self, clouds: Clouds, x: Ranked, y: Ranked, gap: Tensor) -> None:
        self.clouds, self.x, self.y, self.gap = clouds, x, y, gap
        self.coupling = clouds.coupling
        if clouds.x.weights is not None or clouds.y.weights is not None:
            self.coupling = weighted_coupling(_masses(clouds.x, x), _masses(clouds.y, y), gap.dtype)
        self.mass = None if self.coupling is None else self.coupling.mass
        self.a, self.b = self._of_x(x.values), self._of_y(y.values)
        self.moments = cost.moments(self.a - self.b, self.a + self.b, self.mass)
        mean = Moments(*self.moments.unbind())
        self.w, self.gw = cost.wasserstein(mean, gap), cost.gromov_wasserstein(mean)
        self.cost, self.order = cost.fuse(self.w, self.gw, clouds.beta).min(0)

    def chosen(self, both: Tensor) -> Tensor:
        """Each slice's row for its cheaper order, from something that may differ between the orders."""
        if both.ndim == 2:
            return both
        slices = both.shape[1]
        rows = torch.arange(slices, device=both.device).add_(self.order.view(-1), alpha=slices)
        return both.flatten(0, 1).index_select(0, rows)

    def x_points(self) -> Tensor:
        """(L, pairs): the point of x in each pair of the cheaper order."""
        assert self.x.points is not None
        return self.chosen(self._of_x(self.x.points))

    def y_points(self) -> Tensor:
        assert self.y.points is not None
        return self.chosen(self._of_y(self.y.points))

    def add_slopes(self, x_slopes: Tensor | None, y_slopes: Tensor | None) -> None:
        """Adds the derivatives of each slice's cost in the projections of x, (L, n), and of y, (L, m)."""
        a, b, beta = self.chosen(self.a), self.chosen(self.b), self.clouds.beta
        mass = None if self.mass is None else self.chosen(self.mass)
        share = 1 / a.shape[1] if mass is None else mass
        mean = Moments(*self.moments.gather(1, self.order.expand(4, 1, -1, 1)).squeeze(1).unbind())
        if x_slopes is not None:
            x_slopes.scatter_add_(1, self.x_points(), cost.slope(a, b, mean, self.gap, mass, beta).mul_(share))
        if y_slopes is not None:
            swapped = mean._replace(uv=-mean.uv)
            y_slopes.scatter_add_(1, self.y_points(), cost.slope(b, a, swapped, -self.gap, mass, beta).mul_(share))

    def _of_x(self, by_rank: Tensor) -> Tensor:
        return by_rank if self.coupling is None else _at_ranks(by_rank, self.coupling.a_rank)

    def _of_y(self, by_rank: Tensor) -> Tensor:
        both = torch.stack([by_rank, by_rank.flip(1)])
        return both if self.coupling is None else _at_ranks(both, self.coupling.b_rank)


def pairings(clouds: Clouds, directions: Tensor, wanted: Wanted) -> Iterator[tuple[slice, Pairing]]:
    """The pairings of all directions, a block of rows at a time."""
    x = Ranked(*sort_rows(clouds.x.project(directions), wanted[0] or clouds.x.weights is not None))
    y = Ranked(*sort_rows(clouds.y.project(directions), wanted[1] or clouds.y.weights is not None))
    gaps = (directions * clouds.shift).sum(1, keepdim=True)
    step = max(1, (CPU_BLOCK if directions.is_cpu else GPU_BLOCK) // (clouds.x.size + clouds.y.size))
    for block, (x_block, y_block) in enumerate(zip(x.split(step), y.split(step), strict=True)):
        rows = slice(block * step, (block + 1) * step)
        yield rows, Pairing(clouds, x_block, y_block, gaps[rows])


def _masses(cloud: Cloud, ranked: Ranked) -> Tensor:
    return cloud.masses().expand(ranked.values.shape) if ranked.points is None else cloud.masses().take(ranked.points)


def _at_ranks(values: Tensor, ranks: Tensor) -> Tensor:
    batch = values.shape[:-1] if values.ndim >= ranks.ndim else ranks.shape[:-1]
    return values.expand(*batch, -1).gather(-1, ranks.expand(*batch, -1))

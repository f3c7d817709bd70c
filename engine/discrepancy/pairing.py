"""From projections to costs: sort, pair by rank in both orders, and keep the cheaper order."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from . import cost
from .arrays import Rows, add_at, at, both_orders, counting, library, quiet, sort_rows
from .clouds import Cloud, Clouds
from .cost import Moments
from .coupling import quantile_coupling
from .threads import across_threads

# Projections of both clouds that are paired at once: on the CPU, as many as stay in a core's cache.
CPU_BLOCK = 2**17
GPU_BLOCK = 2**23
# BLAS starts no threads of its own for a dot product up to this length.
LONE_DOT = 10_000

Result = TypeVar("Result")
Wanted = tuple[bool, bool]
"""Whether it matters which point of x, and of y, is in each pair."""


class Pairing:
    """A block of L slices, paired in the same and in the reversed order: shapes broadcast to (2, L, pairs)."""

    def __init__(self, clouds: Clouds, x_rows: Rows, y_rows: Rows, gap: Rows, wanted: Wanted) -> None:
        self.beta, self.gap, self.coupling = clouds.beta, gap, clouds.coupling
        x_rows, self._x_order = sort_rows(x_rows, wanted[0] or clouds.x.weights is not None)
        y_rows, self._y_order = sort_rows(y_rows, wanted[1] or clouds.y.weights is not None)
        if clouds.x.weights is not None or clouds.y.weights is not None:
            a_levels = _ranked_masses(clouds.x, self._x_order, x_rows).cumsum(-1)
            b_levels = both_orders(_ranked_masses(clouds.y, self._y_order, y_rows)).cumsum(-1)
            self.coupling = quantile_coupling(library(gap).stack([a_levels, a_levels]), b_levels, gap.dtype)
        self.mass = None if self.coupling is None else self.coupling.mass
        self.a, self.b = self._of_x(x_rows), self._of_y(y_rows)
        self.moments = cost.moments(self.a, self.b, self.mass)
        self.w, self.gw = cost.wasserstein(self.moments, gap), cost.gromov_wasserstein(self.moments)
        fused = cost.fuse(self.w, self.gw, self.beta)
        self.cheaper = fused.argmin(0), counting(len(gap), gap)
        self.cost = fused[self.cheaper]

    def chosen(self, pairs: Rows) -> Rows:
        """Each slice's pairs in its cheaper order, where the orders differ."""
        return pairs[self.cheaper] if pairs is not None and pairs.ndim == 3 else pairs

    def x_points(self) -> Rows:
        """(L, pairs): the point of x in each pair of the cheaper order."""
        return self.chosen(self._of_x(self._x_order))

    def y_points(self) -> Rows:
        return self.chosen(self._of_y(self._y_order))

    def add_slopes(self, x_slopes: Rows | None, y_slopes: Rows | None) -> None:
        """Fills zeros with the derivatives of each slice's cost in the projections of x, (L, n), and of y, (L, m)."""
        a, b, mass = self.chosen(self.a), self.chosen(self.b), self.chosen(self.mass)
        mean = Moments(*(moment[self.cheaper] for moment in self.moments))
        if x_slopes is not None:
            slopes = cost.slope(a, b, mean, self.gap, mass, self.beta)
            add_at(x_slopes, self.x_points(), slopes, repeats=mass is not None)
        if y_slopes is not None:
            slopes = cost.slope(b, a, mean._replace(uv=-mean.uv), -self.gap, mass, self.beta)
            add_at(y_slopes, self.y_points(), slopes, repeats=mass is not None)

    def _of_x(self, by_rank: Rows) -> Rows:
        return by_rank if self.coupling is None else at(by_rank, self.coupling.a_rank)

    def _of_y(self, by_rank: Rows) -> Rows:
        return both_orders(by_rank) if self.coupling is None else at(both_orders(by_rank), self.coupling.b_rank)


def over_pairings(
    clouds: Clouds, directions: Rows, wanted: Wanted, read: Callable[[slice, Pairing], Result]
) -> list[Result]:
    """Pairs the slices a block at a time, on as many threads as torch may use, and reads each block."""
    x_rows, y_rows, gaps = clouds.x.project(directions), clouds.y.project(directions), clouds.gaps(directions)

    @quiet
    def pair(rows: slice) -> Result:
        return read(rows, Pairing(clouds, x_rows[rows], y_rows[rows], gaps[rows], wanted))

    on_cpu, points = isinstance(gaps, np.ndarray), clouds.x.size + clouds.y.size
    step = max(1, (CPU_BLOCK if on_cpu else GPU_BLOCK) // points)
    blocks = [slice(start, start + step) for start in range(0, len(gaps), step)]
    return (
        across_threads(pair, blocks) if on_cpu and (len(blocks) > 2 or points > LONE_DOT) else list(map(pair, blocks))
    )


def _ranked_masses(cloud: Cloud, order: Rows | None, like: Rows) -> Rows:
    masses = cloud.masses()
    return library(like).broadcast_to(masses, like.shape) if order is None else masses.take(order)

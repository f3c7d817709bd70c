"""The two clouds, checked and centred once for any number of slices."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from . import checks
from .checks import Array
from .coupling import Coupling, uniform_coupling

# A cloud of up to this many bytes is kept centred. A larger one is centred anew at each use, a block at a time.
KEPT_BYTES = 2**28
BLOCK_NUMBERS = 2**19


class Cloud:
    """Weighted points, seen from their mean: projecting them as they are would lose float32 data far from the origin."""

    def __init__(self, points: Tensor, weights: Array | None, name: str) -> None:
        self.points = points
        self.size, self.dimension = points.shape
        self.weights = None
        if weights is not None:
            self.weights = checks.probabilities(weights, f"{name}_weights", self.size).to(points.device)
        values = points.detach()
        self.anchor = self._share_of_mean(values, slice(None))
        if checks.readable(values) and not math.isfinite(self.anchor.sum().item()):
            cause = "is too large to add up" if values.isfinite().all() else "holds NaN or infinite values"
            raise ValueError(f"{name} {cause}")

        # The anchor is rounded, so the mean is the anchor plus a small remainder.
        self._kept: Tensor | None = None
        if values.nbytes <= KEPT_BYTES:
            centred = values - self.anchor
            self.remainder = self._share_of_mean(centred, slice(None))
            self._kept = centred.sub_(self.remainder)
        else:
            shares = [self._share_of_mean(values[rows] - self.anchor, rows) for rows in self._block_rows()]
            self.remainder = torch.stack(shares).sum(0)

    def blocks(self) -> Iterator[tuple[slice, Tensor]]:
        """The centred points, a block of rows at a time."""
        for rows in self._block_rows():
            if self._kept is None:
                yield rows, (self.points.detach()[rows] - self.anchor).sub_(self.remainder)
            else:
                yield rows, self._kept[rows]

    def project(self, directions: Tensor) -> Tensor:
        """(L, n) centred projections. Writing to `out` also keeps a caller's autocast from lowering their precision."""
        projections = directions.new_empty(directions.shape[0], self.size)
        if self._kept is not None:
            return torch.mm(directions, self._kept.T, out=projections)
        for rows, block in self.blocks():
            torch.mm(directions, block.T, out=projections[:, rows])
        return projections

    def add_combinations(self, totals: Tensor, coefficients: Tensor) -> None:
        """Adds (L, n) combinations of the centred points to the (L, d) totals."""
        if self._kept is not None:
            totals.addmm_(coefficients, self._kept)
            return
        for rows, block in self.blocks():
            totals.addmm_(coefficients[:, rows], block)

    def masses(self) -> Tensor:
        """Each point's weight, in float64."""
        if self.weights is None:
            return torch.full((self.size,), 1 / self.size, dtype=torch.float64, device=self.points.device)
        return self.weights

    def _block_rows(self) -> Iterator[slice]:
        step = max(1, BLOCK_NUMBERS // self.dimension)
        return (slice(start, start + step) for start in range(0, self.size, step))

    def _share_of_mean(self, block: Tensor, rows: slice) -> Tensor:
        if self.weights is None:
            return block.mean(0) if block.shape[0] == self.size else block.sum(0) / self.size
        return block.new_zeros(self.dimension).addmv_(block.T, self.weights[rows].to(block.dtype))


class Clouds(NamedTuple):
    """Everything that f(θ) depends on but θ."""

    x: Cloud
    y: Cloud
    beta: float
    shift: Tensor
    """The mean of x less the mean of y."""
    coupling: Coupling | None
    """The coupling of all slices, for unweighted clouds of unequal size."""


def prepare(x: Array, y: Array, beta: float, x_weights: Array | None, y_weights: Array | None) -> Clouds:
    x, y = _points(x, "x"), _points(y, "y")
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"x and y must have the same dimension, got {x.shape[1]} and {y.shape[1]}")
    beta = checks.number(beta, "beta", 0, 1)
    device, dtype = (y if x.is_cpu else x).device, checks.working_dtype(x, y)
    first, second = Cloud(x.to(device, dtype), x_weights, "x"), Cloud(y.to(device, dtype), y_weights, "y")
    shift = (first.anchor - second.anchor).add_(first.remainder - second.remainder)
    shared = x_weights is None and y_weights is None and first.size != second.size
    return Clouds(first, second, beta, shift, uniform_coupling(first.size, second.size, shift) if shared else None)


def _points(values: Array, name: str) -> Tensor:
    points = checks.as_tensor(values, name)
    if not points.numel():
        raise ValueError(f"{name} is empty")
    if points.ndim not in (1, 2):
        raise ValueError(f"{name} must have shape (points, dimensions), got {tuple(points.shape)}")
    return points if points.ndim == 2 else points[:, None]

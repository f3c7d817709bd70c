"""The two clouds, checked and centred once for any number of slices."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from torch import Tensor

from . import checks
from .arrays import Rows, cast, dot, joined, library, native, product, quiet, to_tensor
from .checks import Array
from .coupling import Coupling, uniform_coupling

# A cloud of up to this many bytes is kept centred. A larger one is centred anew at each use, a block at a time.
KEPT_BYTES = 2**28
BLOCK_NUMBERS = 2**19


class Cloud:
    """Weighted points, seen from their mean: projected as they are, float32 data far from the origin is lost."""

    def __init__(self, points: Tensor, weights: Array | None, name: str) -> None:
        self.points = points
        self.size, self.dimension = points.shape
        self._values = values = native(points)
        self.weights = None
        if weights is not None:
            self.weights = native(checks.probabilities(weights, f"{name}_weights", self.size).to(points.device))

        # The mean is held as one of the points plus a remainder, as one number would be rounded far from the origin.
        self.anchor = values[0] if self.weights is None else values[self.weights.argmax()[None]][0]
        kept = values - self.anchor if values.nbytes <= KEPT_BYTES else None
        shares = (
            self._share_of_mean(values[rows] - self.anchor if kept is None else kept[rows], rows)
            for rows in self._block_rows()
        )
        self.remainder = cast(sum(shares), values.dtype)
        if kept is not None:
            kept -= self.remainder
        self._kept = kept

    def centred(self, rows: Rows | slice) -> Rows:
        return self._values[rows] - self.anchor - self.remainder if self._kept is None else self._kept[rows]

    def project(self, directions: Rows) -> Rows:
        """(L, n) centred projections."""
        if self._kept is not None:
            return product(directions, self._kept.T)
        return joined([product(directions, self.centred(rows).T) for rows in self._block_rows()], 1)

    def combine(self, coefficients: Rows) -> Rows:
        """(L, d) sums of the centred points with (L, n) coefficients."""
        if self._kept is not None:
            return product(coefficients, self._kept)
        return sum(product(coefficients[:, rows], self.centred(rows)) for rows in self._block_rows())

    def squared_norms(self) -> Rows:
        return joined([dot(block, block) for block in map(self.centred, self._block_rows())])

    def masses(self) -> Rows:
        """Each point's weight, in float64."""
        if self.weights is not None:
            return self.weights
        xp = library(self._values)
        return xp.full((self.size,), 1 / self.size, dtype=xp.float64, device=self._values.device)

    def _block_rows(self) -> Iterator[slice]:
        step = max(1, BLOCK_NUMBERS // self.dimension)
        return (slice(start, start + step) for start in range(0, self.size, step))

    def _share_of_mean(self, block: Rows, rows: slice) -> Rows:
        if self.weights is None:
            return block.sum(0, dtype=library(block).float64) / self.size
        return (block * self.weights[rows, None]).sum(0)


class Clouds(NamedTuple):
    """Everything that f(θ) depends on but θ."""

    x: Cloud
    y: Cloud
    beta: float
    shift: Rows
    """The mean of x less the mean of y."""
    coupling: Coupling | None
    """The coupling of all slices, for unweighted clouds of unequal size."""

    @property
    def like(self) -> Tensor:
        """A (d,) tensor with the dtype and the device that directions must have."""
        return to_tensor(self.shift)

    def gaps(self, directions: Rows) -> Rows:
        """Mean a − mean b along each direction."""
        return dot(directions, self.shift)


@quiet
def prepare(x: Array, y: Array, beta: float, x_weights: Array | None, y_weights: Array | None) -> Clouds:
    x, y = _points(x, "x"), _points(y, "y")
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"x and y must have the same dimension, got {x.shape[1]} and {y.shape[1]}")
    beta = checks.number(beta, "beta", 0, 1)
    device, dtype = (y if x.is_cpu else x).device, checks.working_dtype(x, y)
    first, second = Cloud(x.to(device, dtype), x_weights, "x"), Cloud(y.to(device, dtype), y_weights, "y")
    shift = (first.anchor - second.anchor) + (first.remainder - second.remainder)
    if checks.readable(first.points) and not math.isfinite(shift.sum()):
        spoilt = [name for name, points in (("x", x), ("y", y)) if not points.isfinite().all()]
        raise ValueError(f"{spoilt[0]} holds NaN or infinite values" if spoilt else "x and y are too large to add up")
    shared = x_weights is None and y_weights is None and first.size != second.size
    return Clouds(first, second, beta, shift, uniform_coupling(first.size, second.size, shift) if shared else None)


def _points(values: Array, name: str) -> Tensor:
    points = checks.as_tensor(values, name)
    if not points.numel():
        raise ValueError(f"{name} is empty")
    if points.ndim not in (1, 2):
        raise ValueError(f"{name} must have shape (points, dimensions), got {tuple(points.shape)}")
    return points if points.ndim == 2 else points[:, None]

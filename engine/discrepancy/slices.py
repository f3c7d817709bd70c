"""f(θ) for any number of directions, in bounded memory and with its gradients."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from . import checks, cost
from .checks import Array
from .clouds import Clouds, prepare
from .pairing import Wanted, pairings

# Directions are projected a chunk at a time: enough of them that reading the clouds is worth it, within a limit.
CHUNK_PROJECTIONS = 2**22
CHUNK_DIRECTIONS = 32
CHUNK_LIMIT = 2**25
# Past this many projections, the backward pass computes the slopes again instead of keeping them.
KEPT_PROJECTIONS = 2**26


def slice_costs(
    x: Array,
    y: Array,
    directions: Array,
    beta: float = 0.1,
    *,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
) -> Tensor:
    """f(θ) = the smaller of (1 − β)·W + β·GW over the same and the reversed order, for each direction θ.

    x is (n, d), y is (m, d), and `directions` holds (L, d) unit vectors. The (L,) result is differentiable in all three.

    >>> slice_costs([[0], [1], [4]], [[-1], [2], [3]], [[1]], beta=0.5)
    tensor([5.8333], dtype=torch.float64)
    """
    clouds = prepare(x, y, beta, x_weights, y_weights)
    return checks.representable(costs(clouds, checks.unit_rows(directions, "directions", clouds.x.points)))


class SliceTerms(NamedTuple):
    """W and GW, each (2, L): row 0 pairs in the same order, row 1 in the reversed order."""

    w: Tensor
    gw: Tensor

    def costs(self, beta: float) -> Tensor:
        """f for each direction. Moving β needs no new sort."""
        return cost.fuse(self.w, self.gw, checks.number(beta, "beta", 0, 1)).amin(0)


def slice_terms(
    x: Array, y: Array, directions: Array, *, x_weights: Array | None = None, y_weights: Array | None = None
) -> SliceTerms:
    """The two parts of the cost for each direction and order, without gradients."""
    clouds = prepare(x, y, 0, x_weights, y_weights)
    unit = checks.unit_rows(directions, "directions", clouds.x.points).detach()
    terms = [
        torch.stack([pairing.w, pairing.gw])
        for chunk in chunks(clouds, unit)
        for _, pairing in pairings(clouds, chunk, (False, False))
    ]
    return SliceTerms(*checks.representable(torch.cat(terms, 2).squeeze(3)))


class SlicePairs(NamedTuple):
    """One slice opened up: the rows of x and of y in each pair, and the pair's mass."""

    x_rows: Tensor
    y_rows: Tensor
    mass: Tensor
    reversed: bool


def slice_pairs(
    x: Array,
    y: Array,
    direction: Array,
    beta: float = 0.1,
    *,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
) -> SlicePairs:
    """The pairing that f uses along one unit vector (d,)."""
    clouds = prepare(x, y, beta, x_weights, y_weights)
    unit = checks.unit_rows(checks.as_tensor(direction, "direction")[None], "direction", clouds.x.points).detach()
    ((_, pairing),) = pairings(clouds, unit, (True, True))
    mass = clouds.x.masses().to(unit) if pairing.mass is None else pairing.chosen(pairing.mass)[0]
    used = mass > 0
    return SlicePairs(pairing.x_points()[0, used], pairing.y_points()[0, used], mass[used], bool(pairing.order))


def costs(clouds: Clouds, directions: Tensor) -> Tensor:
    """`slice_costs` for arguments that are already checked."""
    x, y = clouds.x.points, clouds.y.points
    if torch.is_grad_enabled() and (x.requires_grad or y.requires_grad or directions.requires_grad):
        return _DifferentiableCosts.apply(x, y, directions, clouds)
    return _joined([_sweep(clouds, chunk, (False, False))[0] for chunk in chunks(clouds, directions.detach())])


def costs_and_gradients(clouds: Clouds, directions: Tensor) -> tuple[Tensor, Tensor]:
    """f, (L,), and its gradient in the direction, (L, d), without a graph."""
    values, gradients = [], []
    for chunk in chunks(clouds, directions):
        value, x_slopes, y_slopes = _sweep(clouds, chunk, (True, True))
        assert x_slopes is not None and y_slopes is not None
        values.append(value)
        gradients.append(_direction_gradients(clouds, chunk, x_slopes, y_slopes))
    return _joined(values), _joined(gradients)


def chunks(clouds: Clouds, rows: Tensor) -> Sequence[Tensor]:
    points = clouds.x.size + clouds.y.size
    size = max(1, CHUNK_PROJECTIONS // points, min(CHUNK_DIRECTIONS, CHUNK_LIMIT // points))
    return (rows,) if size >= rows.shape[0] else rows.split(size)


def _sweep(clouds: Clouds, directions: Tensor, wanted: Wanted) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """One chunk's costs and, where wanted, their derivatives in the projections of x and of y."""
    x_slopes = directions.new_zeros(directions.shape[0], clouds.x.size) if wanted[0] else None
    y_slopes = directions.new_zeros(directions.shape[0], clouds.y.size) if wanted[1] else None
    values = []
    for rows, pairing in pairings(clouds, directions, wanted):
        values.append(pairing.cost.view(-1))
        if any(wanted):
            pairing.add_slopes(*(None if slopes is None else slopes[rows] for slopes in (x_slopes, y_slopes)))
    return _joined(values), x_slopes, y_slopes


def _direction_gradients(clouds: Clouds, directions: Tensor, x_slopes: Tensor, y_slopes: Tensor) -> Tensor:
    gradients = (directions * clouds.shift).sum(1, keepdim=True).mul_(2 * (1 - clouds.beta)) * clouds.shift
    clouds.x.add_combinations(gradients, x_slopes)
    clouds.y.add_combinations(gradients, y_slopes)
    return gradients


def _joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)


class _DifferentiableCosts(torch.autograd.Function):
    """Keeps one slope a projection, where autograd would keep every intermediate array of both orders."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, directions: Tensor, clouds: Clouds) -> Tensor:
        for_x, for_y, for_directions, _ = ctx.needs_input_grad
        ctx.clouds, ctx.wanted = clouds, (for_x or for_directions, for_y or for_directions)
        ctx.kept = directions.shape[0] * (clouds.x.size + clouds.y.size) <= KEPT_PROJECTIONS
        wanted = ctx.wanted if ctx.kept else (False, False)
        sweeps = [_sweep(clouds, chunk, wanted) for chunk in chunks(clouds, directions.detach())]
        ctx.save_for_backward(x, y, directions, *(slopes for sweep in sweeps for slopes in sweep[1:]))
        return torch.cat([sweep[0] for sweep in sweeps])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        x, y, directions, *saved = ctx.saved_tensors
        for_x, for_y, for_directions, _ = ctx.needs_input_grad
        x_gradient = x.new_zeros(x.shape) if for_x else None
        y_gradient = y.new_zeros(y.shape) if for_y else None
        direction_gradients = []
        parts = zip(chunks(ctx.clouds, directions.detach()), chunks(ctx.clouds, upstream[:, None]), strict=True)
        for index, (chunk, scale) in enumerate(parts):
            slopes = saved[2 * index : 2 * index + 2] if ctx.kept else _sweep(ctx.clouds, chunk, ctx.wanted)[1:]
            for gradient, slope in zip((x_gradient, y_gradient), slopes, strict=True):
                if gradient is not None:
                    gradient.addmm_(slope.T, chunk * scale)
            if for_directions:
                direction_gradients.append(_direction_gradients(ctx.clouds, chunk, *slopes).mul_(scale))
        return x_gradient, y_gradient, _joined(direction_gradients) if for_directions else None, None

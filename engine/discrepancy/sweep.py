"""f(θ) and its gradients for any number of directions, in bounded memory."""

from typing import Any

import torch
from torch import Tensor

from .arrays import Rows, joined, native, product, quiet, to_tensor, zeros
from .clouds import Clouds
from .pairing import Pairing, Wanted, over_pairings

# Directions are projected a chunk at a time: enough of them that reading the clouds is worth it, within a limit.
CHUNK_PROJECTIONS = 2**22
CHUNK_DIRECTIONS = 32
CHUNK_LIMIT = 2**25
# Past this many projections, the backward pass computes the slopes again instead of keeping them.
KEPT_PROJECTIONS = 2**26

NEITHER, BOTH = (False, False), (True, True)


def costs(clouds: Clouds, directions: Tensor) -> Tensor:
    """f along (L, d) unit vectors, differentiable in them and in the clouds."""
    x, y = clouds.x.points, clouds.y.points
    if torch.is_grad_enabled() and (x.requires_grad or y.requires_grad or directions.requires_grad):
        return _DifferentiableCosts.apply(x, y, directions, clouds)
    return to_tensor(joined([_sweep(clouds, chunk, NEITHER)[0] for chunk in chunks(clouds, native(directions))]))


def costs_and_gradients(clouds: Clouds, directions: Tensor) -> tuple[Tensor, Tensor]:
    """f, (L,), and its gradient in the direction, (L, d), without a graph."""
    values, gradients = [], []
    for chunk in chunks(clouds, native(directions)):
        value, *slopes = _sweep(clouds, chunk, BOTH)
        values.append(value)
        gradients.append(_direction_gradients(clouds, chunk, *slopes))
    return to_tensor(joined(values)), to_tensor(joined(gradients))


def chunks(clouds: Clouds, rows: Rows) -> list[Rows]:
    points = clouds.x.size + clouds.y.size
    size = max(1, CHUNK_PROJECTIONS // points, min(CHUNK_DIRECTIONS, CHUNK_LIMIT // points))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@quiet
def _sweep(clouds: Clouds, directions: Rows, wanted: Wanted) -> tuple[Rows, Rows | None, Rows | None]:
    """One chunk's costs and, where wanted, their derivatives in the projections of x and of y."""
    x_slopes = zeros((len(directions), clouds.x.size), directions) if wanted[0] else None
    y_slopes = zeros((len(directions), clouds.y.size), directions) if wanted[1] else None

    def read(rows: slice, pairing: Pairing) -> Rows:
        if any(wanted):
            pairing.add_slopes(*(None if slopes is None else slopes[rows] for slopes in (x_slopes, y_slopes)))
        return pairing.cost

    return joined(over_pairings(clouds, directions, wanted, read)), x_slopes, y_slopes


@quiet
def _direction_gradients(clouds: Clouds, directions: Rows, x_slopes: Rows, y_slopes: Rows) -> Rows:
    of_means = 2 * (1 - clouds.beta) * clouds.gaps(directions)[:, None] * clouds.shift
    return clouds.x.combine(x_slopes) + clouds.y.combine(y_slopes) + of_means


class _DifferentiableCosts(torch.autograd.Function):
    """Keeps one slope a projection, where autograd would keep every intermediate array of both orders."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, directions: Tensor, clouds: Clouds) -> Tensor:
        for_x, for_y, for_directions, _ = ctx.needs_input_grad
        ctx.clouds, ctx.wanted = clouds, (for_x or for_directions, for_y or for_directions)
        ctx.kept = directions.shape[0] * (clouds.x.size + clouds.y.size) <= KEPT_PROJECTIONS
        wanted = ctx.wanted if ctx.kept else NEITHER
        sweeps = [_sweep(clouds, chunk, wanted) for chunk in chunks(clouds, native(directions))]
        # Saved, the slopes are freed after the backward pass, and a change to x or y before it is caught.
        slopes = (None if part is None else to_tensor(part) for sweep in sweeps for part in sweep[1:])
        ctx.save_for_backward(directions, x, y, *slopes)
        return to_tensor(joined([sweep[0] for sweep in sweeps]))

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError("the slice cost has no second derivatives: call backward without create_graph")
        directions, _, _, *saved = ctx.saved_tensors
        clouds, totals, of_directions = ctx.clouds, [None, None], []
        parts = zip(chunks(clouds, native(directions)), chunks(clouds, native(upstream)[:, None]), strict=True)
        for index, (chunk, scale) in enumerate(parts):
            slopes: list[Rows]
            if ctx.kept:
                slopes = [None if part is None else native(part) for part in saved[2 * index : 2 * index + 2]]
            else:
                slopes = list(_sweep(clouds, chunk, ctx.wanted)[1:])
            for side, side_slopes in enumerate(slopes):
                if ctx.needs_input_grad[side]:
                    gradient = product(side_slopes.T, chunk * scale)
                    if index:
                        gradient += totals[side]
                    totals[side] = gradient
            if ctx.needs_input_grad[2]:
                of_directions.append(_direction_gradients(clouds, chunk, *slopes) * scale)
        gradients = (*totals, joined(of_directions) if of_directions else None, None)
        return tuple(None if gradient is None else to_tensor(gradient) for gradient in gradients)

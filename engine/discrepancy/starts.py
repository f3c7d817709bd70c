"""Directions along which two clouds are likely to differ."""

import torch
from torch import Generator, Tensor

from . import sphere
from .arrays import Rows, cast, joined, native, quiet, to_tensor
from .clouds import Cloud, Clouds
from .sweep import chunks

OUTLIERS = 4
EXTREMES = 2
# Above this dimension, eigenvectors are sought in a Krylov subspace, so that no d×d matrix is formed.
SUBSPACE = 128
KRYLOV_BLOCK = 8


@quiet
def informed_starts(clouds: Clouds, generator: Generator | None) -> Tensor:
    """Where the means, skews, covariances and tails differ most, and where each cloud reaches farthest."""
    x, y = clouds.x, clouds.y
    x_mass, y_mass = cast(x.masses(), clouds.shift.dtype), cast(y.masses(), clouds.shift.dtype)
    x_squares, y_squares = x.squared_norms(), y.squared_norms()
    largest = max(x_squares.max(), y_squares.max(), 1e-30)
    x_tail, y_tail = x_mass * x_squares / largest, y_mass * y_squares / largest
    seeds = sphere.uniform_directions(KRYLOV_BLOCK, clouds.like, generator)
    kinds = [
        clouds.shift[None],
        x.combine(x_tail[None]) - y.combine(y_tail[None]),
        _extreme_eigenvectors(clouds, x_mass, y_mass, seeds),
        _extreme_eigenvectors(clouds, x_tail, y_tail, seeds),
        _outliers(x, x_tail),
        _outliers(y, y_tail),
    ]
    starts = torch.cat([to_tensor(kind).double() for kind in kinds])
    return sphere.unit(starts[starts.any(1)]).to(seeds.dtype)


def _outliers(cloud: Cloud, tail: Rows) -> Rows:
    return cloud.centred(native(to_tensor(tail).topk(min(OUTLIERS, cloud.size)).indices))


def _extreme_eigenvectors(clouds: Clouds, x_mass: Rows, y_mass: Rows, seeds: Tensor) -> Tensor:
    """Of Σ mass·xxᵀ − Σ mass·yyᵀ over the centred points."""
    x, y = clouds.x, clouds.y

    def times_difference(rows: Tensor) -> Tensor:
        parts = chunks(clouds, native(rows.to(seeds.dtype)))
        products = [x.combine(x.project(part) * x_mass) - y.combine(y.project(part) * y_mass) for part in parts]
        return to_tensor(joined(products)).double()

    if x.dimension <= SUBSPACE:
        basis = torch.eye(x.dimension, dtype=torch.float64, device=seeds.device)
    else:
        basis = seeds.double()
        while len(basis) < SUBSPACE:
            basis = torch.linalg.qr(torch.cat([basis, times_difference(basis[-KRYLOV_BLOCK:])]).T).Q.T.contiguous()
    vectors = torch.linalg.eigh(times_difference(basis) @ basis.T).eigenvectors.T
    return torch.cat([vectors[:EXTREMES], vectors[-EXTREMES:]]) @ basis

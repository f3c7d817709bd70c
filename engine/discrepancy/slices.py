"""The cost f(θ) along directions that the caller gives."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import checks, cost
from .arrays import native, to_tensor
from .checks import Array
from .clouds import prepare
from .pairing import Pairing, over_pairings
from .sweep import BOTH, NEITHER, chunks, costs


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

    x is (n, d), y is (m, d), and `directions` holds (L, d) unit vectors. The result, (L,), has gradients for all.

    >>> slice_costs([[0], [1], [4]], [[-1], [2], [3]], [[1]], beta=0.5)
    tensor([5.8333], dtype=torch.float64)
    """
    clouds = prepare(x, y, beta, x_weights, y_weights)
    return checks.representable(costs(clouds, checks.unit_rows(directions, "directions", clouds.like)))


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
    unit = native(checks.unit_rows(directions, "directions", clouds.like))

    def read(_: slice, pairing: Pairing) -> Tensor:
        return torch.stack([to_tensor(pairing.w), to_tensor(pairing.gw)])

    terms = [block for chunk in chunks(clouds, unit) for block in over_pairings(clouds, chunk, NEITHER, read)]
    return SliceTerms(*checks.representable(torch.cat(terms, 2)))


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
    unit = native(checks.unit_rows(checks.as_tensor(direction, "direction")[None], "direction", clouds.like))
    (pairing,) = over_pairings(clouds, unit, BOTH, lambda _, pairing: pairing)
    mass = (
        to_tensor(clouds.x.masses() if pairing.mass is None else pairing.chosen(pairing.mass)).flatten().to(clouds.like)
    )
    x_rows, y_rows = (to_tensor(points)[0, mass > 0] for points in (pairing.x_points(), pairing.y_points()))
    return SlicePairs(x_rows, y_rows, mass[mass > 0], bool(pairing.cheaper[0][0]))

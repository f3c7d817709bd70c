"""The slice cost as the papers write it, in O(n²): the oracle of the tests and the baseline of the benchmarks."""

import torch
from torch import Tensor


def paired_cost(a: Tensor, b: Tensor, beta: float) -> Tensor:
    """(1 − β)·W + β·GW of equally weighted pairs along the last axis."""
    w = (a - b).square().mean(-1)
    a_squares, b_squares = ((side[..., :, None] - side[..., None, :]).square() for side in (a, b))
    return (1 - beta) * w + beta * (a_squares - b_squares).square().mean((-1, -2))


def quadratic_costs(x: Tensor, y: Tensor, directions: Tensor, beta: float) -> Tensor:
    """f for each direction, for clouds of equal size."""
    a, b = (directions @ x.T).sort().values, (directions @ y.T).sort().values
    return torch.minimum(paired_cost(a, b, beta), paired_cost(a, b.flip(-1), beta))

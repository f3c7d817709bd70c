"""A network whose Lipschitz constant is set by its user: orthogonal layers and GroupSort.

Both parts keep the length of a gradient, so the product of the layers' norms is a constant that the network can
really reach (Anil, Lucas and Grosse, *Sorting out Lipschitz function approximation*, 2019).
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

# In float32 a layer is orthogonal only to about 1e-6. This keeps the proven constant under the one asked for.
_ROUNDING_MARGIN = 1 - 1e-4


class OrthogonalLinear(nn.Module):
    """A linear layer all of whose singular values equal `gain`, whatever its parameters are."""

    def __init__(
        self, in_features: int, out_features: int, gain: float = 1.0, generator: torch.Generator | None = None
    ) -> None:
        super().__init__()
        self.gain = gain
        self.widens = out_features >= in_features
        long, short = max(in_features, out_features), min(in_features, out_features)
        self.free = nn.Parameter(torch.randn(long, short, generator=generator) / math.sqrt(long))
        self.bias = nn.Parameter(0.1 * torch.randn(out_features, generator=generator))

    @property
    def weight(self) -> Tensor:
        """The Cayley transform of the free parameters, in its form for rectangular matrices."""
        short = self.free.shape[1]
        square, rest = self.free[:short], self.free[short:]
        identity = torch.eye(short, dtype=square.dtype, device=square.device)
        # Always invertible, so the check that would make the host wait for a GPU is left out.
        inverse = torch.linalg.inv_ex(torch.addmm(identity + square - square.T, rest.T, rest)).inverse
        columns = torch.cat([inverse - identity / 2, rest @ inverse]) * (2 * self.gain)
        return columns if self.widens else columns.T

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.weight, self.bias)


class GroupSort(nn.Module):
    """Sorts the features in pairs. It only ever swaps two numbers, so it is 1-Lipschitz and loses no gradient."""

    def forward(self, x: Tensor) -> Tensor:
        first, second = x.chunk(2, dim=-1)
        excess = torch.relu(first - second)
        return torch.cat([first - excess, second + excess], dim=-1)


def lipschitz_network(
    in_features: int,
    out_features: int,
    constant: float,
    hidden: Sequence[int] = (100, 100, 100),
    generator: torch.Generator | None = None,
) -> nn.Sequential:
    """A network on flat rows with ‖f(x) − f(x')‖ ≤ constant·‖x − x'‖, before, during and after training."""
    if not 0 < constant < math.inf:
        raise ValueError(f"the Lipschitz constant must be positive and finite, not {constant}")
    if any(width % 2 for width in hidden):
        raise ValueError(f"GroupSort sorts pairs, so the hidden widths must be even, not {list(hidden)}")
    widths = [in_features, *hidden]
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        layers += [OrthogonalLinear(before, after, generator=generator), GroupSort()]
    return nn.Sequential(*layers, OrthogonalLinear(widths[-1], out_features, constant * _ROUNDING_MARGIN, generator))

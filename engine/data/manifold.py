"""Data made as g*(w) with w ~ N(0, I), so that the constants of the manifold bounds are known and not assumed."""

import math

import torch
from torch import Tensor

_HEIGHT = 0.5
_FREQUENCY = 2.0

MANIFOLD_DIMENSION = 1
# The speed along the wave, √(1 + (height·frequency·cos)²), is greatest where the wave crosses the axis.
MANIFOLD_LIPSCHITZ = math.hypot(1, _HEIGHT * _FREQUENCY)


def wave(w: Tensor) -> Tensor:
    """The map g*, from (n, 1) to (n, 2): a sine wave without ends, so the data has no diameter."""
    return torch.cat([w, _HEIGHT * torch.sin(_FREQUENCY * w)], dim=1)


def manifold_points(n: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """n independent points of the wave, and as labels the quarter of the distribution that each lies in."""
    w = torch.randn(n, MANIFOLD_DIMENSION, generator=generator)
    quartiles = torch.special.ndtri(torch.tensor([0.25, 0.5, 0.75]))
    return wave(w), torch.bucketize(w.flatten(), quartiles)

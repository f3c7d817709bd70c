"""The data's domain, and the way between its own units and the model's."""

import torch
from torch import Tensor, nn

from engine.data.spec import Ball, Box, DataSpec


class Projection(nn.Module):
    """Moves a batch to the nearest points of the domain. The domain is convex, so this is 1-Lipschitz."""

    low: Tensor
    high: Tensor

    def __init__(self, domain: Box | Ball | None) -> None:
        super().__init__()
        self.domain = domain
        if isinstance(domain, Box):
            self.register_buffer("low", torch.tensor(domain.low, dtype=torch.float32), persistent=False)
            self.register_buffer("high", torch.tensor(domain.high, dtype=torch.float32), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        match self.domain:
            case Box():
                return x.clamp(self.low, self.high)
            case Ball(radius=radius):
                return x * (radius / torch.linalg.vector_norm(x, dim=1, keepdim=True).clamp(min=radius))
        return x


def to_model_units(spec: DataSpec, x: Tensor) -> Tensor:
    if spec.scaling is not None:
        x = x.double()
        x = (x - x.new_tensor(spec.scaling.offset)) / x.new_tensor(spec.scaling.scale)
    return x.float()


def to_own_units(spec: DataSpec, x: Tensor) -> Tensor:
    """A standardised table comes back in float64: float32 would flatten a column such as 1e9 ± 1."""
    if spec.scaling is None:
        return x
    x = x.double()
    return x * x.new_tensor(spec.scaling.scale) + x.new_tensor(spec.scaling.offset)

"""What a discrepancy returns."""

from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Estimate:
    value: Tensor
    """0-d, and differentiable in the clouds with the locations held fixed."""
    directions: Tensor = field(repr=False)
    """(L, d): those that the value was taken on. The search never saw them. Row j is from component j mod k."""
    costs: Tensor = field(repr=False)
    """(L,): f along each of them."""
    path: Tensor | None = field(default=None, repr=False)
    """(steps + 1, k, d): the way that the locations climbed. None for SFG."""
    weights: tuple[float, ...] = field(default=(1.0,), repr=False)
    """α, scaled to sum to one."""
    sampled: bool = field(default=True, repr=False)

    @property
    def locations(self) -> Tensor | None:
        """(k, d) unit vectors. None for SFG."""
        return None if self.path is None else self.path[-1]

    @property
    def steps(self) -> int:
        return 0 if self.path is None else len(self.path) - 1

    @property
    def stderr(self) -> Tensor:
        """The Monte Carlo error of the value at these locations, √(Σ α_i²·variance_i / L_i). Zero for max-SFG."""
        if not self.sampled:
            return self.value.new_zeros(())
        costs, size = self.costs.detach().double(), len(self.weights)
        parts = [costs[component::size] for component in range(size)]
        variances = [alpha**2 * part.var() / len(part) for alpha, part in zip(self.weights, parts, strict=True)]
        return torch.stack(variances).sum().sqrt().to(self.value.dtype)

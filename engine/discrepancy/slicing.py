"""How a discrepancy spreads its directions about k locations."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Generator, Tensor

from . import checks, sphere
from .angles import Spread, cached_spread
from .checks import Array
from .distributions import SphericalDistribution

DEFAULT_COMPONENTS = 5


@dataclass(frozen=True)
class Slicing:
    """Σ α_i·family(ε_i, κ_i), less the locations. With no family, each direction is its location, as in max-SFG."""

    family: type[SphericalDistribution] | None = None
    kappas: tuple[float, ...] = (torch.inf,)
    weights: tuple[float, ...] = (1.0,)

    @classmethod
    def single(cls, family: type[SphericalDistribution], kappa: float) -> Self:
        return cls(family, (checks.number(kappa, "kappa", 0, checks.MAX_KAPPA),))

    @classmethod
    def mixture(
        cls, family: type[SphericalDistribution], kappa: Array, n_components: int | None, weights: Array | None
    ) -> Self:
        kappas, shape = checks.concentrations(kappa, "kappa")
        if n_components is None:
            given = DEFAULT_COMPONENTS if weights is None else checks.as_tensor(weights, "mixture_weights").numel()
            n_components = len(kappas) if shape else max(1, given)
        size = checks.count(n_components, "n_components")
        if shape not in ((), (1,), (size,)):
            raise ValueError(f"kappa must be one number, or one for each of {size} components, got shape {shape}")
        alphas = checks.probabilities([1] * size if weights is None else weights, "mixture_weights", size)
        return cls(family, kappas * (size // len(kappas)), tuple(alphas.tolist()))

    def spread(self, like: Tensor) -> Spread | None:
        """None where a direction is its location. That holds on a line too, whose two directions cost the same."""
        if self.family is None or like.shape[-1] == 1:
            return None
        return cached_spread(self.family.log_kernel, like.shape[-1], self.kappas, like.device)


class Plan:
    """A slicing made ready for one dimension, dtype and device: L directions, dealt to the components in turn."""

    def __init__(self, slicing: Slicing, n_projections: int, like: Tensor) -> None:
        self.size = len(slicing.kappas)
        self.spread = slicing.spread(like)
        total = self.size if self.spread is None else max(n_projections, 2 * self.size)
        self.owners = torch.arange(total, device=like.device) % self.size
        counts = [len(range(component, total, self.size)) for component in range(self.size)]
        self.shares = like.new_tensor([alpha / count for alpha, count in zip(slicing.weights, counts, strict=True)])
        self.shares = self.shares[self.owners]
        self.pairs = max(1, total // (2 * self.size))
        """Mirrored pairs of directions that a component has for one step of an ascent."""

    def draw(self, locations: Tensor, generator: Generator | None) -> Tensor:
        """(L, d) independent directions."""
        if self.spread is None:
            return locations.clone()
        shape, device = (len(self.owners), locations.shape[1]), locations.device
        angles = self.spread.angles(sphere.uniform((shape[0], 1), device, generator), self.owners)
        noise = sphere.normal(shape, sphere.noise_dtype(locations), device, generator)
        return sphere.tilt(locations.index_select(0, self.owners), angles, noise)

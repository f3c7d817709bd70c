"""The six discrepancies as losses for a training loop."""

from typing import Any

import torch
from torch import Generator, Tensor, nn

from . import checks, sphere
from .ascent import Ascent
from .checks import Array
from .clouds import Clouds, prepare
from .discrepancies import sfg
from .distributions import PowerSpherical, SphericalDistribution, VonMisesFisher
from .slicing import Plan, Slicing
from .sweep import costs


class SFGLoss(nn.Module):
    """`sfg` as a module: `loss(x, y)` is its value."""

    locations = None

    def __init__(self, *, beta: float = 0.1, n_projections: int = 50) -> None:
        super().__init__()
        self.beta = checks.number(beta, "beta", 0, 1)
        self.n_projections = checks.count(n_projections, "n_projections")

    def forward(
        self,
        x: Array,
        y: Array,
        x_weights: Array | None = None,
        y_weights: Array | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        beta, count = self.beta, self.n_projections
        return sfg(
            x, y, beta=beta, n_projections=count, x_weights=x_weights, y_weights=y_weights, generator=generator
        ).value


class SlicedLoss(nn.Module):
    """A loss that keeps its (k, d) `locations` between calls, and takes `steps` of ascent from them at each.

    With `restart` it climbs from new random locations instead, as the paper does. In eval mode the kept locations stay
    as they are. They are part of `state_dict()`, which loads into a loss of any other settings, another k too.
    After one call, further calls can be captured in a CUDA graph.
    """

    locations: Tensor

    def __init__(self, slicing: Slicing, beta: float, n_projections: int, steps: int, restart: bool) -> None:
        super().__init__()
        self.slicing, self.ascent, self.restart = slicing, Ascent(steps), restart
        self.beta = checks.number(beta, "beta", 0, 1)
        self.n_projections = checks.count(n_projections, "n_projections")
        self.register_buffer("locations", torch.empty(0, 0))
        self._plans: dict[tuple[Any, ...], Plan] = {}

    def forward(
        self,
        x: Array,
        y: Array,
        x_weights: Array | None = None,
        y_weights: Array | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        clouds = prepare(x, y, self.beta, x_weights, y_weights)
        plan = self._plan(clouds.like)
        locations = self.ascent.walk(clouds, plan, self._start(clouds, plan.size, generator), generator)[-1]
        value = checks.representable((costs(clouds, plan.draw(locations, generator)) * plan.shares).sum())
        if self.training:
            if (self.locations.shape, self.locations.type()) == (locations.shape, locations.type()):
                self.locations.copy_(locations)
            else:
                self.locations = locations
        return value

    def _plan(self, like: Tensor) -> Plan:
        key = (len(like), like.dtype, like.device, self.n_projections, torch.is_inference_mode_enabled())
        if key not in self._plans:
            self._plans[key] = Plan(self.slicing, self.n_projections, like)
        return self._plans[key]

    def _start(self, clouds: Clouds, size: int, generator: Generator | None) -> Tensor:
        if self.restart or not len(self.locations):
            return sphere.uniform_directions(size, clouds.like, generator)
        kept = self.locations[:size].to(clouds.like)
        if kept.shape[1] != clouds.x.dimension:
            raise ValueError(f"x has dimension {clouds.x.dimension}, but this loss has locations in {kept.shape[1]}")
        if len(kept) == size:
            return kept
        return torch.cat([kept, sphere.uniform_directions(size - len(kept), kept, generator)])

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        stored = state_dict.get(f"{prefix}locations")
        if stored is not None and (stored.shape, stored.dtype) != (self.locations.shape, self.locations.dtype):
            self.locations = torch.empty_like(stored, device=self.locations.device)
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)


class MaxSFGLoss(SlicedLoss):
    def __init__(self, *, beta: float = 0.1, steps: int = 1, restart: bool = False) -> None:
        super().__init__(Slicing(), beta, 1, steps, restart)


class _SingleLoss(SlicedLoss):
    family: type[SphericalDistribution]

    def __init__(
        self, *, kappa: float = 10.0, beta: float = 0.1, n_projections: int = 50, steps: int = 1, restart: bool = False
    ) -> None:
        super().__init__(Slicing.single(self.family, kappa), beta, n_projections, steps, restart)


class _MixtureLoss(SlicedLoss):
    family: type[SphericalDistribution]

    def __init__(
        self,
        *,
        kappa: Array = 10.0,
        n_components: int | None = None,
        mixture_weights: Array | None = None,
        beta: float = 0.1,
        n_projections: int = 50,
        steps: int = 1,
        restart: bool = False,
    ) -> None:
        slicing = Slicing.mixture(self.family, kappa, n_components, mixture_weights)
        super().__init__(slicing, beta, n_projections, steps, restart)


class SSFGLoss(_SingleLoss):
    family = VonMisesFisher


class PSSFGLoss(_SingleLoss):
    family = PowerSpherical


class MSSFGLoss(_MixtureLoss):
    family = VonMisesFisher


class MPSSFGLoss(_MixtureLoss):
    family = PowerSpherical

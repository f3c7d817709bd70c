"""Gradient ascent on the sphere: the one climb behind every maximum, in the functions and in the losses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Generator, Tensor

from . import checks, sphere
from .angles import Spread
from .checks import Array
from .clouds import Clouds
from .slicing import Plan
from .sweep import costs_and_gradients

MOMENTUM = 0.6
LONGEST_STRIDE = 1.0

Sampler = Callable[[Tensor], Tensor]
"""From (k, d) locations to (samples, k, d) directions about them."""


class Step(NamedTuple):
    values: Tensor
    """(k,): the mean cost about each location before the step."""
    locations: Tensor
    """(k, d), after the step."""
    strides: Tensor
    slopes: Tensor
    """(k, d): the gradient of the log of the values."""


def climb(clouds: Clouds, locations: Tensor, sampler: Sampler, stride: float) -> Iterator[Step]:
    """Moves each location up its own mean cost, for as long as the caller asks.

    A step has a length of its own, whatever the data's scale. It grows while the gradient keeps its heading, and
    shrinks once the gradient turns or is mostly noise. Nothing here branches on a value, so it fits in a CUDA graph.
    """
    strides, heading = locations.new_full((len(locations), 1), stride), None
    while True:
        values, slopes = _log_gradient(clouds, locations, sampler(locations))
        uphill = sphere.unit(slopes)
        if heading is not None:
            agreement = (uphill * heading).sum(1, keepdim=True)
            strides = (strides * (0.5 * agreement - 0.2).exp()).clamp(max=LONGEST_STRIDE)
            uphill = sphere.unit(uphill + MOMENTUM * heading)
        heading = uphill
        locations = sphere.unit(torch.addcmul(locations, strides, heading))
        yield Step(values, locations, strides, slopes)


def _log_gradient(clouds: Clouds, locations: Tensor, directions: Tensor) -> tuple[Tensor, Tensor]:
    """Turning ε turns its samples with it, so the gradient on the sphere is E[(θ·ε)·∇f − (∇f·ε)·θ]."""
    costs, gradients = costs_and_gradients(clouds, directions.flatten(0, 1))
    gradients = gradients.view_as(directions)
    turned = (directions * locations).sum(2, keepdim=True) * gradients
    turned.addcmul_((gradients * locations).sum(2, keepdim=True), directions, value=-1)
    values = costs.view(directions.shape[:2]).mean(0)
    return values, (turned.mean(0) / values[:, None]).nan_to_num_(0, 0, 0)


def mirrored(spread: Spread, locations: Tensor, uniform: Tensor, noise: Tensor) -> Tensor:
    """Directions in pairs on opposite sides of their location, between which most of a gradient's noise cancels."""
    angles = spread.angles(uniform)
    return sphere.tilt(locations, torch.stack([angles, -angles]), noise).flatten(0, 1)


def themselves(locations: Tensor) -> Tensor:
    return locations[None]


@dataclass(frozen=True)
class Ascent:
    """A fixed number of steps from given or random locations, as in the paper. Each component climbs its own peak.

    Each step draws about `n_projections` directions. `stride` is the first step's length, in radians while small.
    """

    steps: int = 10
    start: Array | None = None
    stride: float = 0.3

    def __post_init__(self) -> None:
        checks.count(self.steps, "steps", least=0)
        checks.number(self.stride, "stride", 0, LONGEST_STRIDE)

    def first_locations(self, clouds: Clouds, size: int, generator: Generator | None) -> Tensor:
        if self.start is None:
            return sphere.uniform_directions(size, clouds.like, generator)
        start = checks.unit_rows(torch.atleast_2d(checks.as_tensor(self.start, "start")), "start", clouds.like)
        if len(start) != size:
            raise ValueError(f"start must hold one location for each of {size} components, got {len(start)}")
        return sphere.unit(start.detach())

    def walk(self, clouds: Clouds, plan: Plan, locations: Tensor, generator: Generator | None) -> list[Tensor]:
        """The locations before the first step and after each."""

        def sampler(locations: Tensor) -> Tensor:
            if plan.spread is None:
                return themselves(locations)
            uniform = sphere.uniform((plan.pairs, plan.size, 1), locations.device, generator)
            shape = (plan.pairs, *locations.shape)
            noise = sphere.normal(shape, sphere.noise_dtype(locations), locations.device, generator)
            return mirrored(plan.spread, locations, uniform, noise)

        steps = climb(clouds, locations, sampler, self.stride)
        return [locations, *(next(steps).locations for _ in range(self.steps))]

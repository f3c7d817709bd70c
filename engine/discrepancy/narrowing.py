"""Searching large float64 clouds in float32, which takes half the time. The value is still taken in float64."""

import torch
from torch import Generator

from . import sphere
from .arrays import Rows, cast, library, quiet, to_tensor
from .clouds import KEPT_BYTES, Cloud, Clouds
from .sweep import costs

FEWEST_POINTS = 2000
PROBES = 16
AGREEMENT = 1e-4


@quiet
def narrowed(clouds: Clouds, generator: Generator | None) -> Clouds:
    """The clouds in float32, if that gives the same costs. It does not for near twins, or in extreme units."""
    x, y = clouds.x, clouds.y
    is_worthwhile = x.size + y.size >= FEWEST_POINTS and max(x.points.nbytes, y.points.nbytes) <= KEPT_BYTES
    if clouds.like.dtype != torch.float64 or not is_worthwhile:
        return clouds
    coupling = clouds.coupling and clouds.coupling._replace(mass=_narrow(clouds.coupling.mass))
    narrow = Clouds(_narrow_cloud(x), _narrow_cloud(y), clouds.beta, _narrow(clouds.shift), coupling)
    probes = sphere.uniform_directions(PROBES, clouds.like, generator)
    exact, rough = costs(clouds, probes), costs(narrow, probes.float())
    # A peak can be far higher than any probe, and must not overflow.
    has_room = (exact > 1e-20) & (exact < 1e20)
    return narrow if (has_room & ((rough - exact).abs() <= AGREEMENT * exact)).all() else clouds


def _narrow(rows: Rows) -> Rows:
    return cast(rows, library(rows).float32)


def _narrow_cloud(cloud: Cloud) -> Cloud:
    weights = None if cloud.weights is None else to_tensor(cloud.weights)
    return Cloud(to_tensor(_narrow(cloud.centred(slice(None)))), weights, "")

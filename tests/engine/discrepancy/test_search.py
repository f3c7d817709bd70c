"""The default search reaches 99% of the true maximum."""

import math

import pytest
import torch
from torch.nn.functional import normalize

from engine.discrepancy import Ascent, PowerSpherical, VonMisesFisher, max_sfg, pssfg, slice_costs, ssfg


def hard_clouds(seed, d):
    """Few points, clusters, heavy tails and unequal scales, which all give f several peaks."""
    generator = torch.Generator().manual_seed(seed)
    n = (12, 60, 150)[seed % 3]

    def normal(*shape):
        return torch.randn(*shape, generator=generator)

    kinds = [
        lambda: normal(n, d) @ normal(d, d) + 0.3 * normal(d),
        lambda: (1.5 * normal(6, d)).repeat(n // 6, 1) + 0.2 * normal(n, d),
        lambda: normal(n, d),
        lambda: normal(n, d) * (0.5 * normal(n, 1)).exp(),
        lambda: normal(n, d) * torch.logspace(0, -2, d) + 0.05 * normal(d),
    ]
    return kinds[seed % 5](), kinds[seed % 5](), (0, 0.1, 0.5, 1)[seed % 4], generator


def half_sphere(d):
    if d == 2:
        angles = torch.arange(2048) * math.pi / 2048
        return torch.stack([angles.cos(), angles.sin()], 1)
    heights = (torch.arange(6000) + 0.5) / 6000
    turns, radii = torch.arange(6000) * math.pi * (3 - 5**0.5), (1 - heights**2).sqrt()
    return torch.stack([radii * turns.cos(), radii * turns.sin(), heights], 1)


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("seed", range(200, 215))
def test_against_a_dense_grid(d, seed):
    x, y, beta, generator = hard_clouds(seed, d)
    grid = half_sphere(d)
    costs = slice_costs(x, y, grid, beta)
    assert max_sfg(x, y, beta=beta, generator=generator).value >= 0.99 * costs.max()

    kappa = (3, 10, 100)[seed // 5 % 3]
    log_kernels = {ssfg: lambda t: kappa * (t - 1), pssfg: lambda t: kappa * ((1 + t) / 2).clamp(min=1e-9).log()}
    for discrepancy, log_kernel in log_kernels.items():
        found = discrepancy(x, y, kappa=kappa, beta=beta, generator=generator).locations
        cosines = torch.cat([found, grid[::5]]) @ grid.T
        weights = sum(log_kernel(side).clamp(min=-50).exp() for side in (cosines, -cosines))
        means = weights @ costs / weights.sum(1)
        assert means[0] >= 0.99 * means.max()


PLANTED = {"shift": lambda t: t + 1, "stretch": lambda t: 2 * t, "same two moments": torch.sign}


def planted(kind, d, generator):
    x = torch.randn(600, d, generator=generator)
    direction = normalize(torch.randn(d, generator=generator), dim=0)
    along = x @ direction
    return x, x + (PLANTED[kind](along) - along)[:, None] * direction, direction


@pytest.mark.parametrize("kind", PLANTED)
@pytest.mark.parametrize("d", [64, 300])
@pytest.mark.usefixtures("either_library")
def test_max_sfg_finds_a_planted_direction(kind, d, generator):
    x, y, direction = planted(kind, d, generator)
    assert max_sfg(x, y, generator=generator).value >= 0.99 * slice_costs(x, y, direction[None])[0]


@pytest.mark.parametrize("kind", ["shift", "stretch"])
@pytest.mark.parametrize("kappa", [10, 300])
@pytest.mark.parametrize(("discrepancy", "family"), [(ssfg, VonMisesFisher), (pssfg, PowerSpherical)])
def test_the_spherical_ones_find_a_planted_direction(kind, kappa, discrepancy, family, generator):
    x, y, direction = planted(kind, 64, generator)
    found = discrepancy(x, y, kappa=kappa, generator=generator).locations[0]
    found_value, planted_value = (
        slice_costs(x, y, family(location, kappa).sample((5000,), torch.Generator().manual_seed(1))).mean()
        for location in (found * (found @ direction).sign(), direction)
    )
    assert found_value >= 0.99 * planted_value


def test_a_finite_ascent_climbs_from_where_it_is_told(generator):
    x, y, direction = planted("shift", 8, generator)
    start = normalize(torch.ones(8), dim=0)
    estimate = ssfg(x, y, kappa=50, search=Ascent(20, start), generator=generator)
    assert estimate.steps == 20
    assert torch.allclose(estimate.path[0, 0], start)
    assert (estimate.locations[0] @ direction).abs() > 0.99

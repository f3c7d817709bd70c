"""The default search reaches 99% of the true maximum."""

import pytest
import torch
from torch.nn.functional import normalize

from benchmarks.search import share_of_grid_maximum
from engine.discrepancy import Ascent, PowerSpherical, Search, VonMisesFisher, max_sfg, pssfg, slice_costs, ssfg
from engine.discrepancy.clouds import prepare
from engine.discrepancy.narrowing import narrowed


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("seed", range(200, 215))
@pytest.mark.parametrize("discrepancy", [max_sfg, ssfg, pssfg])
def test_against_a_dense_grid(discrepancy, d, seed):
    assert share_of_grid_maximum(discrepancy, (3, 10, 100)[seed // 5 % 3], d, seed) >= 0.99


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


def large_clouds(generator, kind):
    x, y = torch.randn(2, 1200, 5, dtype=torch.float64, generator=generator)
    y[:, 2] *= 1.5
    twin = x.clone()
    twin[:, 2] *= 1 + 1e-9
    return {
        "plain": (x, y),
        "far and unequal": (x + 1e9, y[:900] + 1e9),
        "near twins": (x, twin),
        "huge": (1e12 * x, 1e12 * y),
        "tiny": (1e-25 * x, 1e-25 * y),
    }[kind]


@pytest.mark.usefixtures("either_library")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("kind", "dtype"),
    [(kind, torch.float32) for kind in ("plain", "far and unequal")]
    + [(kind, torch.float64) for kind in ("near twins", "huge", "tiny")],
)
def test_large_clouds_are_searched_in_float32_only_where_it_serves(kind, dtype, weighted, generator):
    x, y = large_clouds(generator, kind)
    x_weights = torch.rand(len(x), generator=generator) if weighted else None
    weights = {"x_weights": x_weights, "y_weights": None if x_weights is None else x_weights[: len(y)]}
    assert narrowed(prepare(x, y, 0.1, **weights), generator).like.dtype == dtype
    found = max_sfg(x, y, **weights, search=Search(starts=2), generator=generator)
    assert found.value == slice_costs(x, y, found.locations, **weights)[0]
    assert found.locations.norm().item() == pytest.approx(1, abs=1e-14)
    assert found.value >= 0.99 * slice_costs(x, y, torch.eye(5)[2:3], **weights)[0]

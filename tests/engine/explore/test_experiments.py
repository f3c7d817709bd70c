import numpy as np
import pytest
import torch

from engine.directions.families import FAMILIES
from engine.discrepancy import Ascent, max_sfg, sfg, slice_costs, ssfg
from engine.explore.climbing import climb
from engine.explore.curves import kappa_beta_map, mixtures_over_kappa, over_beta, over_kappa
from engine.explore.flow import flow
from engine.explore.full import full_fgw, squared_wasserstein
from engine.explore.landscape import grid_costs, landscape, spherical
from engine.explore.opened import open_slice
from engine.explore.quadrature import grid, smoothed
from engine.explore.rates import full_rates, sliced_rates
from engine.explore.scene import Scene


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kappa", [0.0, 3.0, 40.0, 600.0, 1e4])
def test_quadrature_matches_sampling(dimension, family, kappa, generator):
    scene = Scene("peaks", dimension, n=24)
    means = smoothed(grid_costs(scene, 0.3), dimension, family, kappa)
    for index in (means.argmax(), 123):
        directions = FAMILIES[family](grid(dimension).directions[index], kappa).sample((20_000,), generator)
        costs = slice_costs(*scene.clouds(), directions, 0.3)
        assert abs(means[index] - costs.mean()) < 4 * costs.std() / 20_000**0.5 + 0.003 * means.max()


@pytest.mark.parametrize("scene", [Scene(), Scene("mirror", 3), Scene("hidden", 16)])
def test_the_landscape_agrees_with_the_library(scene, generator):
    land, (x, y) = landscape(scene, 0.4, 30.0), scene.clouds()
    assert land.sfg.value == pytest.approx(
        sfg(x, y, beta=0.4, n_projections=20_000, generator=generator).value.item(),
        abs=0.03 * land.sfg.value + 3 * land.sfg.stderr,
    )
    assert land.max_sfg.value == pytest.approx(max_sfg(x, y, beta=0.4, generator=generator).value.item(), rel=0.01)
    assert land.sfg.value < land.spherical.value < land.max_sfg.value
    assert np.allclose(land.slice_costs, slice_costs(x, y, land.slices, 0.4))


@pytest.mark.parametrize("scene", [Scene("peaks", 8), Scene("rotation", 16), Scene("hidden", 64)])
@pytest.mark.parametrize("kappa", [30.0, 1e4])
def test_the_quick_search_climbs_as_high_as_the_default_one(scene, kappa, generator):
    def height(location):
        common = torch.Generator().manual_seed(1)
        return ssfg(
            *scene.clouds(), kappa=kappa, n_projections=2000, search=Ascent(0, location), generator=common
        ).value

    thorough = ssfg(*scene.clouds(), kappa=kappa, generator=generator).locations
    assert height(spherical(scene, 0.1, "vmf", kappa).location) > 0.96 * height(thorough)


def test_an_opened_slice_adds_up_to_its_cost():
    scene = Scene("mirror")
    for degrees, beta, backwards in ((0, 1.0, True), (60, 0.1, False)):
        opened = open_slice(scene, degrees, beta)
        assert opened.reversed == backwards
        assert opened.cost == pytest.approx(slice_costs(*scene.clouds(), opened.heading[None], beta).item(), abs=1e-6)
        assert np.mean((opened.a - opened.b) ** 2) == pytest.approx(opened.w[int(backwards)], rel=1e-4)


def test_the_curve_over_kappa_runs_from_sfg_to_max_sfg_within_the_inequality():
    curves = over_kappa(Scene(), n_projections=200)
    for name, curve in curves.maxima.items():
        assert curve.values[[0, -1]] == pytest.approx([curves.sfg.value, curves.max_sfg.value], rel=0.02)
        assert np.diff(curve.values[curve.at >= 1]).min() > 0
        estimates = curves.estimates[name]
        assert (np.abs(estimates.values - curve.values[::4]) < 4 * estimates.errors + 1e-3).all()
    assert (curves.lower.values <= curves.maxima["ssfg"].values).all()
    assert (curves.maxima["ssfg"].values <= curves.upper.values).all()
    assert curves.upper.values[0] == pytest.approx(np.exp(0.1) / np.i0(0.1) * curves.sfg.value)
    assert mixtures_over_kappa(Scene(), n_projections=200)["mssfg"].values[-1] < 0.95 * curves.max_sfg.value


def test_power_spherical_at_kappa_one_is_sfg_again():
    """f is even, and the density 1 + ε·θ gives each pair of opposite directions the same weight."""
    land = landscape(Scene(), kappa=1.0, family="ps")
    assert land.spherical.value == pytest.approx(land.sfg.value, rel=1e-4)


def test_beta_one_is_blind_to_a_shift_and_only_the_full_one_to_a_rotation():
    shift = over_beta(Scene("shift"))["max_sfg"].values
    assert shift[[0, -1]] == pytest.approx([0.6**2 + 1**2, 0], abs=1e-3)
    for preset in ("rotation", "mirror"):
        assert full_fgw(Scene(preset)).values[-1] == pytest.approx(0, abs=1e-6)
        assert over_beta(Scene(preset))["sfg"].values[-1] > 0.1


def test_full_fgw_has_the_slice_costs_convention():
    """For clouds on one line the unsliced cost is that line's slice."""
    scene = Scene(n=2)
    on_a_line = torch.tensor([[0.0, 0], [2, 0]]).numpy(), torch.tensor([[0.0, 0], [5, 0]]).numpy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Scene, "clouds", lambda _: on_a_line)
        curve = full_fgw.__wrapped__(scene)
    assert curve.values == pytest.approx([slice_costs(*on_a_line, [[1, 0]], beta).item() for beta in curve.at])


def test_the_map_holds_the_curves():
    chart = kappa_beta_map(Scene())
    assert chart.values[2] == pytest.approx(over_kappa(Scene(), chart.betas[2]).maxima["ssfg"].values[::2])


@pytest.mark.parametrize("scene", [Scene(), Scene(dimension=3), Scene("hidden", 8)])
def test_components_climb_but_do_not_pass_the_maximum(scene):
    climbed = climb(scene, kappa=100.0, n_components=8)
    assert climbed.mixture[-1] > 1.2 * climbed.mixture[0]
    assert climbed.heights[-1].max() == pytest.approx(climbed.best.value, rel=0.05)


def test_on_the_circle_every_component_ends_on_a_peak():
    for seed in range(8):
        climbed = climb(Scene(seed=seed), kappa=20.0)
        hills = climbed.terrain[:360]
        peaks = np.flatnonzero((hills > np.roll(hills, 1)) & (hills >= np.roll(hills, -1))) / 2
        assert np.abs((climbed.across[-1, :, None] - peaks + 90) % 180 - 90).min(1).max() < 5


def test_a_new_setting_reruns_only_the_racers_that_it_affects():
    def rerun(**settings):
        raced = flow(Scene(n=8), n_projections=10, **settings).frames
        return {name for name in raced if raced[name] is not first[name]}

    first = flow(Scene(n=8), n_projections=10).frames
    assert rerun(n_components=2) == {"mssfg", "mpssfg"}
    assert rerun(kappa=3.0) == {"ssfg", "pssfg", "mssfg", "mpssfg"}


def test_every_flow_brings_x_to_y():
    scene = Scene("rotation", n=40)
    raced = flow(scene)
    for name, distances in raced.distances.items():
        assert distances[-1] < 0.2 * distances[0]
        assert distances[7] ** 2 == pytest.approx(
            squared_wasserstein(raced.frames[name][7], scene.clouds()[1]), rel=1e-4
        )


def test_slicing_falls_as_fast_in_every_dimension_and_the_full_distance_does_not():
    assert all(-1.2 < rate.exponent < -0.6 for rate in sliced_rates("sfg").values())
    assert [rate.exponent > -0.35 for rate in full_rates().values()] == [False, True, True, True]

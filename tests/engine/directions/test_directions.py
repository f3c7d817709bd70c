import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from engine.directions.cosines import cosine_density, sample_cosines
from engine.directions.families import FAMILIES, concentrations, mean_cosine
from engine.directions.places import locations, move_nearest, place_of, sphere_mesh, unit_vectors
from engine.directions.scatter import scatter_directions
from engine.directions.timing import samplers, time_samplers

KAPPAS = st.just(0.0) | st.floats(1e-3, 1e5)


@pytest.mark.parametrize(("dimension", "kappa"), [(2, 0.3), (3, 10.0), (64, 50.0), (1024, 1e5)])
def test_the_mean_cosine_of_vmf_is_a_ratio_of_bessel_functions(dimension, kappa):
    exact = special.ive(dimension / 2, kappa) / special.ive(dimension / 2 - 1, kappa)
    assert mean_cosine("vmf", kappa, dimension) == pytest.approx(exact, abs=1e-7)


@given(KAPPAS, st.integers(2, 1024))
def test_the_same_spread_is_the_same_mean_cosine(kappa, dimension):
    matched = concentrations(kappa, dimension, same_spread=True)
    vmf, ps = (FAMILIES[name](np.ones(dimension), matched[name]).mean_cosine.item() for name in FAMILIES)
    assert ps == pytest.approx(vmf, abs=1e-6)


@given(KAPPAS, st.integers(1, 50))
def test_the_density_on_the_circle_holds_all_the_mass_however_sharp(kappa, size):
    scatter = scatter_directions(2, kappa, size, weights=(3.0,), n_samples=10)
    angles = np.unwrap(np.arctan2(*scatter.grid.T[::-1]))
    for family in scatter.families.values():
        mass = np.trapezoid(np.append(family.density, family.density[0]), np.append(angles, angles[0] + 2 * np.pi))
        assert mass == pytest.approx(1, abs=0.02)


def test_the_density_on_the_sphere_is_scipys_and_the_samples_follow_the_weights():
    scatter = scatter_directions(3, 30.0, 2, [(0, 0), (180, 0)], (3.0,), n_samples=2000)
    each = [stats.vonmises_fisher(location, 30).pdf(scatter.grid) for location in scatter.locations]
    assert scatter.families["vmf"].density == pytest.approx(0.75 * each[0] + 0.25 * each[1], rel=1e-4)
    assert (scatter.families["vmf"].samples[:, 0] > 0).mean() == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("dimension", [2, 3])
def test_samples_glide_as_kappa_moves(dimension):
    for kappa in np.geomspace(0.01, 1e5, 15):
        near, next_to_it = (scatter_directions(dimension, float(k), 5).families for k in (kappa, 1.01 * kappa))
        assert max(np.abs(near[name].samples - next_to_it[name].samples).max() for name in FAMILIES) < 0.05


@pytest.mark.parametrize("dimension", [2, 3, 1024])
@pytest.mark.parametrize("kappa", [0.0, 7.0, 1e5])
def test_the_cosine_of_power_spherical_is_a_beta_variable(dimension, kappa):
    curve, half = cosine_density("ps", kappa, dimension), (dimension - 1) / 2
    assert curve.density == pytest.approx(stats.beta(half + kappa, half, -1, 2).pdf(curve.cosines), rel=1e-2)


@pytest.mark.parametrize("dimension", [5, 300])
def test_the_histogram_lies_under_its_density(dimension):
    for family in sample_cosines(dimension, 20.0, n_samples=2000).families.values():
        middles, widths = (family.bin_edges[1:] + family.bin_edges[:-1]) / 2, np.diff(family.bin_edges)
        assert np.abs(family.histogram - np.interp(middles, family.exact.cosines, family.exact.density)) @ widths < 0.12
        assert (family.histogram * middles) @ widths == pytest.approx(family.mean_by_dimension[dimension], abs=0.02)


def test_the_timed_samplers_draw_what_they_are_named_for():
    for name, draw in samplers(8, 10.0, 4000).items():
        cosines = np.asarray(draw()).sum(1) / 8**0.5
        assert cosines.mean() == pytest.approx(mean_cosine(name.partition("_")[0], 10.0, 8), abs=0.015)
    assert all(len(seconds) >= 3 for seconds in time_samplers(2, 0.0, 10).values())


@given(st.integers(-179, 180), st.integers(-89, 89))
def test_a_place_comes_back_from_its_vector(longitude, latitude):
    assert place_of(unit_vectors([(longitude, latitude)], 3)[0]) == (longitude, latitude)


def test_the_nearest_location_moves():
    assert move_nearest(locations(3, 2, [(0, 0)]), (-1, 0.2), (0, 5)) == [(0, 0), (90, 0), (285, 25)]


def test_the_mesh_faces_outwards_and_is_closed():
    vertices, triangles = sphere_mesh(1500)
    assert np.linalg.det(vertices[triangles]).sum() / 6 == pytest.approx(4 / 3 * np.pi, rel=0.01)


def test_only_the_circle_and_the_sphere_can_be_drawn():
    with pytest.raises(ValueError, match="dimension"):
        scatter_directions(4, 1.0)

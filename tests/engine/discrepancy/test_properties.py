"""What the theory says of the six."""

import math

import numpy as np
import ot
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize
from torch.testing import assert_close

from engine.discrepancy import Ascent, VonMisesFisher, max_sfg, mpssfg, mssfg, pssfg, sfg, slice_costs, ssfg

each_discrepancy = pytest.mark.parametrize("discrepancy", [sfg, max_sfg, ssfg, pssfg, mssfg, mpssfg])


def value(discrepancy, x, y, **options):
    many = {} if discrepancy is max_sfg else {"n_projections": 20_000}
    return discrepancy(x, y, generator=torch.Generator().manual_seed(0), **many | options).value.item()


@pytest.mark.parametrize("spherical", [ssfg, pssfg])
def test_kappa_carries_sfg_to_max_sfg(spherical, pair):
    low, high = value(sfg, *pair), value(max_sfg, *pair)
    curve = [value(spherical, *pair, kappa=kappa) for kappa in (0, 4, 20, 100, 1e6)]
    assert curve[0] == pytest.approx(low, rel=0.03)
    assert curve[-1] == pytest.approx(high, rel=1e-3)
    assert curve == sorted(curve)
    assert low < curve[1] < curve[-2] < high


@pytest.mark.parametrize("kappa", [0.2, 1, 5])
def test_the_papers_inequality_needs_the_spheres_area(pair, kappa):
    c_d = VonMisesFisher([1.0, 0, 0], kappa).log_prob([0.0, 1, 0]).exp().item()
    plain, spherical = value(sfg, *pair), value(ssfg, *pair, kappa=kappa)
    assert math.exp(-kappa) * c_d * 4 * math.pi * plain <= spherical <= math.exp(kappa) * c_d * 4 * math.pi * plain
    assert spherical > math.exp(kappa) * c_d * plain


@each_discrepancy
def test_symmetric_and_zero_on_equal_clouds(discrepancy, pair):
    x, y = pair
    assert value(discrepancy, x, y[:25]) == pytest.approx(value(discrepancy, y[:25], x), rel=1e-3)
    same = x.clone().requires_grad_()
    estimate = discrepancy(same, x)
    assert estimate.value == 0
    assert not torch.autograd.grad(estimate.value, same)[0].any()
    assert 0 <= value(discrepancy, x, x.flip(0)) < 1e-20


@given(st.integers(0, 10**6), st.floats(0, 1), st.lists(st.integers(1, 12), min_size=3, max_size=3))
def test_each_slice_is_non_negative_symmetric_and_even(seed, beta, sizes):
    generator = torch.Generator().manual_seed(seed)
    x, y, directions = (torch.randn(size, 3, generator=generator, dtype=torch.float64) for size in sizes)
    directions = normalize(directions)
    costs = slice_costs(x, y, directions, beta)
    assert (costs >= 0).all()
    assert_close(slice_costs(y, x, directions, beta), costs)
    assert_close(slice_costs(x, y, -directions, beta), costs)
    assert_close(slice_costs(x + 7, y + 7, directions, beta), costs)


@given(st.integers(0, 10**6), st.floats(0, 1), st.integers(1, 12))
def test_each_slice_has_the_weak_triangle_inequality(seed, beta, size):
    generator = torch.Generator().manual_seed(seed)
    x, y, directions = torch.randn(3, size, 3, generator=generator, dtype=torch.float64)
    z, directions = (x + 3 * y) / 2, normalize(directions)
    direct, *legs = (slice_costs(*ends, directions, beta) for ends in ((x, 3 * y), (x, z), (z, 3 * y)))
    assert (direct <= 2 * sum(legs) * (1 + 1e-9)).all()


@each_discrepancy
def test_the_weak_triangle_inequality(discrepancy, pair):
    x, y = pair
    z = (x + y) / 2
    assert value(discrepancy, x, y) <= 2 * (value(discrepancy, x, z) + value(discrepancy, z, y))


def test_beta_one_ignores_shifts_and_negation_but_not_rotation(pair):
    y = pair[1]
    assert value(max_sfg, y, 5 - y, beta=1) < 1e-20
    assert value(sfg, y, y.roll(1, 1), beta=1) > 1


def decay(discrepancy, draw, d, sizes=(32, 512), repeats=12):
    """The exponent of n in the mean value between two samples of one distribution."""
    generator = torch.Generator().manual_seed(0)
    means = [np.mean([discrepancy(*draw(2, n, d, generator=generator)) for _ in range(repeats)]) for n in sizes]
    return math.log(means[1] / means[0]) / math.log(sizes[1] / sizes[0])


@pytest.mark.parametrize("d", [2, 16, 128])
def test_no_curse_of_dimensionality(d):
    def sliced(x, y):
        return value(ssfg, x, y, n_projections=50, search=Ascent())

    assert decay(sliced, torch.rand, d) < -0.5
    assert -1.2 < decay(sliced, torch.randn, d) < -0.7


def test_the_full_wasserstein_distance_has_the_curse():
    assert -0.25 < decay(lambda x, y: ot.emd2([], [], ot.dist(x, y).double().numpy()), torch.rand, 16, repeats=2) < -0.1


@pytest.mark.parametrize(("mixture", "single"), [(mssfg, ssfg), (mpssfg, pssfg)])
def test_at_its_maximum_a_mixture_is_the_weighted_sum(mixture, single, pair):
    expected = 0.25 * value(single, *pair, kappa=3) + 0.75 * value(single, *pair, kappa=80)
    assert value(mixture, *pair, kappa=[3, 80], mixture_weights=[1, 3]) == pytest.approx(expected, rel=0.01)


def test_after_a_finite_ascent_components_sit_on_different_peaks():
    cross = torch.tensor([[3.0, 0], [-3, 0], [0, 2.7], [0, -2.7]])
    options = {"beta": 1, "kappa": 200}
    finite = mssfg(
        cross, [[0, 0]], n_components=20, search=Ascent(30), generator=torch.Generator().manual_seed(0), **options
    )
    on_first, on_second = (finite.locations.abs() > 0.99).sum(0).tolist()
    assert min(on_first, on_second) > 0
    assert on_first + on_second == 20
    assert finite.path.shape == (31, 20, 2)
    assert finite.value < 0.95 * value(ssfg, cross, [[0, 0]], **options)

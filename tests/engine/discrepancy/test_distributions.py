import math

import numpy as np
import pytest
import torch
from scipy import integrate, special, stats
from torch.nn.functional import normalize
from torch.testing import assert_close

from engine.discrepancy import PowerSpherical, SphericalMixture, VonMisesFisher

each_family = pytest.mark.parametrize("family", [VonMisesFisher, PowerSpherical])
DIMENSIONS, KAPPAS = [2, 3, 8, 128, 1024], [0, 1e-4, 1.7, 50, 1e3, 1e6]


def axis(d, dtype=torch.float64):
    return torch.eye(d, dtype=dtype)[0]


def log_bessel(order, kappa):
    """log I. SciPy's underflows for a large order, where the series converges quickly."""
    if (scaled := special.ive(order, kappa)) > 1e-280:
        return math.log(scaled) + kappa
    k = np.arange(2000)
    return special.logsumexp(
        (2 * k + order) * math.log(kappa / 2) - special.gammaln(k + 1) - special.gammaln(k + order + 1)
    )


def closed_form(family, d, kappa):
    """The log-density at the mode, and E[t]."""
    if family is VonMisesFisher and kappa:
        log_i = log_bessel(d / 2 - 1, kappa)
        log_c = (d / 2 - 1) * math.log(kappa) - d / 2 * math.log(2 * math.pi) - log_i
        return log_c + kappa, math.exp(log_bessel(d / 2, kappa) - log_i)
    q = (d - 1) / 2
    p = q + kappa
    log_n = (p + q) * math.log(2) + q * math.log(math.pi) + math.lgamma(p) - math.lgamma(p + q)
    return kappa * math.log(2) - log_n, (p - q) / (p + q)


@each_family
@pytest.mark.parametrize("d", DIMENSIONS)
def test_normaliser_and_mean_match_the_closed_forms(family, d):
    for kappa in KAPPAS:
        log_density, mean_cosine = closed_form(family, d, kappa)
        distribution = family(axis(d), kappa)
        assert distribution.log_prob(axis(d)).item() == pytest.approx(log_density, abs=1e-6)
        assert distribution.mean[0].item() == pytest.approx(mean_cosine, abs=1e-6)


def test_a_normaliser_where_bessel_functions_underflow():
    assert VonMisesFisher(axis(128), 1.7).log_prob(torch.eye(128)[1]).item() == pytest.approx(127.042168, abs=1e-6)


@each_family
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("d", DIMENSIONS)
def test_samples_are_unit_vectors_with_the_right_mean(family, dtype, d, generator):
    loc = normalize(torch.randn(d, generator=generator, dtype=dtype), dim=0)
    for kappa in KAPPAS:
        samples = family(loc, kappa).rsample((1000,), generator=generator)
        assert samples.dtype == dtype
        assert (samples.double().norm(dim=1) - 1).abs().max() < 1e-5
        drops = (samples.double() - loc).square().sum(1) / 2
        assert abs(drops.mean() - (1 - closed_form(family, d, kappa)[1])) < 4.5 * drops.std() / 1000**0.5


@pytest.mark.parametrize(("d", "kappa"), [(2, 0.5), (2, 1e4), (3, 10), (8, 10), (64, 300)])
def test_vmf_matches_scipy(d, kappa, generator):
    loc = normalize(torch.randn(d, generator=generator, dtype=torch.float64), dim=0)
    ours, peer = VonMisesFisher(loc, kappa), stats.vonmises_fisher(loc.numpy(), kappa)
    samples, theirs = ours.sample((5000,), generator=generator), peer.rvs(5000, random_state=0)
    assert_close(ours.log_prob(samples).numpy(), peer.logpdf(samples.numpy()), atol=1e-6, rtol=0)
    for view in (loc.numpy(), np.eye(d)[0], np.eye(d)[-1]):
        assert stats.ks_2samp(samples.numpy() @ view, theirs @ view).pvalue > 1e-3


@pytest.mark.parametrize(("d", "kappa"), [(2, 0.3), (3, 10), (8, 0), (64, 1e6), (1024, 50)])
def test_power_spherical_matches_scipys_beta(d, kappa, generator):
    samples = PowerSpherical(axis(d, torch.float32), kappa).sample((3000,), generator=generator).double()
    quarter_chords = (samples - axis(d)).square().sum(1) / 4
    assert stats.kstest(quarter_chords, stats.beta((d - 1) / 2, (d - 1) / 2 + kappa).cdf).pvalue > 1e-3


@each_family
def test_float32_log_prob_survives_a_huge_kappa(family, generator):
    loc = normalize(torch.randn(8, generator=generator), dim=0)
    single = family(loc, 1e6)
    samples = single.sample((100,), generator=generator)
    assert_close(single.log_prob(samples).double(), family(loc.double(), 1e6).log_prob(samples), atol=1e-3, rtol=0)


def test_power_spherical_at_its_antipode():
    assert PowerSpherical(axis(3), 2.0).log_prob(-axis(3)) == -math.inf
    assert PowerSpherical(axis(3), 0.0).log_prob(-axis(3)).item() == pytest.approx(-math.log(4 * math.pi))


@each_family
@pytest.mark.parametrize("loc", [[1, 0], [0, -1], [1, 0, 0], [-1, 0, 0], [1, 1e-7, 0], [0, 0, 1e-7, 1]])
def test_locations_on_an_axis_are_not_singular(family, loc, generator):
    loc = torch.tensor(loc, dtype=torch.float32, requires_grad=True)
    samples = family(loc, 5.0).rsample((100_000,), generator=generator)
    assert (samples.norm(dim=1) - 1).abs().max() < 1e-4
    samples.mean(0).sum().backward()
    # E[θ] = E[t]·ε, so the gradient is E[t] times the part of (1, …, 1) across ε.
    expected = closed_form(family, len(loc), 5.0)[1] * (1 - loc.sum() * loc).detach()
    assert_close(loc.grad, expected, atol=0.03, rtol=0)


@each_family
def test_samples_and_log_prob_match_finite_differences(family, generator):
    loc = torch.randn(2, 4, generator=generator, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda loc: family(loc, [1, 30]).rsample((3,), torch.Generator().manual_seed(1)), loc
    )
    assert torch.autograd.gradcheck(lambda loc: family(loc, [1, 30]).log_prob(axis(4)), loc)


@each_family
def test_samples_glide_as_kappa_moves(family):
    near, nearer = (family(axis(3), kappa).sample((500,), torch.Generator().manual_seed(0)) for kappa in (10, 10.1))
    assert 0 < (near - nearer).norm(dim=1).max() < 0.02


@each_family
def test_batches_broadcast_as_in_torch(family, generator):
    kappas = torch.tensor([[0.0], [4.0], [200.0]])
    distribution = family(torch.eye(5)[:2], kappas)
    samples = distribution.sample((4000,), generator=generator)
    assert (distribution.batch_shape, samples.shape) == ((3, 2), (4000, 3, 2, 5))
    assert_close(distribution.concentration, kappas.expand(3, 2))
    assert_close(samples.mean(0), distribution.mean, atol=0.03, rtol=0)
    assert_close(distribution.log_prob(samples)[:, 1, 1], family(torch.eye(5)[1], 4).log_prob(samples[:, 1, 1]))
    assert distribution.expand((7, 3, 2)).sample().shape == (7, 3, 2, 5)
    assert family(torch.eye(5)[:2], 3).expand((4, 2)).sample().shape == (4, 2, 5)


@each_family
def test_a_mixture_is_the_weighted_sum_of_its_components(family, generator):
    loc = torch.tensor([[1.0, 0], [0, 1], [-1, 0]], dtype=torch.float64, requires_grad=True)
    mixture = SphericalMixture(family(loc, [3, 40, 9]), [1, 3, 0])
    samples, owners = mixture.rsample_with_components((20_000,), generator)
    assert owners.bincount(minlength=3).tolist() == pytest.approx([5000, 15_000, 0], rel=0.04)

    angles = torch.linspace(-math.pi, math.pi, 4001, dtype=torch.float64)
    density = mixture.log_prob(torch.stack([angles.cos(), angles.sin()], 1)).exp().detach()
    levels = integrate.cumulative_trapezoid(density, angles, initial=0)
    assert levels[-1] == pytest.approx(1)
    drawn = torch.atan2(samples[:, 1], samples[:, 0]).detach()
    assert stats.kstest(drawn, lambda angle: np.interp(angle, angles, levels)).pvalue > 1e-3
    assert_close(
        *(torch.autograd.grad(mean.sum(), loc, retain_graph=True) for mean in (samples.mean(0), mixture.mean)),
        atol=0.02,
        rtol=0,
    )
    assert mixture.sample().shape == (2,)


@each_family
@pytest.mark.parametrize(
    ("loc", "kappa", "name"),
    [
        ([1.0, 0], -1, "concentration"),
        ([1.0, 0], math.nan, "concentration"),
        ([1.0, 0], math.inf, "concentration"),
        ([1.0, 0], torch.tensor(2.0, requires_grad=True), "concentration"),
        (torch.eye(3), [1, 2], "concentration"),
        ([0.0, 0], 1, "loc"),
        ([math.nan, 0], 1, "loc"),
        ([1.0], 1, "loc"),
    ],
)
def test_bad_arguments_are_named(family, loc, kappa, name):
    with pytest.raises(ValueError, match=f"^{name}"):
        family(loc, kappa)


@pytest.mark.parametrize("value", [[2.0, 0], [1.0, 0, 0]])
def test_log_prob_refuses_points_off_the_sphere(value):
    with pytest.raises(ValueError, match=r"^value"):
        VonMisesFisher([1.0, 0], 1).log_prob(value)

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.models.autoencoder import Autoencoder
from engine.models.priors import FittedMixture
from engine.models.refit import fit_mixture
from engine.training.learner import Learner

MEANS = torch.tensor([[-6.0, 0.0], [6.0, 1.0]])
ROOTS = torch.tensor([[[1.0, 0.0], [0.9, 0.3]], [[0.5, 0.0], [-1.0, 0.2]]])
COVARIANCES = ROOTS @ ROOTS.mT


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


def learner(dataset, **settings):
    config = RunConfig(**{"steps": 4, "batch_size": 50} | settings)
    return Learner(config, Autoencoder(config, dataset.spec, dataset.train), dataset.train)


def trained(dataset, **settings):
    found = learner(dataset, **settings)
    for _ in range(found.config.steps):
        found.step()
    return found


def test_samples_have_each_components_covariance(generator):
    z = FittedMixture(MEANS, ROOTS).sample(20_000, generator)
    for side, covariance in zip((z[:, 0] < 0, z[:, 0] > 0), COVARIANCES, strict=True):
        assert side.float().mean() == pytest.approx(0.5, abs=0.02)
        torch.testing.assert_close(z[side].T.cov(), covariance, atol=0.05, rtol=0)


def test_the_density_is_scipys(generator):
    z = 3 * torch.randn(10, 2, generator=generator)
    each = [multivariate_normal(mean, c).logpdf(z) for mean, c in zip(MEANS.numpy(), COVARIANCES.numpy(), strict=True)]
    np.testing.assert_allclose(FittedMixture(MEANS, ROOTS).log_prob(z), logsumexp(each, axis=0, b=0.5), rtol=1e-4)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-3, 5), (1e4, -1e5)])
def test_a_known_mixture_is_found_in_any_units(generator, scale, shift):
    codes = scale * FittedMixture(MEANS, ROOTS).sample(4000, generator, balanced=True) + shift
    means, roots = fit_mixture(codes, 2, generator).components()
    order = means[:, 0].argsort()
    torch.testing.assert_close((means[order] - shift) / scale, MEANS, atol=0.08, rtol=0)
    torch.testing.assert_close((roots @ roots.mT)[order] / scale**2, COVARIANCES, atol=0.1, rtol=0)


def test_equal_components_share_out_unequal_clusters(generator):
    codes = torch.randn(2000, 2, generator=generator) + 12 * (torch.arange(2000) < 200)[:, None]
    samples = fit_mixture(codes, 10, generator).sample(5000, generator)
    assert (samples.sum(1) > 12).float().mean() == pytest.approx(0.1, abs=0.02)


@given(distinct=st.integers(1, 30), size=st.integers(1, 4), count=st.integers(1, 5), seed=st.integers(0, 99))
def test_repeated_and_flat_codes_give_proper_gaussians(distinct, size, count, seed):
    generator = torch.Generator().manual_seed(seed)
    codes = torch.randn(distinct, size, generator=generator)[torch.arange(60) % distinct]
    codes[:, -1] = 0
    means, roots = fit_mixture(codes, count, generator).components()
    assert means.isfinite().all()
    assert (torch.linalg.eigvalsh(roots.double()) > 0).all()


@pytest.mark.parametrize("model", ["s-drae", "vae", "vampprior"])
def test_the_last_step_refits_and_changes_nothing_else(digits, model):
    plain, refitted = (trained(digits, model=model, refit_components=count).model for count in (0, 3))
    torch.testing.assert_close(plain.decoder.state_dict(), refitted.decoder.state_dict(), atol=0, rtol=0)
    with torch.no_grad():
        codes = refitted.posterior(digits.train[:])[0]
    assert refitted.prior.roots.shape == (3, codes.shape[1], codes.shape[1])
    torch.testing.assert_close(
        refitted.prior.means.mean(0), codes.mean(0), atol=0.1 * refitted.is_gaussian + 1e-4, rtol=0
    )


@pytest.mark.parametrize("stop", [3, 4])
def test_a_checkpoint_before_or_after_the_refit_ends_in_the_same_state(digits, stop):
    whole, first, second = trained(digits, refit_components=3), *(learner(digits, refit_components=3) for _ in "ab")
    for _ in range(stop):
        first.step()
    second.restore(first.state())
    for _ in range(stop, 4):
        second.step()
    torch.testing.assert_close(second.state(), whole.state(), atol=0, rtol=0)


def test_the_l1_term_is_reported_and_weighted(digits):
    start = learner(digits, l1_weight=0.5, batch_size=8192)
    with torch.no_grad():
        error = (start.model.reconstruct(digits.train[:]) - digits.train[:]).abs().sum().item() / len(digits.train)
    start.step()
    terms = start.take_terms()
    assert terms["l1"] == pytest.approx(error, rel=1e-4)
    others = terms["reconstruction"] + start.config.reg_weight * terms["regulariser"]
    assert terms["loss"] == pytest.approx(others + 0.5 * error, rel=1e-4)


def test_a_prior_that_would_copy_the_examples_is_refused_before_training(digits):
    with pytest.raises(ValueError, match="enough for refit_components up to 91, not 92"):
        learner(digits, refit_components=92, latent_size=5)


@pytest.mark.parametrize(("size", "most"), [(64, 64), (129, 0)])
def test_a_refit_that_would_take_too_long_is_refused(size, most):
    assert RunConfig(refit_components=most, latent_size=size).refit_components == most
    with pytest.raises(ValueError, match=f"can be {most} at most"):
        RunConfig(refit_components=most + 1, latent_size=size)

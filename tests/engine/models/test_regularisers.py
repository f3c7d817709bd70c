import numpy as np
import ot
import pytest
import torch
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal, kl_divergence

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.discrepancy import MaxSFGLoss, MPSSFGLoss, MSSFGLoss, PSSFGLoss, SFGLoss, SSFGLoss
from engine.evaluation.latent import prior_mismatch
from engine.models import regularisers
from engine.models.autoencoder import Autoencoder
from engine.models.priors import LearnedMixture, StandardNormal
from engine.models.regularisers import Codes, build_regulariser
from engine.models.table import MODELS
from engine.training.learner import Learner


def seeded(seed=1):
    return torch.Generator().manual_seed(seed)


def codes(n=12, d=3):
    generator = seeded(0)
    mean, noise = torch.randn(2, n, d, generator=generator)
    std = 0.2 + torch.rand(n, d, generator=generator)
    return Codes(mean + std * noise, mean, std)


def value(model, batch, prior, **settings):
    return build_regulariser(RunConfig(model=model, **settings))(batch, prior, seeded())


@pytest.fixture
def mixture():
    prior = LearnedMixture(4, 3, seeded(2))
    prior.means.data *= 4
    return prior


def test_the_mixture_s_density_and_samples_are_torch_s(mixture):
    means, stds = mixture.components()
    oracle = MixtureSameFamily(Categorical(torch.ones(4)), Independent(Normal(means, stds), 1))
    torch.testing.assert_close(mixture.log_prob(codes().z), oracle.log_prob(codes().z))
    for balanced in False, True:
        drawn = mixture.sample(40_000, seeded(), balanced)
        torch.testing.assert_close(drawn.mean(0), oracle.mean, atol=0.03, rtol=0)
        torch.testing.assert_close(drawn.var(0), oracle.variance, atol=0, rtol=0.03)


def test_the_exact_kl_is_torch_s_and_the_sampled_one_agrees():
    batch, prior = codes(40_000), StandardNormal(3)
    expected = kl_divergence(Normal(batch.mean, batch.std), Normal(0, 1)).sum(1).mean()
    torch.testing.assert_close(value("vae", batch, prior), expected)
    torch.testing.assert_close(value("gmvae", batch, prior), expected, atol=0.03, rtol=0)


def test_mmd_is_its_definition():
    batch, prior = codes(), StandardNormal(3)
    x, y = batch.z.double().numpy(), prior.sample(12, seeded()).double().numpy()

    def k(a, b):
        return sum(6 * s / (6 * s + ((a - b) ** 2).sum()) for s in (0.1, 0.2, 0.5, 1, 2, 5, 10))

    within = np.mean([k(x[i], x[j]) + k(y[i], y[j]) for i in range(12) for j in range(12) if i != j])
    assert float(value("wae", batch, prior)) == pytest.approx(
        within - 2 * np.mean([k(a, b) for a in x for b in y]), 1e-4
    )


@pytest.mark.parametrize("beta", [0.001, 0.1, 0.5])
def test_hierarchical_fgw_is_near_pot_s_exact_solver(mixture, beta):
    batch = codes(40)
    ours, theirs = (torch.cat(pair, 1).detach().double().numpy() for pair in (batch[1:], mixture.components()))
    exact = ot.fused_gromov_wasserstein2(ot.dist(ours, theirs), ot.dist(ours), ot.dist(theirs), alpha=beta)
    assert value("prae", batch, mixture, beta=beta).item() == pytest.approx(exact, rel=0.1)


def test_hierarchical_fgw_holds_its_coupling_fixed_for_the_gradient(mixture, monkeypatch):
    batch, plans = codes(), []
    solve = regularisers.fused_coupling
    monkeypatch.setattr(regularisers, "fused_coupling", lambda *costs: plans.append(solve(*costs)) or plans[0])
    found = value("prae", batch, mixture, beta=0.3)
    plan, x, y = plans[0].detach(), torch.cat(batch[1:], 1), torch.cat(mixture.components(), 1)
    torch.testing.assert_close(plan.sum(0), torch.full((4,), 1 / 4))
    torch.testing.assert_close(plan.sum(1), torch.full((12,), 1 / 12), atol=0.02, rtol=0)

    def squared(a, b):
        return (a[:, None] - b).square().sum(2)

    gaps = (squared(x, x)[:, None, :, None] - squared(y, y)[None, :, None, :]).square()
    expected = 0.7 * (squared(x, y) * plan).sum() + 0.3 * torch.einsum("ijkl,ij,kl", gaps, plan, plan)
    torch.testing.assert_close(found, expected)
    slopes = (torch.autograd.grad(each, mixture.means) for each in (found, expected))
    torch.testing.assert_close(*slopes, rtol=1e-3, atol=1e-4)


ASCENT = {"beta": 0.3, "steps": 2, "restart": True}
SLICING = ASCENT | {"kappa": 4, "n_projections": 20}


@pytest.mark.parametrize(
    ("model", "loss"),
    {
        "swae": SFGLoss(beta=0, n_projections=20),
        "drae": SFGLoss(beta=0.3, n_projections=20),
        "m-drae": MaxSFGLoss(**ASCENT),
        "s-drae": SSFGLoss(**SLICING),
        "ps-drae": PSSFGLoss(**SLICING),
        "ms-drae": MSSFGLoss(**SLICING, n_components=3),
        "mps-drae": MPSSFGLoss(**SLICING, n_components=3),
    }.items(),
)
def test_a_sliced_model_uses_its_own_discrepancy_and_teaches_the_prior(model, loss, mixture):
    settings = {"beta": 0.3, "kappa": 4, "n_projections": 20, "n_components": 3}
    found = value(model, codes(), mixture, **settings, ascent_steps=2, ascent_restart=True)
    generator = seeded()
    assert found == loss(codes().z, mixture.sample(12, generator, balanced=True), generator=generator)
    assert all(slope.abs().sum() > 0 for slope in torch.autograd.grad(found, list(mixture.parameters())))


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


@pytest.mark.parametrize("name", MODELS)
def test_the_regulariser_brings_the_codes_closer_to_the_prior(name, digits):
    """The measure has no unit, so codes and prior cannot pass by shrinking together."""

    def mismatch(**settings):
        config = RunConfig(model=name, steps=150, batch_size=100, **settings)
        model = Autoencoder(config, digits.spec, digits.train)
        learner = Learner(config, model, digits.train)
        for _ in range(config.steps):
            learner.step()
        return prior_mismatch(model, digits.train)

    regularised, free = mismatch(), mismatch(reg_weight=0)
    assert regularised < free / 3

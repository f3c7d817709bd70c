import math

import ot
import pytest
import torch
from torch.distributions import Categorical, Independent, MixtureSameFamily, MultivariateNormal, Normal, kl_divergence

from engine.bounds.gaussians import distance_to_prior, kl_to_prior


def gaussians(count, generator):
    return 2 * torch.randn(count, 3, generator=generator), 0.2 + torch.rand(count, 3, generator=generator)


def test_kl_to_one_gaussian_is_exact(generator):
    posteriors, prior = gaussians(20, generator), gaussians(1, generator)
    exact = kl_divergence(Normal(*posteriors), Normal(*prior)).sum(1)
    torch.testing.assert_close(kl_to_prior(*posteriors, *prior).float(), exact)


def test_kl_to_a_mixture_worked_by_hand():
    # The KLs to the components are 0 and 2.
    kl = kl_to_prior(torch.zeros(1, 1), torch.ones(1, 1), torch.tensor([[0.0], [2.0]]), torch.ones(2, 1))
    assert kl.item() == pytest.approx(-math.log((1 + math.exp(-2)) / 2))


def test_kl_to_a_mixture_is_an_upper_bound(generator):
    (mean, std), prior = gaussians(20, generator), gaussians(4, generator)
    mixture = MixtureSameFamily(Categorical(torch.ones(4)), Independent(Normal(*prior), 1))
    z = mean + std * torch.randn(5000, 20, 3, generator=generator)
    ratios = Normal(mean, std).log_prob(z).sum(-1) - mixture.log_prob(z)
    assert (kl_to_prior(mean, std, *prior) >= ratios.mean(0) - 4 * ratios.std(0) / math.sqrt(5000)).all()


def test_distance_to_the_standard_prior_worked_by_hand():
    mean, std = torch.tensor([[3.0], [0.0]]), torch.tensor([[5.0], [2.0]])
    assert distance_to_prior(mean, std, torch.zeros(1, 1), torch.ones(1, 1)) == pytest.approx(3)


def test_distance_to_a_mixture_fills_each_component_and_not_just_the_nearest():
    mean, components = torch.tensor([[0.0], [1.0]]), torch.tensor([[0.0], [10.0]])
    assert distance_to_prior(mean, torch.ones(2, 1), components, torch.ones(2, 1)) == pytest.approx(4.5)


def test_full_covariances_against_torch_and_pot(generator):
    mean, std = (values.double() for values in gaussians(1, generator))
    centre, root = (torch.randn(shape, generator=generator).double() for shape in [(1, 3), (1, 3, 3)])
    ours, theirs = std.square().diag_embed(), root @ root.mT
    exact = kl_divergence(MultivariateNormal(mean, ours), MultivariateNormal(centre, theirs))
    torch.testing.assert_close(kl_to_prior(mean, std, centre, root), exact)
    distance = distance_to_prior(mean, std, centre, root)
    assert distance == pytest.approx(math.hypot((mean - centre).norm(), (std.diag_embed() - root).norm()))
    assert distance >= ot.gaussian.bures_wasserstein_distance(mean[0], centre[0], ours[0], theirs[0])


def test_diagonal_roots_are_the_same_as_deviations(generator):
    posteriors, (centres, stds) = gaussians(20, generator), gaussians(4, generator)
    for measure in kl_to_prior, distance_to_prior:
        torch.testing.assert_close(
            measure(*posteriors, centres, stds.diag_embed()), measure(*posteriors, centres, stds)
        )

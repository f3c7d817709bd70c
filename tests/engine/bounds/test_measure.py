import math

import pytest
import torch

from engine.bounds import claims
from engine.bounds.measure import Vae, choose_noise, measure, measure_baselines

# On points of [0, 1]², with the posterior N(2x, 0.5²) and a decoder that always gives the origin.
BLIND = Vae(lambda x: (2 * x, torch.full_like(x, 0.5)), lambda z: 0 * z, encoder_constant=2, decoder_constant=0)
# A perfect deterministic autoencoder.
PERFECT = Vae(lambda x: (x, None), lambda z: z.clamp(0, 1), encoder_constant=1, decoder_constant=1)
DIAMETER = math.sqrt(2)


@pytest.fixture
def sample():
    return torch.rand(300, 2, generator=torch.Generator().manual_seed(5))


def test_the_statistics_worked_by_hand(generator):
    points = torch.tensor([[0.0, 0.0], [0.6, 0.8]])
    found = measure(BLIND, points, diameter=DIAMETER, generator=generator)
    assert found.summary.model_dump() == pytest.approx(
        {
            "n": 2,
            "loss": 0.5,
            "mean_kl": 1 + (0.25 - 1 + 2 * math.log(2)),
            "prior_distance": (math.sqrt(0.5) + math.sqrt(4.5)) / 2,
            "max_std": 0.5,
            "encoder_constant": 2,
            "decoder_constant": 0,
        }
    )
    assert (found.losses.variance, found.generation.mean, found.sampled_encoder_constant) == pytest.approx(
        (0.5, 0.5, 2)
    )
    assert found.pictures.posterior_distances == pytest.approx([2])


def test_regeneration_is_certified_only_with_training_points(sample, generator):
    def certified(**more):
        found = measure(BLIND, sample, diameter=DIAMETER, generator=generator, **more)
        return [claim.quantity for claim in claims(found) if claim.method == "held-out"]

    assert certified() == ["reconstruction", "generation"]
    assert certified(training=sample / 2) == ["reconstruction", "regeneration", "generation"]


def test_the_two_senses_of_regeneration_decode_different_points(sample, generator):
    found = measure(PERFECT, sample, diameter=DIAMETER, generator=generator, training=0 * sample, noise=1e-6)
    assert found.training_regeneration.mean == pytest.approx(sample.norm(dim=1).mean().item())
    assert 0.02 < found.sample_regeneration.mean < 0.15


def test_the_noise_enters_the_published_bounds_and_not_the_certificate(sample, generator):
    found = measure(PERFECT, sample, diameter=DIAMETER, generator=generator, noise=0.01)
    assert found.summary.loss == pytest.approx(0.01 * math.sqrt(math.pi / 2), rel=0.1)
    assert (found.losses.mean, found.noise) == (0, 0.01)


def test_the_noise_trades_the_loss_against_kl(sample, generator):
    cheap_kl, dear_kl = (choose_noise(PERFECT, sample, width=width, generator=generator) for width in (0.01, 100))
    assert (cheap_kl, dear_kl) == (1 / 32, 1)
    assert choose_noise(BLIND, sample, width=1, generator=generator) is None


def test_generated_points_take_their_components_independently(generator):
    """Drawn by component, half of them would always lie in each, and McDiarmid's inequality would not apply."""
    prior = torch.tensor([[0.0], [1.0]]), torch.full((2, 1), 1e-6)
    vae = Vae(PERFECT.posterior, PERFECT.decode, 1, 1, prior)
    shares = [
        measure(vae, torch.zeros(100, 1), diameter=1, generator=generator, noise=1).generation.mean for _ in range(60)
    ]
    assert torch.tensor(shares).std().item() == pytest.approx(0.05, rel=0.3)


def test_the_baselines_of_a_uniform_sample(sample, generator):
    found = measure_baselines(sample, torch.rand(300, 2, generator=generator), generator)
    assert found.mean_losses.mean == pytest.approx(0.3826, abs=0.02)
    assert max(found.noise.mean, found.real.mean) < 0.1


@pytest.mark.parametrize(
    ("vae", "cause"),
    [
        (PERFECT, "needs a noise"),
        (Vae(lambda x: (x, x - 1), PERFECT.decode, 1, 1), "log-variance"),
        (Vae(BLIND.posterior, lambda z: z + 9, 2, 1), "in the domain"),
    ],
)
def test_a_model_that_would_void_the_bounds_is_refused(vae, cause, sample, generator):
    with pytest.raises(ValueError, match=cause):
        measure(vae, sample, diameter=DIAMETER, generator=generator)

"""From an autoencoder and a sample to the statistics of all its bounds. It takes anyone's model, as two functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.bounds.certificates import BLOCK_SIZE, summarise_losses, summarise_transport
from engine.bounds.gaussians import distance_to_prior, kl_to_prior
from engine.bounds.lipschitz import sampled_constant
from engine.bounds.statistics import Baselines, Pictures, Statistics, Transport, VaeSummary
from engine.data.spec import Manifold
from engine.models.priors import place

# The noises tried on a deterministic encoder, as shares of the width of the prior's components.
_NOISE_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 0.35, 1 / 2, 0.7, 1.0)
_PICTURED_POINTS = 600
# Distances that are only shown for comparison need no more than this.
_COMPARED_POINTS = 2 * BLOCK_SIZE


@dataclass(frozen=True)
class Vae:
    """An autoencoder as the bounds see it. Its functions take and give batches on the CPU."""

    posterior: Callable[[Tensor], tuple[Tensor, Tensor | None]]
    """x ↦ (μ, σ), or (μ, None) for a deterministic encoder."""
    decode: Callable[[Tensor], Tensor]
    """z ↦ a point of the data's domain."""
    encoder_constant: float
    """A proven K_φ, for μ and σ taken together: see `proven_constant`."""
    decoder_constant: float
    """A proven K_θ."""
    prior: tuple[Tensor, Tensor] | None = None
    """The means and the σs, each (k, latent size), of equally likely Gaussians. N(0, I) if not given.
    For full covariances, give their square roots in place of the σs."""


@torch.no_grad()
def measure(
    vae: Vae,
    sample: Tensor,
    *,
    diameter: float | None,
    generator: torch.Generator,
    manifold: Manifold | None = None,
    training: Tensor | None = None,
    noise: float | None = None,
) -> Statistics:
    """The statistics of `vae` on an i.i.d. `sample`. For a guarantee, the sample must have chosen nothing.

    Args:
        diameter: Δ of the data's domain, not of the sample; None for unbounded data.
        generator: one whose numbers are independent of the sample, so not seeded as the data was.
        training: as many training points as the sample has, drawn with replacement, to certify regeneration.
        noise: the σ to lend a deterministic encoder: see `choose_noise`.
    """
    if len(sample) < 2:
        raise ValueError(f"the sample needs at least 2 points, but has {len(sample)}")
    # Blocks of a sorted sample would not be i.i.d.
    sample = sample[torch.randperm(len(sample), generator=generator)]
    mean, own_std = _encode(vae, sample)
    if own_std is None and noise is None:
        raise ValueError("a deterministic encoder needs a noise, chosen on other data: see choose_noise")
    std = torch.full_like(mean, noise or 0) if own_std is None else own_std
    prior = _prior(vae, mean)

    codes = _draw(mean, std, generator)
    rebuilt = _decode(vae, codes, sample)
    losses = summarise_losses(_norms(sample - rebuilt), diameter)
    summary = VaeSummary(
        n=len(sample),
        loss=losses.mean,
        mean_kl=float(kl_to_prior(mean, std, *prior).mean()),
        prior_distance=distance_to_prior(mean, std, *prior),
        max_std=float(std.max()),
        encoder_constant=vae.encoder_constant,
        decoder_constant=vae.decoder_constant,
    )
    if own_std is None:  # A certificate needs no noise, so it speaks of the model as it is.
        losses = summarise_losses(_norms(sample - _decode(vae, mean, sample)), diameter)

    component = torch.randint(len(prior[0]), (len(sample),), generator=generator)
    shake = torch.randn(mean.shape, generator=generator, dtype=prior[0].dtype)
    generated = _decode(vae, place(*prior, component, shake), sample)
    regenerated = None if training is None else _decode(vae, _draw(*_encode(vae, training), generator), sample)
    half, probes = min(len(sample) // 2, _COMPARED_POINTS), min(math.ceil(len(sample) / 32), 128)
    return Statistics(
        diameter=diameter,
        manifold=manifold,
        summary=summary,
        noise=noise if own_std is None else None,
        prior_components=len(prior[0]),
        sampled_encoder_constant=sampled_constant(lambda x: _joined(*vae.posterior(x)), sample[:probes]),
        sampled_decoder_constant=sampled_constant(vae.decode, codes[:probes]),
        losses=losses,
        generation=summarise_transport(sample, generated, diameter),
        sample_regeneration=summarise_transport(sample[:half], rebuilt[half : 2 * half], diameter),
        training_regeneration=None if regenerated is None else summarise_transport(sample, regenerated, diameter),
        pictures=_pictures(_joined(mean, std), data=sample, regenerated=rebuilt, generated=generated),
    )


@torch.no_grad()
def choose_noise(vae: Vae, validation: Tensor, *, width: float, generator: torch.Generator) -> float | None:
    """The σ for a deterministic encoder with the least R + width·√(mean KL/2), which the core bound tends to.

    `width` is Δ, or 2·K* on a manifold. An encoder that has a σ of its own gets None.
    """
    mean, own_std = _encode(vae, validation)
    if own_std is not None:
        return None
    prior = _prior(vae, mean)
    shake = torch.randn(mean.shape, generator=generator, dtype=mean.dtype)

    def core(noise: float) -> float:
        loss = _norms(validation - _decode(vae, mean + noise * shake, validation)).mean()
        return float(loss + width * (kl_to_prior(mean, torch.full_like(mean, noise), *prior).mean() / 2).sqrt())

    widths = prior[1] if prior[1].ndim == 2 else torch.linalg.svdvals(prior[1])
    return min((share * float(widths.mean()) for share in _NOISE_SHARES), key=core)


def measure_baselines(sample: Tensor, training: Tensor, generator: torch.Generator) -> Baselines:
    """What to hold a certificate against. On images W1 between pixels favours blur, and these show by how much."""
    count = min(len(sample), len(training), _COMPARED_POINTS)
    few = sample[torch.randperm(len(sample), generator=generator)[:count]]
    low, high = training.aminmax(dim=0) if training.ndim == 2 else training.aminmax()

    def against(points: Tensor) -> Transport:
        return summarise_transport(few, points, diameter=None)

    return Baselines(
        mean_losses=summarise_losses(_norms(sample - training.mean(0)), diameter=None),
        noise=against(low + (high - low) * torch.rand(few.shape, generator=generator)),
        real=against(training[:count]),
    )


def _encode(vae: Vae, points: Tensor) -> tuple[Tensor, Tensor | None]:
    means, stds = zip(*map(vae.posterior, points.split(_batch_size(points))), strict=True)
    mean, std = torch.cat(means), None if stds[0] is None else torch.cat(stds)
    if not mean.isfinite().all() or (std is not None and not (std.isfinite() & (std > 0)).all()):
        raise ValueError("the encoder must give a finite mean and a positive, finite σ (not a log-variance)")
    return mean, std


def _decode(vae: Vae, codes: Tensor, like: Tensor) -> Tensor:
    return torch.cat([vae.decode(batch) for batch in codes.split(_batch_size(like))]).reshape(-1, *like.shape[1:])


def _batch_size(points: Tensor) -> int:
    return min(2000, math.ceil(2**19 / points[0].numel()))


def _prior(vae: Vae, mean: Tensor) -> tuple[Tensor, Tensor]:
    return vae.prior or (torch.zeros_like(mean[:1]), torch.ones_like(mean[:1]))


def _draw(mean: Tensor, std: Tensor | None, generator: torch.Generator) -> Tensor:
    return mean if std is None else mean + std * torch.randn(mean.shape, generator=generator, dtype=mean.dtype)


def _joined(mean: Tensor, std: Tensor | None) -> Tensor:
    """A posterior as a point, such that the distance between two points is the W2 distance between the Gaussians."""
    return mean if std is None else torch.cat([mean, std], dim=1)


def _norms(differences: Tensor) -> Tensor:
    return differences.flatten(1).norm(dim=1)


def _pictures(posteriors: Tensor, **clouds: Tensor) -> Pictures:
    def listed(values: Tensor) -> list:
        return values.double().round(decimals=4).tolist()

    data = clouds["data"][:_PICTURED_POINTS]
    has_columns = data.ndim == 2 and data.shape[1] >= 2
    return Pictures(
        input_distances=listed(_norms(data.diff(dim=0))),
        posterior_distances=listed(_norms(posteriors[:_PICTURED_POINTS].diff(dim=0))),
        clouds={name: listed(cloud[:_PICTURED_POINTS, :2]) for name, cloud in clouds.items() if has_columns},
    )

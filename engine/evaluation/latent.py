"""How well the codes fill the prior."""

import torch

from engine.data.dataset import Part
from engine.discrepancy import sfg
from engine.models.autoencoder import Autoencoder
from engine.models.priors import gaussian_noise
from engine.randomness import stream

_CODES, _DIRECTIONS = 5000, 200


@torch.no_grad()
def prior_mismatch(model: Autoencoder, part: Part) -> float:
    """The squared sliced Wasserstein distance between the codes and the prior, over the variance of the two.

    It has no unit, so a learned prior cannot lower it by shrinking together with the codes. It is 0 where they agree.
    """
    generator = stream(0, "mismatch")
    mean, std = model.posterior(part[:_CODES].to(model.device))
    codes = (mean if std is None else mean + std * gaussian_noise(mean, generator)).double()
    drawn = model.prior.sample(_CODES, generator).double()
    weights = None if part.weights is None or not part.weights[:_CODES].any() else part.weights[:_CODES]
    distance = sfg(codes, drawn, beta=0.0, n_projections=_DIRECTIONS, x_weights=weights, generator=generator).value
    return float(distance / ((codes.var(0).mean() + drawn.var(0).mean()) / 2))

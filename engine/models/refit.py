"""Fitting a prior to the codes once training is over (Ghosh et al., 2020). The DRAE papers do not do this."""

import torch
from torch import Tensor

from engine.models.priors import FittedMixture

_ROUNDS, _BALANCING_STEPS = 30, 5
_RIDGE = 1e-4  # of the codes' variance: a component on a flat or repeated patch keeps a density
_CHUNK = 1000


def fit_mixture(codes: Tensor, count: int, generator: torch.Generator) -> FittedMixture:
    """`count` Gaussians with full covariances, by EM.

    The bounds need components of equal weight, so each round gives them equal shares of the codes, by Sinkhorn steps.
    """
    if not codes.isfinite().all():
        raise ValueError("the codes hold NaN or infinity")
    codes = codes.double()
    centre, scale = codes.mean(0), codes.var(0).mean().sqrt().clamp(min=1e-6)
    z = (codes - centre) / scale
    identity = torch.eye(z.shape[1]).to(z)
    means = z[torch.randperm(len(z), generator=generator)[:count].to(z.device)]
    covariances, handicaps = identity.expand(count, -1, -1) / 4, z.new_zeros(count)
    for _ in range(_ROUNDS):
        shares, handicaps = _balanced(_log_densities(z, means, covariances), handicaps)
        means = shares.T @ z
        squares = sum(
            part.T @ _products(rows) for part, rows in zip(shares.split(_CHUNK), z.split(_CHUNK), strict=True)
        )
        covariances = (squares - _products(means)).view(count, *identity.shape) + _RIDGE * identity
    variances, axes = torch.linalg.eigh(covariances)
    # Of all square roots, the symmetric one is nearest to a round posterior, and so gives the tightest bound.
    roots = axes * variances.sqrt()[:, None] @ axes.mT
    return FittedMixture((centre + scale * means).float(), (scale * roots).float())


def _products(rows: Tensor) -> Tensor:
    return (rows[:, :, None] * rows[:, None]).flatten(1)


def _log_densities(z: Tensor, means: Tensor, covariances: Tensor) -> Tensor:
    """(n, K), up to one constant. Multiplied out, so that no (n, K, d) array is needed."""
    precisions = covariances.inverse()
    pulls = (precisions @ means[:, :, None])[:, :, 0]
    squares = torch.cat([_products(rows) @ precisions.flatten(1).T for rows in z.split(_CHUNK)])
    return z @ pulls.T - (squares + (means * pulls).sum(1) + covariances.logdet()) / 2


def _balanced(log_densities: Tensor, handicaps: Tensor) -> tuple[Tensor, Tensor]:
    """Each code's share in each component, whose shares sum to 1, and the log-weights that even the components out."""
    claims = (log_densities + handicaps).softmax(1).clamp_(min=1e-100)
    factors = torch.ones_like(handicaps)
    for _ in range(_BALANCING_STEPS):
        rows = (claims @ factors).reciprocal()
        factors = (rows @ claims).reciprocal()
    return rows[:, None] * claims * factors, handicaps + factors.log() - factors.log().mean()

"""How far n diagonal Gaussian posteriors are from a prior that is an equal mixture of k Gaussians.

The prior's scales are its σs, (k, d), or square roots A of its covariances A·Aᵀ, (k, d, d).
"""

import math

import torch
from torch import Tensor

from engine.transport import transport_cost


def kl_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_scales: Tensor) -> Tensor:
    """−log Σ π_k·exp(−KL(q ‖ p_k)) for each posterior: its KL to the prior if k = 1, else an upper bound on it."""
    mean, std, centres, scales = (values.double() for values in (mean, std, prior_means, prior_scales))
    if scales.ndim == 2:
        precisions, log_volumes = scales**-2, scales.log().sum(1)
        # Σ (σ² + (μ − centre)²)/width², multiplied out so that no (n, k, latent size) array is needed.
        squares = (std**2 + mean**2) @ precisions.T - 2 * mean @ (centres * precisions).T
        squares += (centres**2 * precisions).sum(1)
    else:
        inverses, log_volumes = scales.inverse(), scales.slogdet().logabsdet
        gaps = [
            ((mean - centre) @ inverse.T).square().sum(1) for centre, inverse in zip(centres, inverses, strict=True)
        ]
        squares = std**2 @ inverses.square().sum(1).T + torch.stack(gaps, dim=1)
    to_components = (squares - mean.shape[1]) / 2 + log_volumes - std.log().sum(1, keepdim=True)
    return (math.log(len(centres)) - torch.logsumexp(-to_components, dim=1)).clamp(min=0)


def distance_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_scales: Tensor) -> float:
    """G: the cost of transporting the posteriors to the components, at the W2 distance between Gaussians.

    For full covariances it is √(‖μ − centre‖² + ‖diag σ − A‖²), the cost of giving both the same noise: at least W2.
    """
    centres, scales = prior_means.double(), prior_scales.double()
    widths = scales if scales.ndim == 2 else scales.diagonal(dim1=1, dim2=2)
    costs = torch.cdist(torch.cat([mean, std], 1).double(), torch.cat([centres, widths], 1))
    if scales.ndim == 3:
        costs = costs.hypot(torch.linalg.matrix_norm(scales - widths.diag_embed()))
    return float(costs.mean()) if len(prior_means) == 1 else transport_cost(costs.numpy())

"""How far n diagonal Gaussian posteriors are from a prior that is an equal mixture of k diagonal Gaussians."""

import math

import torch
from torch import Tensor

from engine.bounds.certificates import transport_cost


def kl_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_stds: Tensor) -> Tensor:
    """−log Σ π_k·exp(−KL(q ‖ p_k)) for each posterior: its KL to the prior if k = 1, else an upper bound on it."""
    mean, std, centres, widths = (values.double() for values in (mean, std, prior_means, prior_stds))
    precisions = widths**-2
    # Σ (σ² + (μ − centre)²)/width², multiplied out so that no (n, k, latent size) array is needed.
    squares = (std**2 + mean**2) @ precisions.T - 2 * mean @ (centres * precisions).T + (centres**2 * precisions).sum(1)
    to_components = (squares - mean.shape[1]) / 2 + widths.log().sum(1) - std.log().sum(1, keepdim=True)
    return (math.log(len(centres)) - torch.logsumexp(-to_components, dim=1)).clamp(min=0)


def distance_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_stds: Tensor) -> float:
    """G: the cost of transporting the posteriors to the components, at the W2 distance between Gaussians."""
    costs = torch.cdist(torch.cat([mean, std], 1).double(), torch.cat([prior_means, prior_stds], 1).double())
    return float(costs.mean()) if len(prior_means) == 1 else transport_cost(costs.numpy())

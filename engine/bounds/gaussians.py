"""How far n diagonal Gaussian posteriors are from a prior that is an equal mixture of k diagonal Gaussians."""

import math

import torch
from torch import Tensor

from engine.bounds.certificates import transport_cost


def kl_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_stds: Tensor) -> Tensor:
    """−log Σ π_k·exp(−KL(q ‖ p_k)) for each posterior: its KL to the prior if k = 1, else an upper bound on it."""
    mean, std = mean.double(), std.double()
    to_components = torch.stack(
        [
            ((std.square() + (mean - centre).square()) / (2 * width.square()) - (std / width).log() - 0.5).sum(1)
            for centre, width in zip(prior_means.double(), prior_stds.double(), strict=True)
        ]
    )
    return (math.log(len(prior_means)) - torch.logsumexp(-to_components, dim=0)).clamp(min=0)


def distance_to_prior(mean: Tensor, std: Tensor, prior_means: Tensor, prior_stds: Tensor) -> float:
    """G: the cost of transporting the posteriors to the components, at the W2 distance between Gaussians."""
    costs = torch.cdist(torch.cat([mean, std], 1).double(), torch.cat([prior_means, prior_stds], 1).double())
    return float(costs.mean()) if len(prior_means) == 1 else transport_cost(costs.numpy())

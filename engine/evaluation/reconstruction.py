"""How well a model gives its input back."""

import torch
from torch import Tensor

from engine.data.dataset import Part
from engine.models.autoencoder import Autoencoder


@torch.no_grad()
def squared_errors(model: Autoencoder, part: Part) -> Tensor:
    """‖x − g(μ(x))‖² for each example, summed over its pixels or columns, in model units."""
    batches = (x.to(model.device) for x in part.batches())
    return torch.cat([(model.reconstruct(x) - x).flatten(1).square().sum(1).cpu() for x in batches])


def weighted_mean(values: Tensor, weights: Tensor | None = None) -> tuple[float, float]:
    """The mean and its standard error. Weights that are all zero say nothing, and count as equal."""
    values, n = values.double(), len(values)
    shares = torch.ones_like(values) if weights is None or not weights.any() else weights / weights.max()
    shares = shares / shares.sum()
    mean = shares @ values
    return float(mean), float((shares * (values - mean)).square().sum().mul(n / max(n - 1, 1)).sqrt())

"""Looking at a model as it trains. Looking draws on no stream that training uses, so it changes nothing."""

import math

import torch
from torch import Tensor

from engine.data.dataset import Dataset
from engine.evaluation.reconstruction import weighted_mean
from engine.models.autoencoder import Autoencoder
from engine.models.priors import place
from engine.randomness import stream
from engine.runs.history import Snapshot
from engine.runs.run import as_stored, example_count

_IMAGES = 40
_PRIOR_SAMPLES = 500
_TABLE_VALUES = 16_000


def schedule(total_steps: int, count: int) -> set[int]:
    """The steps of the snapshots: closer together at the start, where most happens."""
    return {math.ceil(total_steps * (index / count) ** 1.5) for index in range(count + 1)}


@torch.no_grad()
def take_snapshot(model: Autoencoder, dataset: Dataset, step: int, directions: Tensor | None) -> tuple[Snapshot, float]:
    """A snapshot, and the summed squared error for each of the validation examples that it follows."""
    spec, part, count = dataset.spec, dataset.validation, example_count(dataset.spec)
    x = part[:count].to(model.device)
    codes = model.posterior(x)[0]
    decoded = model.decode(codes)
    errors = (decoded - x).flatten(1).square().sum(1).cpu()

    means, stds = model.prior.components()
    drawn = _PRIOR_SAMPLES if spec.is_images else 2 * _PRIOR_SAMPLES
    components = torch.arange(drawn) % len(means)
    noise = torch.randn(drawn, means.shape[1], generator=stream(0, "snapshot")).to(means.device)
    prior_samples = place(means, stds, components.to(means.device), noise)

    shown = _IMAGES if spec.is_images else max(_IMAGES, _TABLE_VALUES // spec.features)
    snapshot = Snapshot(
        step=step,
        codes=codes.cpu().numpy(),
        reconstructions=as_stored(spec, decoded[:shown]),
        prior_samples=prior_samples.cpu().numpy(),
        prior_components=components.short().numpy(),
        samples=as_stored(spec, model.decode(prior_samples[:shown])),
        prior_means=means.detach().cpu().numpy(),
        prior_stds=stds.cpu().numpy(),
        directions=None if directions is None or not directions.numel() else directions.cpu().numpy(),
    )
    return snapshot, weighted_mean(errors, None if part.weights is None else part.weights[:count])[0]

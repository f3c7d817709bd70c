"""Measuring a run for its bounds: previews on validation data while it trains, and one guarantee when it finishes.

A user who watches a preview and turns a knob has chosen by it. So nothing looks at the held-out part until the weights
are final, and it is then looked at once. All random numbers come from streams of their own.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor

from engine.bounds.lipschitz import proven_constant
from engine.bounds.measure import Vae, choose_noise, measure, measure_baselines
from engine.bounds.published import width
from engine.bounds.statistics import Baselines, Bounded, Record
from engine.bounds.stored import GUARANTEE, read_records, write_guarantee, write_previews
from engine.data.dataset import Dataset
from engine.models.autoencoder import Autoencoder
from engine.randomness import stream

PREVIEW_POINTS = 256
# A guarantee holds its sample in memory as floats. Of 64×64 colour images it takes 2,730.
_MOST_NUMBERS = 2**25


def record_preview(folder: Path, model: Autoencoder, dataset: Dataset, *, step: int, epoch: float) -> None:
    """Adds a preview. Those from `step` on are dropped: a run that was killed does its last steps again."""
    earlier = [record for record in read_records(folder) if record.step < step]
    baselines = earlier[-1].statistics.baselines if earlier else None
    # A model on its way to diverging overflows here first. To end its run, and say why, is up to the trainer.
    with suppress(ValueError):
        record = _measure(model, dataset, "validation", step, epoch, baselines)
        write_previews(folder, [*earlier, record])


def record_guarantee(folder: Path, model: Autoencoder, dataset: Dataset, *, step: int, epoch: float) -> None:
    """Measures the final model on held-out data, unless that has been done."""
    if not (folder / GUARANTEE).exists():
        write_guarantee(folder, _measure(model, dataset, "held-out", step, epoch))


def as_vae(model: Autoencoder, shape: tuple[int, ...]) -> Vae:
    """Softplus for σ and the projection on a convex domain are 1-Lipschitz, so the networks' constants serve."""

    def posterior(x: Tensor) -> tuple[Tensor, Tensor | None]:
        mean, std = model.posterior(x.to(model.device))
        return mean.cpu(), None if std is None else std.cpu()

    means, stds = (values.detach().cpu() for values in model.prior.components())
    return Vae(
        posterior=posterior,
        decode=lambda z: model.decode(z.to(model.device)).cpu(),
        encoder_constant=proven_constant(model.encoder, shape),
        decoder_constant=proven_constant(model.decoder, means.shape[1:]),
        prior=(means, stds),
    )


@torch.no_grad()
def _measure(
    model: Autoencoder,
    dataset: Dataset,
    part: Literal["validation", "held-out"],
    step: int,
    epoch: float,
    baselines: Baselines | None = None,
) -> Record:
    spec, vae = dataset.spec, as_vae(model, dataset.spec.shape)
    most = _MOST_NUMBERS // spec.features
    sample = dataset.held_out[:most] if part == "held-out" else dataset.validation[: min(PREVIEW_POINTS, most)]

    # Every preview draws the same numbers, so that its curve shows the model's change and not theirs.
    def generator(purpose: str) -> torch.Generator:
        return stream(0, f"bounds, {part}, {purpose}")

    data = spec.manifold or Bounded.model_validate({"diameter": spec.diameter})
    trial = dataset.validation[: min(len(sample) // 8 + 16, 2 * PREVIEW_POINTS)]
    noise = choose_noise(vae, trial, width=width(data), generator=generator("noise"))
    training = None
    if spec.diameter is not None:
        training = dataset.train[torch.randint(len(dataset.train), (len(sample),), generator=generator("training"))]
        baselines = baselines or measure_baselines(sample, training, generator("baselines"))
    statistics = measure(
        vae,
        sample,
        diameter=spec.diameter,
        manifold=spec.manifold,
        training=training,
        noise=noise,
        generator=generator("sample"),
    )
    return Record(
        part=part,
        step=step,
        epoch=epoch,
        clipped=spec.scaling is not None,
        statistics=statistics.model_copy(update={"baselines": baselines}),
    )

"""How near a model's samples are to real data."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor

from engine.data.dataset import Dataset, Part
from engine.evaluation.classifier import Classifier, classifier_for
from engine.evaluation.frechet import frechet_distance, precision_and_recall
from engine.models.autoencoder import Autoencoder
from engine.randomness import stream
from engine.transport import transport_cost

SAMPLES = 10_000
RUNNING_SAMPLES = 1000
# Neighbours and transport cost the square of this, and more.
PAIRED_SAMPLES = 2000
_BATCH = 500


@dataclass(frozen=True)
class Quality:
    """Data with a classifier gets the Fréchet distance, precision and recall; other data the Wasserstein distance."""

    real_samples: int
    generated_samples: int
    floor: float  # the same distance with training examples in place of samples
    frechet: float | None = None
    precision: float | None = None
    recall: float | None = None
    wasserstein: float | None = None


def sample_quality(model: Autoencoder, dataset: Dataset, part: Part, generator: torch.Generator) -> Quality:
    if classifier := classifier_for(dataset.spec):
        return _in_features(classifier, generate(model, SAMPLES, generator), part, dataset.train)
    return _by_transport(generate(model, min(len(part), PAIRED_SAMPLES), generator), part, dataset.train)


def running_frechet(model: Autoencoder, dataset: Dataset) -> float | None:
    """On few validation examples, and from the same noise each time, so that a curve shows the model's change."""
    if not (classifier := classifier_for(dataset.spec)):
        return None
    sets = dataset.validation[:RUNNING_SAMPLES], generate(model, RUNNING_SAMPLES, stream(0, "running Fréchet"))
    return frechet_distance(*map(classifier.features, sets))


@torch.no_grad()
def generate(model: Autoencoder, n: int, generator: torch.Generator) -> Tensor:
    """n independent samples in model units, on the CPU."""
    return torch.cat([model.decode(codes).cpu() for codes in model.prior.sample(n, generator).split(_BATCH)])


def _in_features(classifier: Classifier, samples: Tensor, part: Part, train: Part) -> Quality:
    real, generated, seen = map(classifier.features, (part[:SAMPLES], samples, train[:SAMPLES]))
    few = min(len(real), PAIRED_SAMPLES)
    precision, recall = precision_and_recall(real[:few], generated[:few])
    return Quality(
        real_samples=len(real),
        generated_samples=len(generated),
        floor=frechet_distance(real, seen),
        frechet=frechet_distance(real, generated),
        precision=precision,
        recall=recall,
    )


def _by_transport(samples: Tensor, part: Part, train: Part) -> Quality:
    real = _first(part, len(samples))
    others = _first(train, len(samples)), (samples, np.full(len(samples), 1 / len(samples)))
    with ThreadPoolExecutor() as pool:  # POT's solver lets go of the GIL
        floor, wasserstein = pool.map(lambda other: _wasserstein(*real, *other), others)
    return Quality(real_samples=len(real[0]), generated_samples=len(samples), floor=floor, wasserstein=wasserstein)


def _digests(*arrays: Tensor | np.ndarray) -> tuple[bytes, ...]:
    return tuple(sha256(np.ascontiguousarray(array).data).digest() for array in arrays)


@cached(LRUCache(32), key=_digests, lock=Lock())
def _wasserstein(x: Tensor, x_shares: np.ndarray, y: Tensor, y_shares: np.ndarray) -> float:
    """Remembered, as all the runs of a sweep have the same floor."""
    return transport_cost(torch.cdist(x.flatten(1).double(), y.flatten(1).double()).numpy(), x_shares, y_shares)


def _first(part: Part, n: int) -> tuple[Tensor, np.ndarray]:
    """The first n examples that weigh anything, and their shares."""
    weights = torch.ones(len(part)) if part.weights is None else part.weights / part.weights.max()
    kept = weights.nonzero()[:n, 0]
    shares = weights[kept].double().numpy()
    return part[kept], shares / shares.sum()

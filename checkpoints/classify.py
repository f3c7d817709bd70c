"""Trains the classifier of a data set, on its training part alone."""

import torch
from torch import Tensor

from engine.data.loading import load_dataset
from engine.evaluation.classifier import Classifier, weights_path
from engine.randomness import stream
from engine.runs.weights import write_tensors

_STEPS = {"digits": 2000, "mnist": 4000}
_BATCH = 100


def rebuild_classifier(data: str) -> float:
    """Stores the weights, and gives the accuracy on held-out data."""
    dataset, generator = load_dataset(data), stream(0, "classifier")
    train, held_out, steps = dataset.train, dataset.held_out, _STEPS[data]
    assert train.labels is not None
    classifier = Classifier(dataset.spec.shape[-1]).to_empty(device="cpu")
    for weights in classifier.parameters():
        if weights.ndim == 1:
            torch.nn.init.zeros_(weights)
        else:
            torch.nn.init.kaiming_uniform_(weights, generator=generator)
    optimiser = torch.optim.AdamW(classifier.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(steps):
        batch = torch.randint(len(train), (_BATCH,), generator=generator)
        scores = classifier(_shifted(train[batch], generator))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(scores, train.labels[batch]).backward()
        optimiser.step()
        schedule.step()
    weights_path(data).parent.mkdir(exist_ok=True)
    write_tensors(weights_path(data), classifier.half().state_dict())
    guesses = classifier.float().head(classifier.features(held_out[:])).argmax(1)
    return float((guesses == held_out.labels).double().mean())


def _shifted(images: Tensor, generator: torch.Generator) -> Tensor:
    """By up to a pixel each way."""
    down, right = torch.randint(-1, 2, (2,), generator=generator).tolist()
    return torch.nn.functional.pad(images, (right, -right, down, -down))

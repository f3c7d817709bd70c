"""The small classifiers in whose features samples are judged. Other weights would change every stored figure."""

import functools
from pathlib import Path

import torch
from torch import Tensor, nn

from engine.data.catalogue import DATASETS
from engine.data.spec import DataSpec
from engine.gallery import GALLERY
from engine.runs.weights import read_tensors

CLASSIFIED = ("digits", "mnist")
FEATURES = 64
_BATCH = 500


class Classifier(nn.Module):
    """Two convolutions, the features, and ten classes. It has no weights until `load_state_dict(assign=True)`."""

    def __init__(self, side: int) -> None:
        super().__init__()
        stride = 2 if side > 16 else 1
        with torch.device("meta"):  # the layers' own initialisation would draw from the global generator
            self.body = nn.Sequential(
                nn.Conv2d(1, 16, 2 * stride + 1, stride=stride, padding=stride),
                nn.ReLU(),
                nn.Conv2d(16, 32, 3, stride=2, padding=1),
                nn.ReLU(),
                nn.Flatten(),
                nn.Linear(32 * (side // stride // 2) ** 2, FEATURES),
                nn.ReLU(),
            )
            self.head = nn.Linear(FEATURES, 10)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.body(images))

    @torch.no_grad()
    def features(self, images: Tensor) -> Tensor:
        return torch.cat([self.body(batch) for batch in images.split(_BATCH)])


def weights_path(data: str) -> Path:
    return GALLERY / "classifiers" / f"{data}.safetensors"


def classifier_for(spec: DataSpec) -> Classifier | None:
    """A user's folder may be called "digits" too; only the published set has a credit."""
    return load_classifier(spec.name) if spec.name in CLASSIFIED and spec.credit else None


@functools.cache
def load_classifier(data: str) -> Classifier:
    classifier = Classifier(DATASETS[data].shape[-1])
    weights = {name: tensor.float() for name, tensor in read_tensors(weights_path(data)).items()}
    classifier.load_state_dict(weights, assign=True)
    return classifier.eval()

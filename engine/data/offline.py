"""The data sets that need no download. A stored run makes its set again from the name and the seed: never alter one."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import RandomState

from engine.data.dataset import Dataset, split
from engine.data.manifold import MANIFOLD_DIMENSION, MANIFOLD_LIPSCHITZ, manifold_points
from engine.data.spec import Ball, Box, Manifold, Sizes
from engine.readers.reading import Reading

_SIZES = Sizes(train=20_000, validation=2000, held_out=20_000)
_TOTAL = _SIZES.train + _SIZES.validation + _SIZES.held_out

# Points without their noise, and their labels.
Skeleton = tuple[np.ndarray, np.ndarray]


def _polar(radius: float | np.ndarray, turns: np.ndarray) -> np.ndarray:
    return np.stack([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)], axis=1)


def _classes(position: np.ndarray, count: int) -> np.ndarray:
    return (position * count).astype(np.int64)


def _two_gaussians(position: np.ndarray) -> Skeleton:
    side = _classes(position, 2)
    return _polar(1.0, (1 - side) / 2), side


def _circle(position: np.ndarray) -> Skeleton:
    return _polar(1.5, position), _classes(position, 4)


def _ring(position: np.ndarray) -> Skeleton:
    mode = _classes(position, 8)
    return _polar(1.5, mode / 8), mode


def _moons(position: np.ndarray) -> Skeleton:
    lower = _classes(position, 2)
    return _polar(1.0, position) + np.outer(2 * lower - 1, [0.5, 0.25]), lower


def _spiral(position: np.ndarray) -> Skeleton:
    outward = np.sqrt(0.04 + 0.96 * position)  # about even along the curve
    return _polar(1.7 * outward, 1.875 * outward), _classes(position, 4)


# The skeleton as a function of a uniform number, the noise's standard deviation, and where the set is cut.
_SHAPES: dict[str, tuple[Callable[[np.ndarray], Skeleton], float, Box | Ball]] = {
    "two-gaussians": (_two_gaussians, 0.1, Box(low=(-1.3, -0.3), high=(1.3, 0.3))),
    "circle": (_circle, 0.1, Ball(radius=1.9)),
    "ring": (_ring, 0.1, Ball(radius=1.9)),
    "moons": (_moons, 0.07, Box(low=(-1.8, -1.05), high=(1.8, 1.05))),
    "spiral": (_spiral, 0.05, Ball(radius=1.9)),
}


def load_offline(name: str, seed: int) -> Dataset:
    if name == "digits":
        return _digits(seed)
    if name == "manifold":
        points, labels = manifold_points(_TOTAL, torch.Generator().manual_seed(seed))
        manifold = Manifold(lipschitz=MANIFOLD_LIPSCHITZ, dimension=MANIFOLD_DIMENSION)
        return split(_points(name, points.numpy(), labels.numpy()), seed, _SIZES, domain=None, manifold=manifold)
    skeleton, noise, domain = _SHAPES[name]
    random = RandomState([seed, 1])  # apart from the stream that splits
    drawn = _TOTAL * 11 // 10  # each domain cuts off under 1%
    centres, classes = skeleton(random.random_sample(drawn))
    values = centres + noise * random.standard_normal((drawn, 2))
    kept = np.flatnonzero(_inside(domain, values))[:_TOTAL]
    return split(_points(name, values[kept], classes[kept]), seed, _SIZES, domain=domain)


def _inside(domain: Box | Ball, values: np.ndarray) -> np.ndarray:
    if isinstance(domain, Ball):
        return np.linalg.norm(values, axis=1) <= domain.radius
    return np.logical_and.reduce((values >= domain.low) & (values <= domain.high), axis=1)


def _points(name: str, values: np.ndarray, labels: np.ndarray) -> Reading:
    label_names = tuple(map(str, range(labels.max() + 1)))
    return Reading(name, values, columns=("x", "y"), labels=labels, label_names=label_names)


def _digits(seed: int) -> Dataset:
    from sklearn.datasets import load_digits  # slow to import, and only this set needs it

    digits = load_digits()
    images = np.round(digits.images[:, None] * (255 / 16)).astype(np.uint8)
    return split(
        Reading("digits", images, labels=digits.target.astype(np.int64), label_names=tuple("0123456789")),
        seed,
        Sizes(train=1100, validation=347, held_out=350),
        credit="Optical Recognition of Handwritten Digits (E. Alpaydin and C. Kaynak), as scikit-learn ships it",
    )

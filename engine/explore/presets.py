"""Pairs of clouds that each make one point."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Pair = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Preset:
    label: str
    point: str
    """What to notice, in one sentence."""
    make: Callable[[np.random.Generator, int, int], Pair]


def turned(points: np.ndarray, degrees: float) -> np.ndarray:
    """Turned about the origin in the plane of the first two coordinates."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.column_stack([points[:, :2] @ [[cosine, sine], [-sine, cosine]], points[:, 2:]])


def _hook(random: np.random.Generator, n: int, d: int) -> np.ndarray:
    """A centred shape with no symmetry, so that a turn or a mirror image of it is another cloud."""
    along = np.linspace(0, 1, n)
    points = 0.08 * random.standard_normal((n, d))
    points[:, 0] += 3 * np.minimum(along, 0.65) / 0.65
    points[:, 1] += 4.2 * np.maximum(along - 0.65, 0)
    points[:, 2:3] += 4 * np.maximum(0.25 - along, 0)[:, None]
    return turned(points - points.mean(0), 20)


def _peaks(random: np.random.Generator, n: int, d: int) -> Pair:
    ends = np.array([[1.7, 0], [0, 1.5], [-1.7, 0], [0, -1.5]])[np.arange(n) % 4]
    x, y = 0.16 * random.standard_normal((2, n, d))
    x[:, :2] += ends
    y[:, :2] += ends * [0.9, 1]
    if d > 2:
        x[:, 2] += np.where(np.arange(n) // 4 % 2, 0.8, -0.8)
        y[:, 2] *= 5
    return x, turned(y, 45)


def _shift(random: np.random.Generator, n: int, d: int) -> Pair:
    x, half = _hook(random, n, d), np.pad([0.3, 0.5], (0, d - 2))
    return x - half, x + half


def _rotation(random: np.random.Generator, n: int, d: int) -> Pair:
    x = _hook(random, n, d)
    return x, turned(x, 75)


def _mirror(random: np.random.Generator, n: int, d: int) -> Pair:
    x = _hook(random, n, d)
    return x, x * np.where(np.arange(d) == 0, -1, 1)


def _stretch(random: np.random.Generator, n: int, d: int) -> Pair:
    x = 0.45 * random.standard_normal((n, d))
    return turned(x, 30), turned(x * np.where(np.arange(d) == 0, 2.2, 1), 30)


def _hidden(random: np.random.Generator, n: int, d: int) -> Pair:
    x, y = 0.4 * random.standard_normal((2, n, d))
    direction = random.choice([-1.0, 1.0], d) / np.sqrt(d)
    return x, y + np.outer(np.where(np.arange(n) % 2, 1.3, -1.3), direction)


PRESETS = {
    "peaks": Preset("Several peaks", "Some directions tell these clouds apart, and those between see nothing.", _peaks),
    "shift": Preset("A shift", "W sees a shift. GW compares distances within each cloud, and does not.", _shift),
    "rotation": Preset("A rotation", "Full GW ignores a rotation, but most slices of it see one.", _rotation),
    "mirror": Preset("A mirror image", "Full GW ignores a mirror image, but most slices of it see one.", _mirror),
    "stretch": Preset("A stretch", "A stretch changes distances within the cloud, so both W and GW see it.", _stretch),
    "hidden": Preset(
        "Hidden in one direction",
        "The clouds differ along one direction, which random slices miss when there are many.",
        _hidden,
    ),
}

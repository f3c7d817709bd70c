"""The two clouds on show: a preset, with whatever the user has moved, turned or drawn."""

import math
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.discrepancy import max_sfg
from engine.explore.presets import PRESETS, Pair, turned
from engine.randomness import stream

MOST_POINTS, MOST_DIMENSIONS = 300, 128
REACH = 3.0
"""In 2-D the picture runs this far from the origin, and a cloud's centre stays within it."""
MOST_DRAWN = 200
PEN_WIDTH = 0.07
PEN_STEP = 0.12

Point = tuple[float, float]
Pose = tuple[float, float, float]
"""A move to the right and up, and a turn in degrees about the cloud's mean."""
Drawing = tuple[Point, ...]
AT_REST: Pose = (0.0, 0.0, 0.0)


class Plane(NamedTuple):
    """The clouds as seen in a plane, whose orthonormal axes are the rows of `basis`."""

    basis: np.ndarray
    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, repr=False)
class Scene:
    """Hashable, so that what is computed from it can be kept. Poses and drawings apply in 2-D."""

    preset: str = "peaks"
    dimension: int = 2
    n: int = 100
    seed: int = 0
    x_pose: Pose = AT_REST
    y_pose: Pose = AT_REST
    x_drawing: Drawing = ()
    y_drawing: Drawing = ()

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise ValueError(f"preset must be one of {', '.join(PRESETS)}")
        if not (2 <= self.dimension <= MOST_DIMENSIONS and 2 <= self.n <= MOST_POINTS):
            raise ValueError(f"a scene has 2 to {MOST_DIMENSIONS} dimensions and 2 to {MOST_POINTS} points a cloud")

    def __repr__(self) -> str:
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        return f"Scene({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"

    @lru_cache(maxsize=64)  # noqa: B019
    def clouds(self) -> Pair:
        random = np.random.default_rng(self.seed)
        x, y = PRESETS[self.preset].make(random, self.n, self.dimension)
        if self.dimension == 2:
            x_jitter, y_jitter = PEN_WIDTH * random.standard_normal((2, self.n, 2))
            x, y = _edited(x, self.x_drawing, self.x_pose, x_jitter), _edited(y, self.y_drawing, self.y_pose, y_jitter)
        return x.astype(np.float32), y.astype(np.float32)

    @lru_cache(maxsize=64)  # noqa: B019
    def plane(self) -> Plane:
        """Beyond 2-D: the direction that tells the clouds apart best, and the widest one at right angles to it."""
        x, y = self.clouds()
        if self.dimension == 2:
            return Plane(np.eye(2), x, y)
        locations = max_sfg(x, y, generator=stream(self.seed, "plane")).locations
        assert locations is not None
        first, both = locations[0].numpy(), np.concatenate([x, y])
        rest = both - np.outer(both @ first, first)
        basis = np.stack([first, np.linalg.eigh(np.cov(rest.T)).eigenvectors[:, -1]])
        return Plane(basis, x @ basis.T, y @ basis.T)

    def nearer_cloud(self, point: Point) -> str:
        x_distance, y_distance = (np.linalg.norm(cloud - point, axis=1).min() for cloud in self.clouds())
        return "x" if x_distance < y_distance else "y"


def moved(pose: Pose, start: Point, end: Point) -> Pose:
    right, up = np.clip(np.add(pose[:2], np.subtract(end, start)), -REACH, REACH).round(3).tolist()
    return right, up, pose[2]


def swung(pose: Pose, cloud: np.ndarray, start: Point, end: Point) -> Pose:
    """Turned by the angle that a drag sweeps about the cloud's mean."""
    before, after = (math.atan2(*(np.asarray(point) - cloud.mean(0))[::-1]) for point in (start, end))
    return pose[0], pose[1], round((pose[2] + math.degrees(after - before) + 180) % 360 - 180, 1)


def drawn_on(drawing: Drawing, lines: list[list[Point]]) -> Drawing:
    """The drawing with dots added evenly along the lines. A full one is thinned evenly."""
    dots = list(drawing)
    for line in lines:
        for start, end in pairwise([line[0], *line]):
            for dot in np.clip(np.linspace(start, end, 2 + int(4 * math.dist(start, end) / PEN_STEP)), -REACH, REACH):
                if not dots or math.dist(dot, dots[-1]) >= PEN_STEP:
                    dots.append(tuple(dot.round(2).tolist()))
    return tuple(dots[index] for index in _evenly(len(dots), min(len(dots), MOST_DRAWN)))


def _edited(cloud: np.ndarray, drawing: Drawing, pose: Pose, jitter: np.ndarray) -> np.ndarray:
    if drawing:
        cloud = np.array(drawing)[_evenly(len(drawing), len(cloud))] + jitter
    return turned(cloud - cloud.mean(0), pose[2]) + cloud.mean(0) + pose[:2]


def _evenly(available: int, count: int) -> np.ndarray:
    return np.arange(count) * available // max(count, 1)

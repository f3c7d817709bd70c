"""Places on the circle and the sphere. A place is (longitude, latitude) in degrees; the circle ignores the latitude."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

Place = tuple[float, float]

_GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))
_FIRST = (45.0, 25.0)


def unit_vectors(places: Sequence[Place] | np.ndarray, dimension: int) -> np.ndarray:
    longitude, latitude = np.radians(places).T
    flat = np.stack([np.cos(longitude), np.sin(longitude)], axis=1)
    return flat if dimension == 2 else np.column_stack([flat * np.cos(latitude)[:, None], np.sin(latitude)])


def place_of(point: Sequence[float]) -> Place:
    """The place in the direction of a point in 2 or 3 dimensions, to the nearest degree."""
    x, y, z = (*point, 0.0)[:3]
    return float(round(math.degrees(math.atan2(y, x)))), float(round(math.degrees(math.atan2(z, math.hypot(x, y)))))


def spread_out(count: int, dimension: int) -> list[Place]:
    """Places that are evenly apart: on the sphere, along a Fibonacci spiral."""
    if dimension == 2 or count == 1:
        return [(round(_FIRST[0] + 360 * index / count, 1), _FIRST[1]) for index in range(count)]
    return [(round(longitude, 1), round(latitude, 1)) for longitude, latitude in _spiral(count).tolist()]


def locations(count: int, dimension: int, given: Sequence[Place] = ()) -> list[Place]:
    """The places of a mixture's components: those given, then evenly spread ones."""
    return [*given[:count], *spread_out(count, dimension)[len(given) :]]


def move_nearest(places: Sequence[Place], near: Sequence[float], to: Sequence[float]) -> list[Place]:
    """Moves the place that is nearest to the point `near` so that it faces the point `to`."""
    nearest = int(np.argmax(unit_vectors(places, len(near)) @ np.asarray(near)))
    return [place_of(to) if index == nearest else place for index, place in enumerate(places)]


@lru_cache(maxsize=4)
def sphere_mesh(count: int) -> tuple[np.ndarray, np.ndarray]:
    """(count, 3) evenly spread unit vectors, and the triangles between them as rows of three indices."""
    vertices = unit_vectors(_spiral(count), 3)
    triangles = ConvexHull(vertices).simplices
    # All must wind the same way, or the light falls on some from behind.
    inward = np.linalg.det(vertices[triangles]) < 0
    return vertices, np.where(inward[:, None], triangles[:, ::-1], triangles)


def _spiral(count: int) -> np.ndarray:
    index = np.arange(count)
    longitude = (_FIRST[0] + _GOLDEN_ANGLE * index) % 360
    return np.column_stack([longitude, np.degrees(np.arcsin(1 - (2 * index + 1) / count))])

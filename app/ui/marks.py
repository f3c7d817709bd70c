"""What is marked with the pointer, as short text for a `Field`: the points in a lasso, and the strokes of a drawing."""

import re
from collections.abc import Sequence

import numpy as np

from app.ui.gestures import Point

Strokes = tuple[tuple[Point, ...], ...]

MAX_STROKE_POINTS = 800
_GRID = 255
_SPACING = 0.03


def read_indices(text: str) -> tuple[int, ...]:
    """A hexadecimal number, whose set bits are the indices.

    >>> read_indices(write_indices([0, 3, 8]))
    (0, 3, 8)
    """
    if not re.fullmatch("[0-9a-f]{1,1000}", text):
        raise ValueError("it is not a selection of points")
    return tuple(index for index, bit in enumerate(reversed(f"{int(text, 16):b}")) if bit == "1")


def write_indices(indices: Sequence[int]) -> str:
    return f"{sum(1 << index for index in set(indices)):x}"


def read_strokes(text: str) -> Strokes:
    """Strokes in the unit square, with dashes between them. A point is two bytes, in hexadecimal."""
    if not re.fullmatch("(([0-9a-f]{4})+(-|$))*", text) or len(text.replace("-", "")) > 4 * MAX_STROKE_POINTS:
        raise ValueError("it is not a drawing, or too long a one")
    strokes = (bytes.fromhex(part) for part in text.split("-") if part)
    return tuple(tuple((x / _GRID, y / _GRID) for x, y in zip(s[::2], s[1::2], strict=True)) for s in strokes)


def write_strokes(strokes: Sequence[Sequence[Point]]) -> str:
    """Points closer together than a pen is wide are left out."""
    return "-".join(np.rint(_GRID * _thinned(stroke)).astype(np.uint8).tobytes().hex() for stroke in strokes)


def _thinned(stroke: Sequence[Point]) -> np.ndarray:
    points = np.clip(stroke, 0, 1)
    kept = [points[0]]
    for point in points[1:]:
        if np.linalg.norm(point - kept[-1]) >= _SPACING:
            kept.append(point)
    return np.array(kept)

"""A hand's strokes, turned into an image like those that a model was trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

CANVAS = 256
INK = 0.25


def rasterise(strokes: Sequence[ArrayLike], examples: NDArray[np.floating]) -> NDArray[np.float32]:
    """One image, (channels, height, width) in [0, 1], from strokes of (x, y) points with y pointing down.

    The drawing is centred and sized as the ink of `examples` is. A model knows only what it was shown, and would take
    a small digit in a corner for no digit at all.
    """
    lines = [np.asarray(stroke, dtype=float).reshape(-1, 2) for stroke in strokes]
    points = np.concatenate([np.empty((0, 2)), *lines])
    if not len(points) or not np.isfinite(points).all():
        raise ValueError("strokes must hold at least one point, and only finite ones")
    channels, height, width = examples.shape[1:]
    pen = max(0.09, 1.5 / height)
    room = np.maximum(_ink_extent(examples) - pen, pen)
    extent = np.maximum(np.ptp(points, axis=0), 1e-9)
    scale = np.minimum(room.max() / extent.max(), room / extent)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2

    canvas = Image.new("L", (CANVAS, CANVAS))
    draw = ImageDraw.Draw(canvas)
    for line in lines:
        path = [tuple(point) for point in ((line - middle) * scale + 0.5) * CANVAS]
        draw.line(path, fill=255, width=round(pen * CANVAS))
        for point in path:
            draw.circle(point, pen * CANVAS / 2, fill=255)
    image = np.asarray(canvas.resize((width, height), Image.Resampling.BOX), dtype=np.float32) / 255
    return np.repeat(image[None], channels, axis=0)


def _ink_extent(examples: NDArray[np.floating]) -> NDArray[np.float64]:
    """The usual width and height of the examples' ink, as shares of the image."""
    ink = examples.max(axis=1) > INK
    return np.array([np.median(ink.any(axis=axis).mean(axis=1)) for axis in (1, 2)])

"""Values as one picture: a sheet of images, or a scatter plot of points."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

MAX_SHEET_PIXELS = 80_000_000  # viewers take a larger picture for a decompression bomb
SIDE, MARGIN = 800, 80


def image_sheet(images: np.ndarray, across: int | None = None) -> Image.Image:
    """(n, channels, height, width) in [0, 1], side by side, by default in a near square. Tiny images are enlarged."""
    count, channels, height, width = images.shape
    zoom = max(1, 24 // height)
    across = across or math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    if across * down * height * width * zoom**2 > MAX_SHEET_PIXELS:
        raise ValueError(f"{count:,} images are too many for one PNG: ask for fewer, or write .npy")
    tiles = np.zeros((down * across, channels, height, width), np.uint8)
    tiles[:count] = np.rint(images.clip(0, 1) * 255)
    pixels = tiles.reshape(down, across, channels, height, width).transpose(0, 3, 1, 4, 2)
    pixels = pixels.reshape(down * height, across * width, channels).repeat(zoom, 0).repeat(zoom, 1)
    return Image.fromarray(pixels[..., 0] if channels == 1 else pixels)


def scatter_plot(points: np.ndarray, columns: Sequence[str]) -> Image.Image:
    """The first two columns against each other; a single column against its row number."""
    caption = f"{len(points):,} points" + (f", the first 2 of {len(columns)} columns" if len(columns) > 2 else "")
    if len(columns) == 1:
        points, columns = np.column_stack([np.arange(1, len(points) + 1), points]), ["row", *columns]
    points = points[:, :2].astype(np.float64)
    low, high = points.min(0), points.max(0)
    shares = (points - (low + high) / 2) / np.where(high > low, high - low, 1) + 0.5

    picture = Image.new("RGB", (SIDE, SIDE), "white")
    pen = ImageDraw.Draw(picture, "RGBA")
    for x, y in MARGIN + shares * (SIDE - 2 * MARGIN):
        pen.ellipse((x - 3, SIDE - y - 3, x + 3, SIDE - y + 3), fill=(0, 114, 178, 140))
    near, far = MARGIN - 10, SIDE - MARGIN + 10
    pen.rectangle((near, near, far, far), outline="grey")

    font = ImageFont.load_default(18)
    pen.text((SIDE / 2, near - 15), caption, "black", font, anchor="ms")
    for axis in (1, 0):
        # Each axis is lettered while it lies at the bottom.
        picture = picture.rotate(90 if axis else -90)
        pen = ImageDraw.Draw(picture)
        left, right = (high[axis], low[axis]) if axis else (low[axis], high[axis])
        pen.text((MARGIN, far + 10), f"{left:.6g}", "black", font, anchor="la")
        pen.text((SIDE - MARGIN, far + 10), f"{right:.6g}", "black", font, anchor="ra")
        name = columns[axis] if columns[axis].isascii() else f"column {axis + 1}"  # Pillow's font has no other letters
        pen.text((SIDE / 2, far + 32), " ".join(name.split()), "black", font, anchor="ma")
    return picture

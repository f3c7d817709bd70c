"""Bringing one image, however it was saved, to a square of bytes."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps

from engine.readers import limits
from engine.readers.names import quote

CELEBA_SIZE = (178, 218)
CELEBA_FACE = (19, 39, 159, 179)  # the central 140 × 140, the usual crop for these autoencoders


@contextmanager
def open_image(name: str, content: bytes) -> Iterator[Image.Image]:
    """Whatever goes wrong with the image while it is open is reported under its name."""
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP")) as image:
            limits.IMAGE_PIXELS.check(image.width * image.height)
            yield image
    except Image.DecompressionBombError:
        raise ValueError(f"{quote(name)}: too large: the limit is {limits.IMAGE_PIXELS.most:,} pixels") from None
    except (OSError, SyntaxError):
        raise ValueError(f"{quote(name)} is damaged, or not a PNG, JPEG or WebP image; remove or replace it") from None
    except ValueError as error:
        raise ValueError(f"{quote(name)}: {error}") from None


def side_for(shorter_sides: Iterable[int]) -> int:
    """Of the sizes that there are networks for, the one that suits most of the images."""
    usual = np.median(list(shorter_sides))
    return 8 if usual <= 12 else 28 if usual <= 40 else 64


def square(image: Image.Image, side: int, celeba: bool = False) -> tuple[np.ndarray, list[str]]:
    """The image as (1 or 3, side, side) bytes, and what was done to it."""
    changes = []
    if celeba and image.size == CELEBA_SIZE:
        image = image.crop(CELEBA_FACE)
        changes.append("cropped to the central 140×140, as is usual for CelebA")
    image.draft(None, (4 * side, 4 * side))  # a large JPEG decodes much faster at a fraction of its size
    if getattr(image, "is_animated", False):
        changes.append("taken at their first frame")
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
        changes.append("turned upright as their EXIF says")
    if image.mode.startswith("I"):  # Pillow's own conversion would clip at 255
        image = Image.fromarray(np.rint(np.asarray(image) / 257).astype(np.uint8))
        changes.append("brought from 16 bits to 8")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        changes.append("laid on white")
    if image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    if image.width != image.height:
        changes.append("cropped to their central square")
    if image.size != (side, side):
        image = ImageOps.fit(image, (side, side), Image.Resampling.BICUBIC)
        changes.append("resized")
    pixels = np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)
    return pixels[:1] if image.mode == "L" or (pixels == pixels[0]).all() else pixels, changes

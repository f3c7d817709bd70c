"""Images from a folder, a zip or an array, as one block of bytes."""

import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from engine.readers import celeba, limits
from engine.readers.folders import Folder, open_folder
from engine.readers.labels import classes
from engine.readers.names import listing, quote
from engine.readers.pixels import open_image, side_for, square
from engine.readers.reading import Reading
from engine.readers.selection import Selection

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
BATCH = 256


def read_images(path: Path, selection: Selection) -> Reading:
    if selection.columns or selection.ignore or selection.weight:
        raise ValueError("images have no columns to choose from")
    with open_folder(path) as folder:
        names = [name for name in folder.files if name.suffix.lower() in SUFFIXES]
        if not names:
            found = f", only {listing([str(name) for name in folder.files], most=3)}" if folder.files else ""
            raise ValueError(f"there is no PNG, JPEG or WebP image in it{found}")
        faces = celeba.aligned_faces(folder, names)
        names = faces or names
        spellings = _labels(folder, names, bool(faces), selection.label)
        sizes = np.array([_size(folder, name) for name in names[:: 1 + len(names) // 100]])
        side = selection.image_size or side_for(sizes.min(1))
        if sizes.prod(1).mean() * len(names) > limits.ALL_PIXELS.allowed:
            _check_stated_pixels(folder, names)
        decoded = limits.Tally(limits.ALL_PIXELS)  # as the sample may have missed the large images

        def load(position: int) -> tuple[np.ndarray, list[str]]:
            with open_image(str(names[position]), folder.read(names[position])) as image:
                decoded.add(math.prod(image.size))
                return square(image, side, celeba=bool(faces))

        values, notes = _stack(load, len(names), side)

    kinds = classes(spellings, np.arange(len(names))) if spellings else None
    labels, label_names = (kinds.labels, kinds.names) if kinds else (None, ())
    if kinds:
        source = "CelebA's attribute" if faces else "the sub-folder"
        notes.append(f"The label is {source}: {kinds.description}.")
    if others := sorted(map(str, set(folder.files) - set(names))):
        notes.append(f"Not read as images: {listing(others, most=5)}.")
    return Reading(path.name, values, labels=labels, label_names=label_names, notes=tuple(notes))


def images_from_array(array: np.ndarray, side: int | None) -> tuple[np.ndarray, list[str]]:
    """Takes (n, height, width), with 1 or 3 channels before or after those: bytes, or numbers in [0, 1]."""
    if array.ndim == 4 and array.shape[1] in (1, 3):
        array = array.transpose(0, 2, 3, 1)
    if array.ndim == 4 and array.shape[3] == 1:
        array = array[..., 0]
    if array.shape[3:] not in ((), (3,)) or not array.size or min(array.shape[1:3]) < 4:
        raise ValueError(f"the array has shape {array.shape}, which is neither points (n, d) nor images (n, c, h, w)")
    top = {"f": 1, "b": 1, "u": 255, "i": 255}.get(array.dtype.kind)
    if top is None or not 0 <= array.min() <= (brightest := array.max()) <= top:
        raise ValueError("an array of images must hold whole numbers from 0 to 255, or floats from 0 to 1")
    is_binary = top == 255 and brightest == 1  # as bytes, these would all be black
    factor = 255.0 if is_binary else 255 / top
    size = side or side_for([min(array.shape[1:3])])

    def load(position: int) -> tuple[np.ndarray, list[str]]:
        return square(Image.fromarray(np.rint(array[position] * factor).astype(np.uint8)), size)

    values, notes = _stack(load, len(array), size)
    return values, notes + ["The array holds only 0 and 1, so 1 is white."] * bool(is_binary)


def _size(folder: Folder, name: PurePosixPath) -> tuple[int, int]:
    with open_image(str(name), folder.read(name)) as image:
        return image.size


def _check_stated_pixels(folder: Folder, names: Sequence[PurePosixPath]) -> None:
    """Refuses by the images' headers, before any time goes into decoding."""
    stated = limits.Tally(limits.ALL_PIXELS)
    for name in names:
        stated.add(math.prod(_size(folder, name)))


def _labels(folder: Folder, names: Sequence[PurePosixPath], is_celeba: bool, wanted: str | None) -> list[str] | None:
    if wanted and is_celeba:
        return celeba.attribute_labels(folder, names, wanted)
    if wanted:
        raise ValueError(f"images are labelled by their sub-folders, and have no column {quote(wanted)}")
    # train/cat and test/cat are one class.
    paths = [tuple(part for part in name.parts[:-1] if part.lower() not in _SPLITS) for name in names]
    distinct = list(set(paths))
    if wanted == "" or len(distinct) == 1:
        return None
    shared = len(os.path.commonprefix(distinct))  # noqa: RUF071 - these are tuples of folders, not strings
    return ["/".join(path[shared:]) for path in paths]


def _stack(load: Callable[[int], tuple[np.ndarray, list[str]]], count: int, side: int) -> tuple[np.ndarray, list[str]]:
    """The images in one channel, or in three from the moment that one has colour; and the notes on them."""
    limits.HELD_BYTES.check(count * side**2)
    values = np.empty((count, 1, side, side), np.uint8)
    changes: Counter[str] = Counter()
    # Pillow lets other threads run while it decodes, which pays for all but tiny images.
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1), initializer=limits.handed_on()) as pool:
        for start in range(0, count, BATCH):
            positions = range(start, min(count, start + BATCH))
            loaded = pool.map(load, positions) if side == 64 else map(load, positions)
            for position, (pixels, done) in zip(positions, loaded, strict=True):
                if len(pixels) > values.shape[1]:
                    limits.HELD_BYTES.check(3 * values.size)
                    grey, values = values[:position], np.empty((count, 3, side, side), np.uint8)
                    values[:position] = grey
                values[position] = pixels
                changes.update(done)
    notes = [f"Read {count:,} images as {side}×{side}, {'grey' if values.shape[1] == 1 else 'in colour'}."]
    if changes:
        notes.append("Of these, " + "; ".join(f"{number:,} {change}" for change, number in changes.items()) + ".")
    return values, notes

"""Folders of IDX files, the format of MNIST: two of training images and labels, and two of test ones."""

import gzip
import hashlib
import math
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.data.dataset import Dataset, split, usual_sizes
from engine.data.spec import Sizes
from engine.readers.reading import Reading

FILES = ("train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte")
MAX_BYTES = 2**31
_SIDES = range(4, 129)


@dataclass(frozen=True)
class Published:
    url: str
    checksums: tuple[str, ...]  # MD5 of each of FILES, unpacked: mirrors differ in how they packed them
    label_names: tuple[str, ...]
    credit: str


PUBLISHED = {
    "mnist": Published(
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        (
            "6bbc9ace898e44ae57da46a324031adb",
            "a25bea736e30d166cdddb491f175f624",
            "2646ac647ad5339dbf082846283269ea",
            "27ae3e4e09519cfbb04c329615203637",
        ),
        tuple("0123456789"),
        "MNIST (Yann LeCun, Corinna Cortes and Christopher Burges)",
    ),
    "fashion-mnist": Published(
        "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
        (
            "f4a8712d7a061bf5bd6d2ca38dc4d50a",
            "9018921c3c673c538a1fc5bad174d6f9",
            "8181f5470baa50b63fa0f6fddb340f0a",
            "15d484375f8d13e6eb1aabb0c3f46965",
        ),
        ("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
        "Fashion-MNIST (Zalando Research)",
    ),
}


def find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)


def is_idx_folder(path: Path) -> bool:
    return any(find(path, name) for name in FILES)


def read_idx(path: Path) -> tuple[np.ndarray, str]:
    """The array in an IDX file of bytes, and the MD5 of the unpacked file."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            magic = file.read(4)
            if magic not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
                raise ValueError(f"{path} is no IDX file of labels or images")
            sizes = file.read(4 * magic[3])
            shape = struct.unpack(f">{magic[3]}I", sizes)
            if math.prod(shape) > MAX_BYTES:
                raise ValueError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 30} GiB")
            body = file.read(math.prod(shape) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error, struct.error) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    if len(body) != math.prod(shape):
        raise ValueError(f"{path} is damaged: its length is not the one that its header gives")
    checksum = hashlib.md5(magic + sizes, usedforsecurity=False)
    checksum.update(body)
    return np.frombuffer(body, np.uint8).reshape(shape), checksum.hexdigest()


def load_idx(folder: Path, seed: int, expected: str | None = None) -> Dataset:
    """The test files are the held-out part. A published set is known by its checksums, and gets its credit."""
    paths = [path for name in FILES if (path := find(folder, name))]
    if missing := [name for name in FILES if not find(folder, name)]:
        raise ValueError(f"{folder} lacks {', '.join(missing)} (plain or .gz)")
    arrays, checksums = zip(*map(read_idx, paths), strict=True)
    if expected is not None:
        for path, found, wanted in zip(paths, checksums, PUBLISHED[expected].checksums, strict=True):
            if found != wanted:
                raise ValueError(f"{path} is not the file that {expected} has (wrong checksum): delete or replace it")

    train, train_labels, test, test_labels = arrays
    fitting = train.ndim == 3 and train.shape[1:] == test.shape[1:] and len(test) >= 2
    if not fitting or (train_labels.shape, test_labels.shape) != ((len(train),), (len(test),)):
        raise ValueError(f"the IDX files in {folder} do not fit each other: {[array.shape for array in arrays]}")
    if any(side not in _SIDES for side in train.shape[1:]):
        raise ValueError(f"the images in {folder} must have sides of {_SIDES[0]} to {_SIDES[-1]} pixels")

    labels = np.concatenate([train_labels, test_labels]).astype(np.int64)
    name, label_names, credit = folder.name, tuple(map(str, range(labels.max() + 1))), ""
    for known, published in PUBLISHED.items():
        if checksums == published.checksums:
            name, label_names, credit = known, published.label_names, published.credit
    validation = usual_sizes(len(train)).validation
    return split(
        Reading(name, np.concatenate([train, test])[:, None], labels=labels, label_names=label_names),
        seed,
        Sizes(train=len(train) - validation, validation=validation, held_out=len(test)),
        test_set=True,
        credit=credit,
        fingerprint="".join(checksum[:8] for checksum in checksums),
    )

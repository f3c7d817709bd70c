"""From a name or a path to a data set."""

import hashlib
from pathlib import Path

import numpy as np

from engine.data.catalogue import DATASETS
from engine.data.dataset import Dataset, split
from engine.data.download import Progress, download
from engine.data.idx import is_idx_folder, load_idx
from engine.data.offline import load_offline
from engine.readers.reading import Reading
from engine.readers.selection import Selection


def load_dataset(
    data: str, selection: Selection | None = None, seed: int = 0, progress: Progress | None = None
) -> Dataset:
    """A built-in set, or the table, array, images or IDX files at a path. `progress` follows a download."""
    selection, path = selection or Selection(), Path(data).absolute()
    if data not in DATASETS and not (data and path.exists()):
        raise ValueError(f"{data!r} is neither a file, a folder nor one of {', '.join(DATASETS)}")
    if data not in DATASETS and not is_idx_folder(path):
        from engine.readers.files import read_file  # slow to import, and built-in sets do without

        return from_reading(read_file(path, selection), seed)
    if chosen := selection.model_dump(exclude_none=True):
        raise ValueError(f"{data} is taken as it is, so it has no use for {', '.join(chosen)}")
    if data not in DATASETS:
        return load_idx(path, seed)
    return load_offline(data, seed) if DATASETS[data].offline else load_idx(download(data, progress), seed, data)


def from_reading(reading: Reading, seed: int = 0) -> Dataset:
    """A user's own data, split and ready to train on."""
    digest = hashlib.sha256()
    for array in (reading.values, reading.weights):
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return split(reading, seed, fingerprint=digest.hexdigest()[:32])

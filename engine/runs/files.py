"""The files of a run folder, and how one is written and read."""

import io
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock
from safetensors import SafetensorError

from engine.errors import explain

RECORD = "run.json"
STATUS = "status.json"
CONTROL = "control.json"
CHANGES = "changes.json"
METRICS = "metrics.jsonl"
WEIGHTS = "weights.safetensors"
CHECKPOINT = "checkpoint.safetensors"
DATA = "data.safetensors"
EXAMPLES = "examples.npz"
SNAPSHOTS = "snapshots"
UMAP = "umap.npz"
# Names that start with a dot are locks and drafts: a copy of a run does without them.
DRAFTS = ".*.draft"


def draft_of(path: Path) -> Path:
    return path.with_name(DRAFTS.replace("*", uuid.uuid4().hex))


def write_atomically(path: Path, content: bytes | str, durable: bool = False) -> None:
    """A reader, or a kill, finds the old file or the new one. A `durable` one also survives a power cut."""
    draft = draft_of(path)
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, kind: str = "run") -> Iterator[Path]:
    """Turns whatever is wrong with a file of a run into a `ValueError` that names it."""
    try:
        yield path
    except FileNotFoundError as error:
        raise ValueError(f"the {kind} is damaged: {path.name} is missing") from error
    except (ValueError, KeyError, TypeError, EOFError, SafetensorError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"the {kind} is damaged: {path.name} cannot be read ({explain(error)[:200]})") from error


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray | None]) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **{name: a for name, a in arrays.items() if a is not None})
    write_atomically(path, packed.getvalue())


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        return dict(arrays)


def brief_lock(folder: Path) -> BaseFileLock:
    """Held for a moment, by whoever reads a small file in order to change it."""
    if not folder.is_dir():  # taking the lock would make the folder again
        raise ValueError(f"there is no run at {folder}")
    return FileLock(folder / ".edit.lock", timeout=30)

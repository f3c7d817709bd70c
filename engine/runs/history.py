"""What a run has shown so far: its curves, and snapshots of its pictures and codes. Values are in the data's own
units, and images are uint8."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from engine.runs.files import EXAMPLES, METRICS, SNAPSHOTS, read_arrays, reading, write_arrays, write_atomically

# step, epoch, seconds, and cpu_seconds (of the learning steps alone); the means since the last row of loss,
# reconstruction and regulariser (before its weight), except at step 0; at a snapshot, validation_reconstruction; and at
# every other one, for data that has a classifier, validation_frechet.
Metrics = dict[str, float]

_ROW = TypeAdapter(dict[str, int | float])


@dataclass(frozen=True)
class Examples:
    """The validation examples that every snapshot follows."""

    values: np.ndarray
    labels: np.ndarray | None = None


@dataclass(frozen=True)
class Snapshot:
    step: int
    codes: np.ndarray  # of all the examples: the posterior's mean
    reconstructions: np.ndarray  # of the first examples
    prior_samples: np.ndarray  # from the same noise at every step
    prior_components: np.ndarray  # the component that each came from
    samples: np.ndarray  # the first prior samples, decoded
    prior_means: np.ndarray
    prior_stds: np.ndarray  # (K, d); of a refitted prior (K, d, d), the square roots of its covariances
    directions: np.ndarray | None = None  # (k, d), where the regulariser searches for them


def read_metrics(folder: Path) -> list[Metrics]:
    """One row a step, in order."""
    rows: dict[float, Metrics] = {}
    with reading(folder / METRICS) as path:
        # What follows the last line break is being written, or was cut off by a kill.
        for row in map(_ROW.validate_json, path.read_bytes().split(b"\n")[:-1]):
            rows.setdefault(row["step"], {}).update(row)
    return list(rows.values())


def append_metrics(folder: Path, row: Metrics) -> None:
    with (folder / METRICS).open("a") as file:
        file.write(_line(row))


def read_examples(folder: Path) -> Examples:
    with reading(folder / EXAMPLES) as path:
        return Examples(**read_arrays(path))


def write_examples(folder: Path, examples: Examples) -> None:
    write_arrays(folder / EXAMPLES, vars(examples))


def snapshot_steps(folder: Path) -> list[int]:
    return sorted(int(path.stem) for path in (folder / SNAPSHOTS).glob("*.npz") if path.stem.isdecimal())


def read_snapshot(folder: Path, step: int) -> Snapshot:
    with reading(snapshot_path(folder, step)) as path:
        return Snapshot(step, **read_arrays(path))


def write_snapshot(folder: Path, snapshot: Snapshot) -> None:
    (folder / SNAPSHOTS).mkdir(exist_ok=True)
    write_arrays(snapshot_path(folder, snapshot.step), vars(snapshot) | {"step": None})


def rewind(folder: Path, step: int) -> None:
    """Forgets what came after a step, as training is about to do it again."""
    write_atomically(folder / METRICS, "".join(_line(row) for row in read_metrics(folder) if row["step"] <= step))
    for later in snapshot_steps(folder):
        if later > step:
            snapshot_path(folder, later).unlink()


def _line(row: Metrics) -> str:
    return json.dumps(row, separators=(",", ":"), allow_nan=False) + "\n"


def snapshot_path(folder: Path, step: int) -> Path:
    return folder / SNAPSHOTS / f"{step:09d}.npz"

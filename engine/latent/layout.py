"""Flat layouts of a snapshot's codes together with its samples of the prior.

A layout found afresh for each snapshot would turn and flip as the run goes on. So each starts from, and is turned
onto, the layout of the key frame before it. Key frames are fixed by the run alone: watching it live, replaying it and
opening a link to one step all give the same picture.
"""

import bisect
import os
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from cachetools.func import lru_cache
from scipy.linalg import orthogonal_procrustes

from engine.runs import files
from engine.runs.history import read_snapshot, snapshot_path, snapshot_steps
from engine.runs.record import read_record

Method = Literal["umap", "pca", "axes"]

MAX_NEIGHBOURS = 200
_KEY_FRAMES = 8
_UMAP_EPOCHS = 150
_fitting = threading.Lock()  # two fits at once can make Numba kill the process


@dataclass(frozen=True)
class Projection:
    """How to flatten. UMAP reads `neighbours`, `min_dist` and `seed`; "axes" takes two coordinates as they are."""

    method: Method = "umap"
    neighbours: int = 15
    min_dist: float = 0.5
    seed: int = 0
    axes: tuple[int, int] = (0, 1)

    def __post_init__(self) -> None:
        if self.method not in ("umap", "pca", "axes"):
            raise ValueError(f"method must be umap, pca or axes, not {self.method!r}")
        if not 2 <= self.neighbours <= MAX_NEIGHBOURS:
            raise ValueError(f"neighbours must be from 2 to {MAX_NEIGHBOURS}, not {self.neighbours}")
        if not 0 <= self.min_dist <= 1:
            raise ValueError(f"min_dist must be from 0 to 1, not {self.min_dist}")


@dataclass(frozen=True)
class Layout:
    step: int
    projection: Projection
    points: np.ndarray  # (n + m, 2): the n codes, then the m samples of the prior
    n_codes: int
    plane: np.ndarray | None = None  # (d, 2), if the layout is linear: points = z @ plane

    @property
    def codes(self) -> np.ndarray:
        return self.points[: self.n_codes]

    @property
    def prior(self) -> np.ndarray:
        return self.points[self.n_codes :]


# A step, and when its snapshot was written: a run that resumes after a kill writes some of them again.
Frame = tuple[int, int]


def lay_out(folder: str | os.PathLike[str], step: int, projection: Projection) -> Layout:
    """The layout of a run's snapshot. The first UMAP on a machine compiles for about a minute."""
    folder = Path(folder).absolute()
    return stored_layout(folder, step, projection) or _lay_out(folder, frames_to(folder, step), projection)


def store_umap(folder: Path) -> None:
    """Keeps the default layout of a finished run's last snapshot with the run, so that showing it needs no UMAP."""
    step = snapshot_steps(folder)[-1]
    layout = _lay_out(folder.absolute(), frames_to(folder, step), Projection())
    files.write_arrays(folder / files.UMAP, {"step": np.array(step), "codes": layout.codes, "prior": layout.prior})


def stored_layout(folder: Path, step: int, projection: Projection) -> Layout | None:
    if projection != Projection() or not (folder / files.UMAP).exists():
        return None
    with files.reading(folder / files.UMAP) as path:
        stored = files.read_arrays(path)
        points = np.concatenate([stored["codes"], stored["prior"]])
        return Layout(step, projection, points, len(stored["codes"])) if stored["step"] == step else None


def frames_to(folder: Path, step: int) -> tuple[Frame, ...]:
    """The key frames before `step`, which lie closer together at the start, and then `step` itself."""
    steps, total = snapshot_steps(folder), read_record(folder).total_steps
    if step not in steps:
        raise ValueError(f"the run has no snapshot at step {step}")
    starts = (total * (index / _KEY_FRAMES) ** 2 for index in range(_KEY_FRAMES))
    chain = sorted({steps[bisect.bisect_left(steps, start)] for start in starts if start <= step} | {step})
    with files.reading(snapshot_path(folder, step)):
        return tuple((frame, snapshot_path(folder, frame).stat().st_mtime_ns) for frame in chain)


@lru_cache(maxsize=512)
def _lay_out(folder: Path, frames: tuple[Frame, ...], projection: Projection) -> Layout:
    snapshot = read_snapshot(folder, frames[-1][0])
    z = np.concatenate([snapshot.codes, snapshot.prior_samples]).astype(np.float64)
    steadied = projection.method != "axes" and len(frames) > 1
    before = _lay_out(folder, frames[:-1], projection).points if steadied else None
    if projection.method == "umap":
        points = fit_umap(z, z @ principal_plane(z) if before is None else before, projection)
        points, plane = points - points.mean(axis=0), None
        if before is not None:
            points = points @ _turn(points, before)
    else:
        plane = principal_plane(z) if projection.method == "pca" else _coordinate_plane(z.shape[1], projection.axes)
        if before is not None:
            plane = plane @ _turn(z @ plane, before)
        points = z @ plane
    return Layout(snapshot.step, projection, points.astype(np.float32), len(snapshot.codes), plane)


def principal_plane(z: np.ndarray) -> np.ndarray:
    """The two directions in which z varies most, as columns. With one coordinate, the second is zero."""
    centred = z - z.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
    return np.pad(directions, ((0, 0), (0, 2 - directions.shape[1])))


def fit_umap(z: np.ndarray, start: np.ndarray, projection: Projection) -> np.ndarray:
    """One seeded fit of all the points: UMAP's `transform` would place a point by the batch that it came in."""
    with _fitting:
        from umap import UMAP

        return UMAP(
            n_neighbors=min(projection.neighbours, len(z) - 1),
            min_dist=projection.min_dist,
            n_epochs=_UMAP_EPOCHS,
            init=start.astype(np.float32),
            random_state=projection.seed,
            n_jobs=1,
            compatibility_layout=False,
        ).fit_transform(z.astype(np.float32))


def _coordinate_plane(size: int, axes: tuple[int, int]) -> np.ndarray:
    if not all(0 <= axis < max(size, 2) for axis in axes):
        raise ValueError(f"axes must be from 0 to {size - 1}, not {axes}")
    return (np.arange(size)[:, None] == np.array(axes)).astype(np.float64)


def _turn(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The rotation or reflection that brings the points nearest to the target."""
    return orthogonal_procrustes(points - points.mean(axis=0), target - target.mean(axis=0))[0]

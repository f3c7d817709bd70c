"""Ways through a latent space. Each gives codes; `Run.decode` shows what is there."""

import numpy as np
from scipy.spatial import KDTree

from engine.runs.history import Snapshot


def interpolate(start: np.ndarray, end: np.ndarray, count: int) -> np.ndarray:
    """`count` codes, evenly spaced on the straight line from start to end."""
    return np.linspace(start, end, count)


def traverse(code: np.ndarray, coordinates: range, reach: np.ndarray, count: int) -> np.ndarray:
    """(coordinates, count, d): the code with one coordinate at a time swept over its `reach`, a row of (low, high)."""
    sweeps = np.tile(code, (len(coordinates), count, 1))
    for row, coordinate in enumerate(coordinates):
        sweeps[row, :, coordinate] = np.linspace(reach[coordinate, 0], reach[coordinate, 1], count)
    return sweeps


def coordinate_reach(snapshot: Snapshot) -> np.ndarray:
    """(d, 2): for each coordinate, an interval with round ends that holds the codes and nearly all of the prior."""
    low, high = np.quantile(snapshot.prior_samples, [0.005, 0.995], axis=0)
    low, high = np.minimum(low, snapshot.codes.min(axis=0)), np.maximum(high, snapshot.codes.max(axis=0))
    return np.column_stack([np.floor(10 * low.astype(float)), np.floor(10 * high.astype(float)) + 1]) / 10


def sample_components(means: np.ndarray, stds: np.ndarray, count: int, seed: int) -> np.ndarray:
    """(K, count, d): samples of each Gaussian of a prior."""
    noise = np.random.default_rng(seed).standard_normal((len(means), count, means.shape[1]))
    return means[:, None] + (stds[:, None] * noise if stds.ndim == 2 else noise @ stds.swapaxes(1, 2))


def nearest(codes: np.ndarray, code: np.ndarray, count: int) -> np.ndarray:
    """The indices of the codes that are closest to one, the closest first."""
    return np.linalg.norm(codes - code, axis=1).argsort(kind="stable")[:count]


def holes(snapshot: Snapshot, count: int, among: int | None = None) -> np.ndarray:
    """The indices of the prior's samples, or of the first `among`, that are farthest from every code."""
    gaps = KDTree(snapshot.codes).query(snapshot.prior_samples[:among])[0]
    return (-gaps).argsort(kind="stable")[:count]

"""What a snapshot adds to a layout: where the prior's components lie, and the slice along a direction."""

from typing import NamedTuple

import numpy as np

from engine.latent.layout import Layout
from engine.runs.history import Snapshot

_ANGLES = np.linspace(0, 2 * np.pi, 41)
_BINS = 24


def prior_rings(layout: Layout, snapshot: Snapshot) -> np.ndarray:
    """(K, points, 2): a closed ellipse at two standard deviations round each Gaussian of the prior."""
    if layout.plane is None:
        raise ValueError("a Gaussian is an ellipse only in a linear layout, and UMAP is not one")
    scales = snapshot.prior_stds
    scaled = scales[:, :, None] * layout.plane if scales.ndim == 2 else scales.swapaxes(1, 2) @ layout.plane
    spread = np.linalg.eigh(scaled.swapaxes(1, 2) @ scaled)
    axes = spread.eigenvectors * np.sqrt(spread.eigenvalues.clip(0))[:, None]
    circle = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    return (snapshot.prior_means @ layout.plane)[:, None] + 2 * circle @ axes.swapaxes(1, 2)


def component_middles(layout: Layout, snapshot: Snapshot, components: range) -> dict[int, np.ndarray]:
    """The median place of each component's samples, for those that have any."""
    drawn = snapshot.prior_components
    return {number: np.median(layout.prior[drawn == number], axis=0) for number in components if number in drawn}


class Shadows(NamedTuple):
    """Two histograms on common bins, as densities."""

    centres: np.ndarray
    codes: np.ndarray
    prior: np.ndarray


def shadows(snapshot: Snapshot, direction: np.ndarray) -> Shadows:
    """The codes and the prior's samples along one direction."""
    both = snapshot.codes @ direction, snapshot.prior_samples @ direction
    edges = np.histogram_bin_edges(np.concatenate(both).astype(float), _BINS)
    return Shadows((edges[1:] + edges[:-1]) / 2, *(np.histogram(along, edges, density=True)[0] for along in both))

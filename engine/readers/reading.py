"""What the readers return."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Reading:
    """Points or images as they were read: in the file's own units and order, with no row dropped."""

    name: str
    values: np.ndarray  # (n, d) float64, or (n, channels, side, side) uint8
    columns: tuple[str, ...] = ()  # empty for images
    named: bool = False  # whether those names come from the file
    labels: np.ndarray | None = None  # (n,) int64, indices into `label_names`
    label_names: tuple[str, ...] = ()
    weights: np.ndarray | None = None  # (n,) float64, non-negative, as in the file
    notes: tuple[str, ...] = ()  # what was taken, left and changed, for the user to see

    @property
    def is_images(self) -> bool:
        return self.values.ndim == 4

"""The tuned settings that a run gets where its user gives none. A stored run holds them all, so they may change."""

import math
from typing import Any

from engine.models.table import MODELS

_POINTS = {"network": "mlp", "latent_size": 2, "width": 64, "depth": 3, "learning_rate": 3e-3, "threads": 1}
_TABLE = {"network": "mlp", "width": 128, "depth": 2, "learning_rate": 2e-3, "threads": 1}
_SMALL_IMAGES = {"network": "mlp", "latent_size": 8, "width": 128, "depth": 2, "learning_rate": 3e-3, "threads": 1}
_MEDIUM_IMAGES = {"network": "mlp", "latent_size": 8, "width": 400, "depth": 2, "learning_rate": 2e-3}
_LARGE_IMAGES = {"network": "conv", "latent_size": 64, "width": 256, "channels": 32, "learning_rate": 1e-3}

# The set-up of Mbacke, Clerc and Germain, on the sets that were made for the bounds.
_FOR_BOUNDS = {"network": "lipschitz", "latent_size": 5, "width": 100, "depth": 3}
_BOUNDS_DATA = ("circle", "two-gaussians", "manifold")


def tuned_defaults(model: str, data: str, shape: tuple[int, ...]) -> dict[str, Any]:
    """The settings that suit a model on data whose examples have this shape."""
    row, size = MODELS[model], math.prod(shape)
    on_points, on_small_images, on_medium_images = row.reg_weights
    settings: dict[str, Any]
    if data in _BOUNDS_DATA:
        settings = _POINTS | _FOR_BOUNDS | {"reg_weight": on_points, "steps": 3000}
        if model == "vae":
            settings |= {"loss": "unsquared", "reg_weight": 0.1, "batch_size": 200}
    elif len(shape) == 1:
        network = _POINTS if size <= 2 else _TABLE | {"latent_size": min(size, 8)}
        settings = network | {"reg_weight": on_points, "steps": 4000}
    elif max(shape[1:]) <= 16:
        settings = _SMALL_IMAGES | {"reg_weight": on_small_images, "steps": 6000}
    elif max(shape[1:]) <= 32:
        settings = _MEDIUM_IMAGES | {"reg_weight": on_medium_images, "steps": 11_000}
    else:
        settings = _LARGE_IMAGES | {"reg_weight": on_medium_images, "steps": 20_000}
    return settings | dict(row.defaults)

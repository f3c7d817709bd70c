"""The tuned settings that a run gets where its user gives none. A stored run holds them all, so they may change."""

from typing import Any

from engine.models.table import MODELS

Settings = dict[str, Any]

# Small networks gain nothing from a second thread. Sliced costs are cheap and noisy, so they like a large batch.
_SMALL: Settings = {"network": "mlp", "threads": 1, "learning_rate": 6e-3, "prior_rate": 10, "steps": 4000}
_POINTS = _SMALL | {
    "latent_size": 2,
    "width": 64,
    "depth": 3,
    "batch_size": 500,
    "prior_components": 30,
    "prior_rate": 20,
}
_TABLES = _SMALL | {"depth": 1, "batch_size": 200, "steps": 3000}  # a deeper network learns a small table by heart
_SMALL_IMAGES = _SMALL | {"latent_size": 5, "width": 64, "depth": 2, "batch_size": 200, "steps": 8000}
_IMAGES = {"network": "conv", "latent_size": 8, "width": 128, "learning_rate": 4e-3, "prior_rate": 10, "steps": 8250}
_LARGE_IMAGES = {"network": "conv", "latent_size": 64, "width": 256, "channels": 32, "prior_rate": 10, "steps": 20_000}

# The set-up of Mbacke, Clerc and Germain, on the sets that were made for the bounds.
_BOUNDS_DATA = ("circle", "two-gaussians", "manifold")
_FOR_BOUNDS = {"network": "lipschitz", "latent_size": 5, "width": 100, "depth": 3, "learning_rate": 3e-3, "steps": 3000}
_VAE_FOR_BOUNDS = {"loss": "unsquared", "reg_weight": 0.1, "batch_size": 200}

_LARGEST_QUADRATIC_BATCH = 200

# Whole recipes, chosen on validation data. Their last two settings are not in the papers: see docs/preset.md.
PRESETS: dict[str, Settings] = {
    "sharp": {
        "model": "s-drae",
        "data": "mnist",
        "network": "conv",
        "channels": 32,
        "width": 192,
        "latent_size": 24,
        "steps": 11_000,
        "learning_rate": 3e-3,
        "reg_weight": 2.0,
        "l1_weight": 1.0,
        "refit_components": 200,
    }
}


def with_preset(name: str, given: Settings) -> Settings:
    """A preset's settings, where the user gives none."""
    if name not in PRESETS:
        raise ValueError(f"there is no preset {name!r}: choose from {', '.join(PRESETS)}")
    return {key: value for key, value in PRESETS[name].items() if key != "steps" or "epochs" not in given} | given


def tuned_defaults(model: str, data: str, shape: tuple[int, ...]) -> Settings:
    """The settings that suit a model on data whose examples have this shape."""
    row = MODELS[model]
    weights = row.reg_weights
    settings: Settings
    if len(shape) == 1 and shape[0] <= 2:
        settings = _POINTS | {"reg_weight": weights.points}
    elif len(shape) == 1:
        sizes = {"latent_size": min(shape[0], 16), "width": 64 if shape[0] <= 32 else 256}
        settings = _TABLES | sizes | {"reg_weight": weights.tables}
    elif shape[-1] <= 16:
        settings = _SMALL_IMAGES | {"reg_weight": weights.small_images}
    else:
        settings = (_IMAGES if shape[-1] <= 32 else _LARGE_IMAGES) | {"reg_weight": weights.images}
    if data in _BOUNDS_DATA:
        settings |= _FOR_BOUNDS | (_VAE_FOR_BOUNDS if model == "vae" else {})
    batch: Any = settings.get("batch_size", 0)
    if row.term.is_quadratic and batch > _LARGEST_QUADRATIC_BATCH:
        settings["batch_size"] = _LARGEST_QUADRATIC_BATCH
    return settings | dict(row.defaults)

"""The settings of a run as controls, made from the fields of `RunConfig`."""

from typing import Any, get_args

from app.ui import Choice, Seed, Slider, Toggle, panel
from app.ui.address import address
from app.ui.controls import Control
from engine.config import LIVE_SETTINGS, RunConfig
from engine.data.catalogue import DATASETS
from engine.models.table import MODELS

OWN_DATA = "own"
MODEL = Choice("model", "Model", {name: row.label for name, row in MODELS.items()}, RunConfig().model)
DATA = Choice("data", "Data", {name: entry.label for name, entry in DATASETS.items()} | {OWN_DATA: "Your own file…"})

LIVE = ("reg_weight", *(name for name in LIVE_SETTINGS if name != "reg_weight"))
_NOT_OFFERED = ("model", "data", "selection", "epochs", "threads", "guarantee")
_FOR_ANY_DATA = ("kappa", "beta", "n_components", "seed", "device")
_FIRST = (*LIVE, "latent_size")
SETTINGS = (*_FIRST, *(name for name in RunConfig.model_fields if name not in (*_FIRST, *_NOT_OFFERED)))

# Where a log slider starts, for a setting that may come as near to zero as it likes.
_SMALLEST = {
    "reg_weight": 1e-3,
    "kappa": 0.1,
    "learning_rate": 1e-6,
    "lipschitz_encoder": 0.1,
    "lipschitz_decoder": 0.1,
}
_LABELS = {"kappa": "Concentration κ", "beta": "Fused weight β", "n_components": "Mixture size k"}


def control(name: str, config: RunConfig) -> Control[Any]:
    """The control of one setting, whose default is its value in `config`."""
    field, value = RunConfig.model_fields[name], getattr(config, name)
    label, hint = _LABELS.get(name) or field.title or name, field.description or ""
    if name == "device":
        return Choice(name, label, {"auto": "GPU if there is one", "cpu": "CPU"}, help=hint)
    if isinstance(value, str):
        return Choice(name, label, {option: option for option in get_args(field.annotation)}, value, help=hint)
    if isinstance(value, bool):
        return Toggle(name, label, value, help=hint)
    if name.endswith("seed"):
        return Seed(name, label, value, hint)
    limits = {kind: getattr(limit, kind) for limit in field.metadata for kind in ("ge", "le") if hasattr(limit, kind)}
    low, high = limits.get("ge", _SMALLEST.get(name)), limits["le"]
    return Slider(
        name, label, low, high, value, log=high > 50 or name in _SMALLEST, log_from=_SMALLEST.get(name, 1), help=hint
    )


def forget_tuning() -> None:
    """What suited the last model or data would spoil the next, so those settings go back to their tuned values."""
    if DATA.changed:
        address().update({name: None for name in SETTINGS if name not in _FOR_ANY_DATA})
    if MODEL.changed:
        address().update({"reg_weight": None})


def form_like(config: RunConfig) -> dict[str, str | None]:
    """The query that sets the form to a run's settings."""
    if config.data not in DATASETS:
        return {MODEL.key: config.model, DATA.key: OWN_DATA}
    tuned = RunConfig(model=config.model, data=config.data)
    own = [name for name in SETTINGS if name != "device" and getattr(config, name) != getattr(tuned, name)]
    settings = {name: control(name, tuned).format(getattr(config, name)) for name in own}
    return {MODEL.key: config.model, DATA.key: config.data, **settings}


def settings_form(shape: tuple[int, ...], **source: Any) -> RunConfig:
    """Draws the settings that the chosen model has a use for, at their tuned values until they are moved."""
    tuned = RunConfig.for_shape(shape, model=MODEL.value, **source)
    # The network decides which other settings count.
    tuned = tuned.replace(network=control("network", tuned).value)
    controls = {name: control(name, tuned) for name in SETTINGS if tuned.uses(name)}
    panel(
        *(each for name, each in controls.items() if name in _FIRST),
        more=[each for name, each in controls.items() if name not in _FIRST],
        key="settings",
    )
    return RunConfig.for_shape(shape, model=MODEL.value, **source, **{name: c.value for name, c in controls.items()})

"""The one description of a run, for the form, the command line, the API and the run folder. Imports no torch."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from engine.data.catalogue import DATASETS
from engine.defaults import tuned_defaults
from engine.models.table import MODELS, REGULARISERS
from engine.readers.selection import Selection

LIVE_SETTINGS = ("kappa", "beta", "n_components", "reg_weight")
SYMBOLS = {"kappa": "κ", "beta": "β", "n_components": "k", "reg_weight": "weight"}
_DEFAULT_MODEL, _DEFAULT_DATA = "s-drae", "digits"
_LARGEST_REFITTED_SIZE = 128
_MOST_REFITTED_ENTRIES = 2**18  # of all covariances: a refit cannot be paused, and this is about a minute on one core
_MARKS_OF_A_WHOLE_CONFIG = {"steps", "epochs", "network", "width", "depth", "channels", "reg_weight", "threads"}


def _setting(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class RunConfig(BaseModel):
    """What to train, on what, and how. Settings that are left out get values tuned for the model and the data.

    >>> RunConfig(model="vae", data="circle").network
    'lipschitz'
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str = _setting(_DEFAULT_MODEL, "Model", f"One of {', '.join(MODELS)}.")
    data: str = _setting(_DEFAULT_DATA, "Data", f"A path, or one of {', '.join(DATASETS)}.", min_length=1)
    selection: Selection = Selection()
    seed: int = _setting(0, "Seed", "Fixes the first weights, the batches and all noise.", ge=0, lt=2**32)
    data_seed: int = _setting(0, "Data seed", "Fixes the split, and the points of a made-up set.", ge=0, lt=2**32)

    steps: int = _setting(1, "Steps", "How many batches to learn from.", ge=1, le=10**8)
    epochs: int | None = _setting(None, "Epochs", "Passes over the data; takes the place of steps.", ge=1, le=100_000)
    batch_size: int = _setting(100, "Batch size", "Examples in one step.", ge=2, le=8192)
    learning_rate: float = _setting(1e-3, "Learning rate", "Adam's step size at the start.", gt=0, le=10)
    prior_rate: float = _setting(
        1.0, "Prior's rate", "Its learning rate, as a multiple of the networks'.", ge=0, le=100
    )
    schedule: Literal["cosine", "constant"] = _setting(
        "cosine", "Schedule", "Of the learning rate: cosine or constant."
    )
    loss: Literal["squared", "unsquared"] = _setting(
        "squared", "Loss", "The error to minimise: squared, or unsquared, which the bounds are about."
    )
    l1_weight: float = _setting(
        0.0, "L1 weight", "Adds the summed absolute error, which sharpens images. Not in the papers.", ge=0, le=10
    )

    network: Literal["mlp", "conv", "lipschitz"] = _setting("mlp", "Network", "mlp, conv (for images) or lipschitz.")
    latent_size: int = _setting(8, "Latent size", "The dimension of the codes.", ge=1, le=1024)
    width: int = _setting(128, "Width", "Units in a fully connected hidden layer.", ge=2, le=4096)
    depth: int = _setting(2, "Depth", "Hidden layers of an MLP or a Lipschitz network.", ge=1, le=8)
    channels: int = _setting(16, "Channels", "Of the first convolution; each further one doubles them.", ge=1, le=128)
    lipschitz_encoder: float = _setting(2.0, "K_φ", "The Lipschitz network's constant as encoder.", gt=0, le=1000)
    lipschitz_decoder: float = _setting(2.0, "K_θ", "The Lipschitz network's constant as decoder.", gt=0, le=1000)
    prior_components: int = _setting(10, "Prior components", "Gaussians in a learned prior.", ge=1, le=1000)
    refit_components: int = _setting(
        0,
        "Refitted components",
        "At the end, this many full Gaussians are fitted to the codes and replace the prior. Not in the papers.",
        ge=0,
        le=200,
    )

    reg_weight: float = _setting(1.0, "Regulariser weight", "How hard the codes are held to the prior.", ge=0, le=1e6)
    beta: float = _setting(0.1, "β", "The fused weight: 0 is Wasserstein, 1 is Gromov-Wasserstein.", ge=0, le=1)
    kappa: float = _setting(10.0, "κ", "How tightly the directions gather round their location.", ge=0, le=1e6)
    n_components: int = _setting(5, "Mixture size", "Components in the mixture of directions.", ge=1, le=50)
    n_projections: int = _setting(50, "Directions", "Slices in one estimate of the discrepancy.", ge=2, le=2000)
    ascent_steps: int = _setting(1, "Ascent steps", "Steps up to the best directions, for each batch.", ge=1, le=100)
    ascent_restart: bool = _setting(False, "Restart the ascent", "Start anew for each batch, as the paper does.")

    device: str = _setting(
        "auto", "Device", "auto (a GPU if there is one), cpu, cuda or cuda:N.", pattern=r"^(auto|cpu|cuda(:\d{1,2})?)$"
    )
    threads: int = _setting(0, "Threads", "CPU threads; 0 takes as many as PyTorch would.", ge=0, le=1024)
    snapshots: int = _setting(60, "Snapshots", "Moments kept for watching and replay.", ge=1, le=1000)
    guarantee: bool = _setting(True, "Guarantee", "Measure the bounds on held-out data when the run ends.")

    @classmethod
    def for_shape(cls, shape: tuple[int, ...], **settings: Any) -> Self:
        """The config for data at a path. The defaults depend on the shape of one example: `dataset.spec.shape`."""
        return cls.model_validate(settings, context=tuple(shape))

    @classmethod
    def _known_shape(cls, data: str, info: ValidationInfo) -> tuple[int, ...] | None:
        return DATASETS[data].shape if data in DATASETS else info.context

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            return given
        model, data = str(given.get("model", _DEFAULT_MODEL)), str(given.get("data", _DEFAULT_DATA))
        if model not in MODELS:
            raise ValueError(f"there is no model {model!r}: choose one of {', '.join(MODELS)}")
        if given.keys() >= _MARKS_OF_A_WHOLE_CONFIG:
            return given  # as a run stores it: today's tuning has no say, and a newer field's own default holds
        if "steps" in given and given.get("epochs") is not None:
            raise ValueError("give steps or epochs, not both")
        shape = cls._known_shape(data, info)
        if shape is None:
            raise ValueError(f"{data!r} is no built-in data set; for a path, use RunConfig.for_shape")
        return tuned_defaults(model, data, shape) | given

    @model_validator(mode="after")
    def _check_together(self, info: ValidationInfo) -> Self:
        shape = self._known_shape(self.data, info)
        if self.network == "conv" and shape is not None and len(shape) != 3:
            raise ValueError("the conv network needs images: choose mlp or lipschitz")
        if self.network == "lipschitz" and self.width % 2:
            raise ValueError(f"the Lipschitz network needs an even width, not {self.width}")
        most = _MOST_REFITTED_ENTRIES // self.latent_size**2 if self.latent_size <= _LARGEST_REFITTED_SIZE else 0
        if self.refit_components > most:
            raise ValueError(f"at latent size {self.latent_size}, refit_components can be {most} at most")
        return self

    def replace(self, **settings: Any) -> Self:
        """A checked copy with some settings changed. All others stay, whether they were given or tuned."""
        return self.model_validate(self.model_dump() | ({"epochs": None} if "steps" in settings else {}) | settings)

    def uses(self, setting: str) -> bool:
        """Whether a setting has any effect on this run.

        >>> RunConfig(model="s-drae").uses("kappa"), RunConfig(model="drae").uses("kappa")
        (True, False)
        """
        row = MODELS[self.model]
        if any(setting in term.settings for term in REGULARISERS.values()):
            return setting in row.term.settings
        return {
            "prior_components": row.prior != "standard",
            "prior_rate": row.prior != "standard",
            "depth": self.network != "conv",
            "channels": self.network == "conv",
            "lipschitz_encoder": self.network == "lipschitz",
            "lipschitz_decoder": self.network == "lipschitz",
        }.get(setting, True)

    def check_used(self, *settings: str) -> None:
        """Refuses settings that would do nothing, so that nobody believes that they did something."""
        if unused := [setting for setting in settings if not self.uses(setting)]:
            raise ValueError(f"{self.model} with the {self.network} network has no use for {', '.join(unused)}")

    def check_refit(self, examples: int) -> None:
        """With too few codes each, the components would close in on the training examples, and sample copies."""
        most = examples // (2 * (self.latent_size + 1))
        if self.refit_components > most:
            raise ValueError(
                f"{examples:,} training examples at latent size {self.latent_size} are enough for refit_components "
                f"up to {most}, not {self.refit_components}"
            )

    def steps_per_epoch(self, examples: int) -> int:
        """Every batch is full: the few examples left over wait for the next shuffle."""
        return max(1, examples // self.batch_size)

    def total_steps(self, examples: int) -> int:
        return self.steps if self.epochs is None else self.epochs * self.steps_per_epoch(examples)

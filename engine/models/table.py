"""The twelve autoencoders, each a choice of encoder, prior and regulariser. Imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Encoder = Literal["gaussian", "deterministic"]
PriorName = Literal["standard", "mixture", "vamp"]


@dataclass(frozen=True)
class Term:
    """A regulariser: what a legend calls it, and the settings of a run that it reads besides `reg_weight`."""

    label: str
    settings: tuple[str, ...] = ()
    is_quadratic: bool = False  # in the batch size


_SLICED = ("beta", "n_projections")
_ASCENT = ("ascent_steps", "ascent_restart")
REGULARISERS = {
    "kl": Term("KL"),
    "sampled-kl": Term("KL, by sampling"),
    "hierarchical-fgw": Term("hierarchical FGW", ("beta",), is_quadratic=True),
    "mmd": Term("MMD", is_quadratic=True),
    "sliced-wasserstein": Term("sliced Wasserstein", ("n_projections",)),
    "sfg": Term("SFG", _SLICED),
    "max-sfg": Term("max-SFG", ("beta", *_ASCENT)),
    "ssfg": Term("SSFG", ("kappa", *_SLICED, *_ASCENT)),
    "pssfg": Term("PSSFG", ("kappa", *_SLICED, *_ASCENT)),
    "mssfg": Term("MSSFG", ("kappa", "n_components", *_SLICED, *_ASCENT)),
    "mpssfg": Term("MPSSFG", ("kappa", "n_components", *_SLICED, *_ASCENT)),
}
_PRIORS = {"standard": "N(0, I)", "mixture": "a learned mixture", "vamp": "the posteriors of learned pseudo-inputs"}


class Weights(NamedTuple):
    """A model's `reg_weight` for each kind of data."""

    points: float
    tables: float
    small_images: float
    images: float


@dataclass(frozen=True)
class Model:
    label: str
    encoder: Encoder
    prior: PriorName
    regulariser: str
    reg_weights: Weights
    defaults: Mapping[str, float] = field(default_factory=dict)

    @property
    def term(self) -> Term:
        return REGULARISERS[self.regulariser]

    @property
    def description(self) -> str:
        return f"A {self.encoder.replace('g', 'G')} encoder, held to {_PRIORS[self.prior]} by {self.term.label}."


_MANY_COMPONENTS = {"prior_components": 50, "prior_rate": 1}
MODELS = {
    "vae": Model("VAE", "gaussian", "standard", "kl", Weights(0.01, 0.05, 0.15, 0.5)),
    "gmvae": Model("GMVAE", "gaussian", "mixture", "sampled-kl", Weights(0.005, 0.05, 0.1, 0.5)),
    "vampprior": Model("VampPrior", "gaussian", "vamp", "sampled-kl", Weights(0.005, 0.05, 0.1, 0.5), _MANY_COMPONENTS),
    "prae": Model("PRAE", "gaussian", "mixture", "hierarchical-fgw", Weights(0.003, 0.05, 0.1, 0.5), _MANY_COMPONENTS),
    "wae": Model("WAE", "deterministic", "standard", "mmd", Weights(1, 10, 8, 40)),
    "swae": Model("SWAE", "deterministic", "standard", "sliced-wasserstein", Weights(2, 5, 8, 30)),
    "drae": Model("DRAE", "deterministic", "mixture", "sfg", Weights(0.003, 0.3, 0.5, 3)),
    "m-drae": Model("m-DRAE", "deterministic", "mixture", "max-sfg", Weights(0.001, 0.05, 0.1, 0.3)),
    "s-drae": Model("s-DRAE", "deterministic", "mixture", "ssfg", Weights(0.002, 0.2, 0.3, 2)),
    "ps-drae": Model("ps-DRAE", "deterministic", "mixture", "pssfg", Weights(0.002, 0.2, 0.3, 2)),
    "mps-drae": Model("mps-DRAE", "deterministic", "mixture", "mpssfg", Weights(0.002, 0.2, 0.3, 2)),
    "ms-drae": Model("ms-DRAE", "deterministic", "mixture", "mssfg", Weights(0.002, 0.2, 0.3, 2)),
}

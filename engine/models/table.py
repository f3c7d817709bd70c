"""The twelve autoencoders, each a choice of encoder, prior and regulariser. Imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Encoder = Literal["gaussian", "deterministic"]
PriorName = Literal["standard", "mixture", "vamp"]


@dataclass(frozen=True)
class Term:
    """A regulariser: what a legend calls it, and the settings of a run that it reads besides `reg_weight`."""

    label: str
    settings: tuple[str, ...] = ()


_SLICED = ("beta", "n_projections")
_ASCENT = ("ascent_steps", "ascent_restart")
REGULARISERS = {
    "kl": Term("KL"),
    "sampled-kl": Term("KL, by sampling"),
    "hierarchical-fgw": Term("hierarchical FGW", ("beta",)),
    "mmd": Term("MMD"),
    "sliced-wasserstein": Term("sliced Wasserstein", ("n_projections",)),
    "sfg": Term("SFG", _SLICED),
    "max-sfg": Term("max-SFG", ("beta", *_ASCENT)),
    "ssfg": Term("SSFG", ("kappa", *_SLICED, *_ASCENT)),
    "pssfg": Term("PSSFG", ("kappa", *_SLICED, *_ASCENT)),
    "mssfg": Term("MSSFG", ("kappa", "n_components", *_SLICED, *_ASCENT)),
    "mpssfg": Term("MPSSFG", ("kappa", "n_components", *_SLICED, *_ASCENT)),
}
_PRIORS = {"standard": "N(0, I)", "mixture": "a learned mixture", "vamp": "the posteriors of learned pseudo-inputs"}


@dataclass(frozen=True)
class Model:
    label: str
    encoder: Encoder
    prior: PriorName
    regulariser: str
    # The tuned `reg_weight` for points and tables, for 8×8 images, and for 28×28 ones.
    reg_weights: tuple[float, float, float]
    defaults: Mapping[str, float] = field(default_factory=dict)

    @property
    def term(self) -> Term:
        return REGULARISERS[self.regulariser]

    @property
    def description(self) -> str:
        return f"A {self.encoder.replace('g', 'G')} encoder, held to {_PRIORS[self.prior]} by {self.term.label}."


MODELS = {
    "vae": Model("VAE", "gaussian", "standard", "kl", (0.02, 0.1, 1)),
    "gmvae": Model("GMVAE", "gaussian", "mixture", "sampled-kl", (0.02, 0.1, 1)),
    "vampprior": Model("VampPrior", "gaussian", "vamp", "sampled-kl", (0.02, 0.1, 1), {"prior_components": 50}),
    "prae": Model("PRAE", "gaussian", "mixture", "hierarchical-fgw", (0.1, 0.1, 1)),
    "wae": Model("WAE", "deterministic", "standard", "mmd", (1, 5, 50)),
    "swae": Model("SWAE", "deterministic", "standard", "sliced-wasserstein", (1, 5, 50)),
    "drae": Model("DRAE", "deterministic", "mixture", "sfg", (1, 3, 30)),
    "m-drae": Model("m-DRAE", "deterministic", "mixture", "max-sfg", (1, 1, 10)),
    "s-drae": Model("s-DRAE", "deterministic", "mixture", "ssfg", (1, 3, 30)),
    "ps-drae": Model("ps-DRAE", "deterministic", "mixture", "pssfg", (1, 3, 30)),
    "mps-drae": Model("mps-DRAE", "deterministic", "mixture", "mpssfg", (1, 3, 30)),
    "ms-drae": Model("ms-DRAE", "deterministic", "mixture", "mssfg", (1, 3, 30)),
}

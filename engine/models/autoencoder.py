"""An encoder, a decoder and a prior, put together as a row of the table says."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from engine.config import RunConfig
from engine.data.dataset import Part
from engine.data.spec import DataSpec
from engine.data.units import Projection
from engine.models.dense import run_layers
from engine.models.networks import build_networks
from engine.models.priors import FittedMixture, LearnedMixture, Prior, StandardNormal, VampPrior, positive
from engine.models.table import MODELS
from engine.randomness import stream


class Autoencoder(nn.Module):
    """Works in model units. A VampPrior's pseudo-inputs start at some of the `examples`, if there are any."""

    prior: Prior

    def __init__(self, config: RunConfig, spec: DataSpec, examples: Part | None = None) -> None:
        super().__init__()
        row, generator = MODELS[config.model], stream(config.seed, "weights")
        self.is_gaussian = row.encoder == "gaussian"
        outputs = config.latent_size * (2 if self.is_gaussian else 1)
        self.encoder, self.decoder = build_networks(config, spec.shape, outputs, generator)
        self.project = Projection(spec.domain)
        config.check_refit(spec.sizes.train)
        self._refit_shape = config.refit_components, config.latent_size
        count = config.prior_components
        match row.prior:
            case "standard":
                self.prior = StandardNormal(config.latent_size)
            case "mixture":
                self.prior = LearnedMixture(count, config.latent_size, generator)
            case "vamp" if examples is None:
                self.prior = VampPrior(torch.zeros(count, *spec.shape), self._pseudo_posterior)
            case "vamp" if examples is not None:
                chosen = torch.randperm(max(count, len(examples)), generator=generator)[:count] % len(examples)
                self.prior = VampPrior(examples[chosen], self._pseudo_posterior)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """The weights of the last step may come with a refitted prior, in place of the one that training used."""
        if "prior.roots" in state_dict:
            count, size = self._refit_shape
            self.prior = FittedMixture(torch.empty(count, size), torch.empty(count, size, size)).to(self.device)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def posterior(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        """The mean and the standard deviation of q(z|x). A deterministic encoder has no deviation."""
        return self._gaussian(x) if self.is_gaussian else (run_layers(self.encoder, x), None)

    def decode(self, z: Tensor) -> Tensor:
        """Always within the data's domain."""
        return self.project(run_layers(self.decoder, z))

    def reconstruct(self, x: Tensor) -> Tensor:
        """Through the posterior's mean."""
        return self.decode(self.posterior(x)[0])

    def _gaussian(self, x: Tensor) -> tuple[Tensor, Tensor]:
        mean, raw_std = run_layers(self.encoder, x).chunk(2, dim=1)
        return mean, positive(raw_std)

    def _pseudo_posterior(self, pseudo_inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self._gaussian(self.project(pseudo_inputs))

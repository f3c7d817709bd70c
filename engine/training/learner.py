"""One step of learning, and all the state that the next one depends on."""

import math
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from engine.config import RunConfig
from engine.data.dataset import Part
from engine.models.autoencoder import Autoencoder
from engine.models.dense import run_layers
from engine.models.priors import gaussian_noise
from engine.models.refit import fit_mixture
from engine.models.regularisers import Codes, build_regulariser
from engine.randomness import derive_seed, stream
from engine.runs.weights import load_state
from engine.training.adam import Adam
from engine.training.graph import Replayed

TERMS = ("loss", "reconstruction", "regulariser")
_REFITTED_CODES = 60_000


class Learner:
    """Step t draws its batch and its noise from the seed and t alone, so it is the same after any interruption."""

    def __init__(self, config: RunConfig, model: Autoencoder, examples: Part, capture: bool = True) -> None:
        self.config, self.model, self.steps_done = config, model.train(), 0
        device = model.device
        self.regulariser = build_regulariser(config).to(device)
        self._examples = Part(examples.store.to(device), examples.rows.to(device), weights=examples.weights)
        self._generator = torch.Generator(device)
        self._order: tuple[int, Tensor] | None = None
        # A CUDA graph reads and writes fixed places, so whatever differs between steps is a tensor changed in place.
        self._batch = torch.zeros(min(config.batch_size, len(examples)), dtype=torch.int64, device=device)
        self._terms = (*TERMS, "l1") if config.l1_weight else TERMS
        self._sums, self._summed = torch.zeros(len(self._terms), device=device), 0
        networks = [*model.encoder.parameters(), *model.decoder.parameters()]
        self._optimisers = [
            Adam(parameters, config.learning_rate * factor)
            for parameters, factor in [(networks, 1.0), (list(model.prior.parameters()), config.prior_rate)]
            if parameters
        ]
        self.replayed = Replayed(self._learn, self._generator) if device.type == "cuda" and capture else None

    def configure(self, config: RunConfig) -> None:
        """Takes changed settings of the regulariser. The directions found so far carry over."""
        if config != self.config:
            found = self.regulariser.state_dict()
            self.config, self.regulariser = config, build_regulariser(config).to(self.model.device)
            self.regulariser.load_state_dict(found)
            self.regulariser.to(self.model.device)
            if self.replayed:
                self.replayed.reset()

    def step(self) -> None:
        config, n, size = self.config, len(self._examples), len(self._batch)
        epoch, index = divmod(self.steps_done, config.steps_per_epoch(n))
        self._batch.copy_(self._shuffled(epoch)[index * size : (index + 1) * size])
        done = self.steps_done / config.total_steps(n) if config.schedule == "cosine" else 0
        for optimiser in self._optimisers:
            optimiser.rate.fill_(optimiser.first_rate * (1 + math.cos(math.pi * done)) / 2)
        self._generator.manual_seed(derive_seed(config.seed, "step", self.steps_done))
        (self.replayed or self._learn)()
        self.steps_done += 1
        self._summed += 1
        if config.refit_components and self.steps_done == config.total_steps(n):
            self._refit_prior()

    def take_terms(self) -> dict[str, float]:
        """The mean of each loss term since the last call. This waits for a GPU."""
        means = dict(zip(self._terms, (self._sums / self._summed).tolist(), strict=True)) if self._summed else {}
        self._sums.zero_()
        self._summed = 0
        return means

    def _learn(self) -> None:
        model, x = self.model, self._examples[self._batch]
        codes = self._encode(x)
        # Projecting on the domain could only lower this error, and would leave a point outside without a gradient.
        decoded = run_layers(model.decoder, codes.z)
        if self.config.loss == "squared":
            reconstruction = torch.nn.functional.mse_loss(decoded, x, reduction="sum") / len(x)
        else:
            reconstruction = torch.linalg.vector_norm((decoded - x).flatten(1), dim=1).mean()
        regulariser = self.regulariser(codes, model.prior, self._generator)
        loss = torch.add(reconstruction, regulariser, alpha=self.config.reg_weight)
        terms = [reconstruction, regulariser]
        if self.config.l1_weight:
            terms.append(torch.nn.functional.l1_loss(decoded, x, reduction="sum") / len(x))
            loss = torch.add(loss, terms[-1], alpha=self.config.l1_weight)
        for optimiser in self._optimisers:
            optimiser.forget_gradients()
        loss.backward()
        for optimiser in self._optimisers:
            optimiser.step()
        with torch.no_grad():
            self._sums += torch.stack([loss, *terms])

    def _encode(self, x: Tensor) -> Codes:
        mean, std = self.model.posterior(x)
        if std is None:
            return Codes(mean, mean, mean.new_zeros(()))
        return Codes(torch.addcmul(mean, std, gaussian_noise(mean, self._generator)), mean, std)

    @torch.no_grad()
    def _refit_prior(self) -> None:
        """Part of the last step, so that a checkpoint holds both or neither. It sees training examples only."""
        batches = self._shuffled(0)[:_REFITTED_CODES].split(max(len(self._batch), 100))
        codes = torch.cat([self._encode(self._examples[batch]).z for batch in batches])
        self.model.prior = fit_mixture(codes, self.config.refit_components, stream(self.config.seed, "refit"))

    def _shuffled(self, epoch: int) -> Tensor:
        """The examples of an epoch. Weighted ones are drawn in proportion, which serves every regulariser alike."""
        if self._order is None or self._order[0] != epoch:
            generator = stream(self.config.seed, "epoch", epoch)
            n, weights = len(self._examples), self._examples.weights
            if weights is None:
                order = torch.randperm(n, generator=generator)
            else:
                order = torch.multinomial(weights / weights.max(), n, replacement=True, generator=generator)
            self._order = epoch, order.to(self._batch.device)
        return self._order[1]

    def state(self) -> dict[str, Tensor]:
        tensors = self.model.state_dict(prefix="model.") | self.regulariser.state_dict(prefix="regulariser.")
        for prefix, parameter, optimiser in self._optimised():
            tensors |= {prefix + key: value for key, value in optimiser.moments[parameter].items()}
        return tensors | {"step": torch.tensor(self.steps_done)}

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        self.steps_done = int(tensors["step"])
        load_state(self.model, _under("model.", tensors))
        load_state(self.regulariser, _under("regulariser.", tensors))
        self.regulariser.to(self.model.device)
        for prefix, parameter, optimiser in self._optimised():
            optimiser.restore(parameter, _under(prefix, tensors))

    def _optimised(self) -> Iterator[tuple[str, Tensor, Adam]]:
        """Each parameter that has been stepped, behind the prefix of its moments in a checkpoint."""
        for name, parameter in self.model.named_parameters() if self.steps_done else ():
            yield f"adam.{name}.", parameter, next(each for each in self._optimisers if parameter in each.moments)


def _under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

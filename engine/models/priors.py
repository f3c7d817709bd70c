"""Priors over the codes. Each is a mixture of Gaussians of equal weight; N(0, I) has one component.

The scales of K components are standard deviations (K, d) or, for full covariances, their square roots (K, d, d).
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

_MIN_STD = 1e-4


def positive(raw: Tensor) -> Tensor:
    """A standard deviation from a free number. Unlike exp, softplus is Lipschitz."""
    return nn.functional.softplus(raw) + _MIN_STD


def gaussian_noise(like: Tensor, generator: torch.Generator) -> Tensor:
    return torch.randn(like.shape, generator=generator, device=generator.device, dtype=like.dtype).to(like.device)


def place(means: Tensor, scales: Tensor, chosen: Tensor, noise: Tensor) -> Tensor:
    """Turns each row of standard normal noise into a sample of its chosen component."""
    if scales.ndim == 2:
        return torch.addcmul(means.index_select(0, chosen), scales.index_select(0, chosen), noise)
    codes = means[chosen]
    for component, root in enumerate(scales):  # a root for each row would take d times the memory
        codes[chosen == component] += noise[chosen == component] @ root.T
    return codes


def gaussian_log_density(z: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    return -(((z - mean) / std).square() / 2 + std.log()).sum(-1) - z.shape[-1] * math.log(2 * math.pi) / 2


class Prior(nn.Module):
    def components(self) -> tuple[Tensor, Tensor]:
        """The means, (K, d), and the scales."""
        raise NotImplementedError

    def sample(self, n: int, generator: torch.Generator, balanced: bool = False) -> Tensor:
        """n independent codes, differentiable in the prior's parameters.

        `balanced` takes the components in turn instead, from a random one: less noise, but no longer independent.
        """
        means, scales = self.components()
        chosen = torch.randint(len(means), (1 if balanced else n,), generator=generator, device=generator.device)
        chosen = chosen.to(means.device)
        if balanced:
            chosen = (chosen + torch.arange(n, device=means.device)) % len(means)
        return place(means, scales, chosen, gaussian_noise(means[:1].expand(n, -1), generator))

    def log_prob(self, z: Tensor) -> Tensor:
        means, stds = self.components()
        return gaussian_log_density(z[:, None], means, stds).logsumexp(1) - math.log(len(means))


class StandardNormal(Prior):
    origin: Tensor

    def __init__(self, latent_size: int) -> None:
        super().__init__()
        self.register_buffer("origin", torch.zeros(1, latent_size), persistent=False)

    def components(self) -> tuple[Tensor, Tensor]:
        return self.origin, torch.ones_like(self.origin)


class LearnedMixture(Prior):
    def __init__(self, count: int, latent_size: int, generator: torch.Generator) -> None:
        super().__init__()
        # About as narrow as a new encoder's codes: GW grows with the fourth power of a gap, and would swamp the start.
        self.means = nn.Parameter(0.3 * torch.randn(count, latent_size, generator=generator))
        self.raw_stds = nn.Parameter(torch.full((count, latent_size), -1.0))

    def components(self) -> tuple[Tensor, Tensor]:
        return self.means, positive(self.raw_stds)


class FittedMixture(Prior):
    """Full covariances, fitted to the codes by `engine.models.refit`. It learns no further."""

    means: Tensor
    roots: Tensor

    def __init__(self, means: Tensor, roots: Tensor) -> None:
        super().__init__()
        self.register_buffer("means", means)
        self.register_buffer("roots", roots)

    def components(self) -> tuple[Tensor, Tensor]:
        return self.means, self.roots

    def log_prob(self, z: Tensor) -> Tensor:
        components = torch.distributions.MultivariateNormal(self.means, self.roots @ self.roots.mT)
        return components.log_prob(z[:, None]).logsumexp(1) - math.log(len(self.means))


class VampPrior(Prior):
    """The encoder's posteriors at learned pseudo-inputs (Tomczak and Welling, 2018)."""

    def __init__(self, pseudo_inputs: Tensor, posterior: Callable[[Tensor], tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        self.pseudo_inputs = nn.Parameter(pseudo_inputs)
        self.posterior = posterior

    def components(self) -> tuple[Tensor, Tensor]:
        return self.posterior(self.pseudo_inputs)

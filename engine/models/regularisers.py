"""The terms that hold a batch's codes to the prior. None reads a tensor on the host, so a CUDA graph can hold each."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from engine.config import RunConfig
from engine.discrepancy import MaxSFGLoss, MPSSFGLoss, MSSFGLoss, PSSFGLoss, SFGLoss, SSFGLoss
from engine.models.priors import Prior, gaussian_log_density
from engine.models.table import MODELS

_KERNEL_SCALES = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0)
_PROXIMAL_STEPS, _SINKHORN_STEPS, _PROXIMAL_WEIGHT = 10, 3, 0.1


class Codes(NamedTuple):
    """A batch as the encoder sees it. For a deterministic one z is the mean, and the deviation is zero."""

    z: Tensor
    mean: Tensor
    std: Tensor


class Regulariser(nn.Module):
    @property
    def directions(self) -> Tensor | None:
        """The (k, d) locations that the ascent has found, if there is one."""
        return None

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        raise NotImplementedError


class ExactKL(Regulariser):
    """KL(q(z|x) ‖ N(0, I)), averaged over the batch."""

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        return ((codes.mean.square() + codes.std.square() - 1) / 2 - codes.std.log()).sum() / len(codes.z)


class SampledKL(Regulariser):
    """KL(q(z|x) ‖ prior), estimated at the one z that each example drew."""

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        return (gaussian_log_density(*codes) - prior.log_prob(codes.z)).mean()


class HierarchicalFGW(Regulariser):
    """Fused GW between the batch's posteriors and the prior's components, each Gaussian taken as one point."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = beta

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        ours, theirs = torch.cat([codes.mean, codes.std], dim=1), torch.cat(prior.components(), dim=1)
        costs = _squared_distances(ours, theirs), _squared_distances(ours, ours), _squared_distances(theirs, theirs)
        with torch.no_grad():
            plan = fused_coupling(*costs, self.beta)
        between, within_x, within_y = costs
        return (torch.lerp(between, _distortion(within_x, within_y, plan), self.beta) * plan).sum()


def fused_coupling(between: Tensor, within_x: Tensor, within_y: Tensor, beta: float) -> Tensor:
    """The fused GW coupling of two uniform point sets, after a fixed number of proximal Sinkhorn steps."""
    n, m = between.shape
    plan = torch.full_like(between, 1 / (n * m))
    columns = between.new_ones(m)
    for _ in range(_PROXIMAL_STEPS):
        slope = (1 - beta) * between + 2 * beta * _distortion(within_x, within_y, plan)
        # A step relative to the largest slope suits codes of any scale, and keeps the kernel from underflowing.
        kernel = plan * torch.exp(slope / (-_PROXIMAL_WEIGHT * slope.amax().clamp(min=1e-20)))
        for _ in range(_SINKHORN_STEPS):
            rows = (n * (kernel @ columns)).reciprocal()
            columns = (m * (rows @ kernel)).reciprocal()
        plan = rows[:, None] * kernel * columns
    return plan


def _distortion(within_x: Tensor, within_y: Tensor, plan: Tensor) -> Tensor:
    """Σ_kl (within_x[i, k] − within_y[j, l])² · plan[k, l], for each i and j."""
    squares = (within_x.square() @ plan.sum(1))[:, None] + within_y.square() @ plan.sum(0)
    return torch.addmm(squares, within_x, plan @ within_y, alpha=-2)


class MMD(Regulariser):
    """The unbiased estimate of MMD², with a sum of inverse multiquadric kernels (Tolstikhin et al., 2018)."""

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        z, (n, d) = codes.z, codes.z.shape
        drawn = prior.sample(n, generator)

        def kernel_sum(a: Tensor, b: Tensor) -> Tensor:
            distances = _squared_distances(a, b)
            widths = [2 * d * scale for scale in _KERNEL_SCALES]
            return torch.stack([width * (distances + width).reciprocal().sum() for width in widths]).sum()

        diagonals = 2 * n * len(_KERNEL_SCALES)
        within = (kernel_sum(z, z) + kernel_sum(drawn, drawn) - diagonals) / (n * (n - 1))
        return within - 2 * kernel_sum(z, drawn) / n**2


def _squared_distances(a: Tensor, b: Tensor) -> Tensor:
    return torch.addmm(a.square().sum(1, keepdim=True) + b.square().sum(1), a, b.T, alpha=-2).clamp(min=0)


class Sliced(Regulariser):
    """A sliced discrepancy between the codes and as many samples of the prior, through which the prior learns too."""

    def __init__(self, discrepancy: nn.Module) -> None:
        super().__init__()
        self.discrepancy = discrepancy

    @property
    def directions(self) -> Tensor | None:
        return getattr(self.discrepancy, "locations", None)

    def forward(self, codes: Codes, prior: Prior, generator: torch.Generator) -> Tensor:
        return self.discrepancy(codes.z, prior.sample(len(codes.z), generator, balanced=True), generator=generator)


def _sliced(loss: Callable[..., nn.Module], **fixed: float) -> Callable[..., Regulariser]:
    return lambda **settings: Sliced(
        loss(**fixed, **{name.removeprefix("ascent_"): value for name, value in settings.items()})
    )


# Each is called with the settings that its row of `engine.models.table.REGULARISERS` names.
_BUILDERS: dict[str, Callable[..., Regulariser]] = {
    "kl": ExactKL,
    "sampled-kl": SampledKL,
    "hierarchical-fgw": HierarchicalFGW,
    "mmd": MMD,
    "sliced-wasserstein": _sliced(SFGLoss, beta=0.0),
    "sfg": _sliced(SFGLoss),
    "max-sfg": _sliced(MaxSFGLoss),
    "ssfg": _sliced(SSFGLoss),
    "pssfg": _sliced(PSSFGLoss),
    "mssfg": _sliced(MSSFGLoss),
    "mpssfg": _sliced(MPSSFGLoss),
}


def build_regulariser(config: RunConfig) -> Regulariser:
    row = MODELS[config.model]
    return _BUILDERS[row.regulariser](**{name: getattr(config, name) for name in row.term.settings})

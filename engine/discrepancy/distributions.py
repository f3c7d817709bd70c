"""Distributions of directions: von Mises-Fisher, power spherical, and mixtures of either."""

import math
from collections.abc import Sequence
from typing import ClassVar, Self

import torch
from torch import Generator, Tensor
from torch.distributions import Distribution, constraints

from . import checks, sphere
from .angles import AngleTable, angle_table, cached_spread
from .checks import Array


class _UnitSphere(constraints.Constraint):
    event_dim = 1

    def check(self, value: Tensor) -> Tensor:
        return (torch.linalg.vector_norm(value, dim=-1) - 1).abs() <= checks.UNIT_TOLERANCE


class SphericalDistribution(Distribution):
    """A density on the unit sphere that falls with the angle from a location ε, the faster the larger κ is.

    `loc` is (..., d) with d ≥ 2, and is scaled to length one. `concentration` broadcasts against its batch shape.
    Samples and `log_prob` are differentiable in `loc`. A `concentration` that asks for a gradient is refused.
    """

    arg_constraints: ClassVar = {"loc": _UnitSphere(), "concentration": constraints.nonnegative}
    support = _UnitSphere()
    has_rsample = True

    @staticmethod
    def log_kernel(drop: Tensor, kappa: Tensor | float) -> Tensor:
        """The log-density less its value at the mode, from `drop` = 1 − ε·θ."""
        raise NotImplementedError

    def __init__(self, loc: Array, concentration: Array) -> None:
        self.loc = _location(loc)
        self._kappas, kappa_shape = checks.concentrations(concentration, "concentration")
        if kappa_shape:
            try:
                batch = torch.broadcast_shapes(self.loc.shape[:-1], kappa_shape)
            except RuntimeError as error:
                shapes = f"{kappa_shape} does not broadcast with locations of shape {tuple(self.loc.shape)}"
                raise ValueError(f"concentration of shape {shapes}") from error
            self.loc = self.loc.expand(*batch, -1)
            kappas = torch.tensor(self._kappas, dtype=torch.float64).view(kappa_shape)
            self._kappas = tuple(kappas.expand(batch).flatten().tolist())
        shape = self.loc.shape
        self._spread = cached_spread(self.log_kernel, shape[-1], self._kappas, self.loc.device)
        super().__init__(shape[:-1], shape[-1:], validate_args=False)

    @property
    def concentration(self) -> Tensor:
        return self._for_batch(self._kappas)

    @property
    def mean_cosine(self) -> Tensor:
        """E[ε·θ]."""
        return self._for_batch([table.mean_cosine for table in self._tables()])

    @property
    def mean(self) -> Tensor:
        return self.mean_cosine[..., None] * self.loc

    @property
    def mode(self) -> Tensor:
        return self.loc

    def expand(self, batch_shape: Sequence[int], _instance: None = None) -> Self:
        kappas = torch.tensor(self._kappas, dtype=torch.float64)
        return type(self)(self.loc.expand(*batch_shape, -1), kappas.view(self.batch_shape if len(kappas) > 1 else ()))

    def rsample(self, sample_shape: Sequence[int] = (), generator: Generator | None = None) -> Tensor:
        loc = self.loc
        shape = (*sample_shape, *loc.shape)
        if len(self._kappas) == 1:
            angles = self._spread.angles(sphere.uniform((*shape[:-1], 1), loc.device, generator))
        else:
            uniform = sphere.uniform((*sample_shape, len(self._kappas), 1), loc.device, generator)
            angles = self._spread.angles(uniform).view(*shape[:-1], 1)
        return sphere.tilt(loc, angles, sphere.normal(shape, sphere.noise_dtype(loc), loc.device, generator))

    def sample(self, sample_shape: Sequence[int] = (), generator: Generator | None = None) -> Tensor:
        with torch.no_grad():
            return self.rsample(sample_shape, generator)

    def log_prob(self, value: Array) -> Tensor:
        """The log-density with respect to the sphere's area, at unit vectors (..., d)."""
        value = checks.as_tensor(value, "value").to(self.loc.device)
        if value.shape[-1:] != self.event_shape:
            raise ValueError(f"value must have shape (..., {self.event_shape[0]}), got {tuple(value.shape)}")
        dtype, value = checks.working_dtype(value, self.loc), value.double()
        if checks.readable(value) and not self.support.check(value).all():
            raise ValueError("value must hold finite unit vectors")
        # Half the squared chord is 1 − ε·θ without the cancellation, which a large κ would magnify.
        drop = (sphere.unit(value) - sphere.unit(self.loc.double())).square().sum(-1) / 2
        log_normaliser = self._for_batch([table.log_normaliser for table in self._tables()], torch.float64)
        return (self.log_kernel(drop, self._for_batch(self._kappas, torch.float64)) - log_normaliser).to(dtype)

    def _tables(self) -> list[AngleTable]:
        return [angle_table(self.log_kernel, self.event_shape[0], kappa) for kappa in self._kappas]

    def _for_batch(self, values: Sequence[float], dtype: torch.dtype | None = None) -> Tensor:
        tensor = self.loc.new_tensor(values, dtype=dtype)
        return tensor.view(self.batch_shape) if len(values) > 1 else tensor[0].expand(self.batch_shape)


class VonMisesFisher(SphericalDistribution):
    """Density ∝ exp(κ·ε·θ).

    >>> vmf = VonMisesFisher([0.0, 0.0, 1.0], 10.0)
    >>> vmf.rsample((1000,)).shape, round(vmf.log_prob([1.0, 0.0, 0.0]).item(), 6)
    (torch.Size([1000, 3]), -9.535292)
    """

    @staticmethod
    def log_kernel(drop: Tensor, kappa: Tensor | float) -> Tensor:
        return -kappa * drop


class PowerSpherical(SphericalDistribution):
    """Density ∝ (1 + ε·θ)^κ.

    >>> round(PowerSpherical([0.0, 0.0, 1.0], 10.0).log_prob([0.0, 0.0, 1.0]).item(), 6)
    -0.133129
    """

    @staticmethod
    def log_kernel(drop: Tensor, kappa: Tensor | float) -> Tensor:
        return torch.special.xlog1py(kappa, -drop.clamp(max=2) / 2)


class SphericalMixture(Distribution):
    """Σ α_i·component_i, for `components` with batch shape (k,) and weights α, which are equal by default.

    Samples are differentiable in the locations. Weights that ask for a gradient are refused.
    """

    arg_constraints: ClassVar = {}
    support = _UnitSphere()
    has_rsample = True

    def __init__(self, components: SphericalDistribution, weights: Array | None = None) -> None:
        if len(components.batch_shape) != 1:
            raise ValueError(f"components must have batch shape (k,), got {tuple(components.batch_shape)}")
        (size,) = components.batch_shape
        self.components = components
        self.weights = checks.probabilities([1] * size if weights is None else weights, "weights", size)
        self.weights = self.weights.to(components.loc.device)
        super().__init__(event_shape=components.event_shape, validate_args=False)

    @property
    def mean(self) -> Tensor:
        return self.weights.to(self.components.loc) @ self.components.mean

    def rsample(self, sample_shape: Sequence[int] = (), generator: Generator | None = None) -> Tensor:
        return self.rsample_with_components(sample_shape, generator)[0]

    def sample(self, sample_shape: Sequence[int] = (), generator: Generator | None = None) -> Tensor:
        with torch.no_grad():
            return self.rsample(sample_shape, generator)

    def rsample_with_components(
        self, sample_shape: Sequence[int] = (), generator: Generator | None = None
    ) -> tuple[Tensor, Tensor]:
        """Samples, and the component that each came from."""
        loc = self.components.loc
        choice = sphere.uniform(sample_shape, loc.device, generator)
        owners = torch.searchsorted(self.weights.cumsum(0)[:-1], choice, right=True)
        angles = self.components._spread.angles(sphere.uniform((*sample_shape, 1), loc.device, generator), owners)
        noise = sphere.normal((*sample_shape, loc.shape[1]), sphere.noise_dtype(loc), loc.device, generator)
        return sphere.tilt(loc[owners], angles, noise), owners

    def log_prob(self, value: Array) -> Tensor:
        each = self.components.log_prob(torch.atleast_1d(checks.as_tensor(value, "value")).unsqueeze(-2))
        return (each + self.weights.log().to(each.dtype)).logsumexp(-1)


def _location(loc: Array) -> Tensor:
    vectors = checks.as_tensor(loc, "loc")
    if not vectors.ndim or vectors.shape[-1] < 2 or not vectors.numel():
        raise ValueError(f"loc must have shape (..., d) with d ≥ 2, got {tuple(vectors.shape)}")
    vectors = vectors.to(checks.working_dtype(vectors))
    lengths = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    if checks.readable(vectors):
        listed = lengths.tolist() if lengths.ndim == 1 else lengths.flatten().tolist()
        if not all(0 < length < math.inf for length in listed):
            raise ValueError("loc must be finite and not zero")
    return vectors / lengths

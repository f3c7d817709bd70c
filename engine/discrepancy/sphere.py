"""Random numbers, and turning them into directions."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Generator, Tensor

SOBOL_DIMENSIONS = 16


def normal(shape: Sequence[int], dtype: torch.dtype, device: torch.device, generator: Generator | None) -> Tensor:
    """Drawn on the generator's own device, which need not be the data's."""
    source = device if generator is None else generator.device
    noise = torch.randn(shape, dtype=dtype, device=source, generator=generator)
    return noise if source == device else noise.to(device)


def uniform(shape: Sequence[int], device: torch.device, generator: Generator | None) -> Tensor:
    source = device if generator is None else generator.device
    noise = torch.rand(shape, dtype=torch.float64, device=source, generator=generator)
    return noise if source == device else noise.to(device)


def unit(vectors: Tensor) -> Tensor:
    """Scaled to length one. Zero stays zero."""
    return vectors / torch.linalg.vector_norm(vectors, dim=-1, keepdim=True).clamp(min=1e-30)


def noise_dtype(like: Tensor) -> torch.dtype:
    """In few dimensions a normal vector can lie so close to a given line that float32 loses the rest of it."""
    return torch.float64 if like.shape[-1] <= 3 else like.dtype


def uniform_directions(count: int, like: Tensor, generator: Generator | None) -> Tensor:
    """(count, d), with the dimension, dtype and device of `like`."""
    return unit(normal((count, like.shape[-1]), noise_dtype(like), like.device, generator)).to(like.dtype)


def tilt(locations: Tensor, angles: Tensor, noise: Tensor) -> Tensor:
    """θ = cos(angle)·ε + sin(angle)·w, where w is the unit vector along the part of the noise orthogonal to ε."""
    if noise.dtype != locations.dtype:
        return tilt(unit(locations.to(noise.dtype)), angles, noise).to(locations.dtype)
    angles = angles.to(noise.dtype)
    aside = torch.addcmul(noise, (noise * locations).sum(-1, keepdim=True), locations, value=-1)
    return torch.addcmul(
        angles.cos() * locations, angles.sin() / torch.linalg.vector_norm(aside, dim=-1, keepdim=True), aside
    )


def even_noise(count: int, like: Tensor, generator: Generator | None) -> tuple[Tensor, Tensor]:
    """Uniform (count, 1) and normal (count, d) numbers whose averages settle much faster than independent ones do.

    Their first columns are a randomly shifted Sobol sequence.
    """
    numbers = uniform((count, like.shape[-1] + 1), like.device, generator)
    columns = min(numbers.shape[1], SOBOL_DIMENSIONS)
    numbers[:, :columns] = (_sobol(count, like.device)[:, :columns] + numbers[0, :columns]).frac_()
    return numbers[:, :1].contiguous(), torch.special.ndtri(numbers[:, 1:].clamp(min=1e-300)).to(noise_dtype(like))


@lru_cache(maxsize=32)
def _sobol(count: int, device: torch.device) -> Tensor:
    return torch.quasirandom.SobolEngine(SOBOL_DIMENSIONS).draw(count, dtype=torch.float64).to(device)

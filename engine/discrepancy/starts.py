"""Directions along which two clouds are likely to differ."""

import torch
from torch import Generator, Tensor

from . import sphere
from .clouds import Cloud, Clouds
from .slices import chunks

OUTLIERS = 4
EXTREMES = 2
# Above this dimension, eigenvectors are sought in a Krylov subspace, so that no d×d matrix is formed.
SUBSPACE = 128
KRYLOV_BLOCK = 8


def informed_starts(clouds: Clouds, generator: Generator | None) -> Tensor:
    """Where the means, covariances, skews and tails differ most, and where each cloud reaches farthest."""
    both = clouds.x, clouds.y
    masses = [cloud.masses().to(clouds.shift.dtype) for cloud in both]
    squares = [torch.cat([block.square().sum(1) for _, block in cloud.blocks()]) for cloud in both]
    largest = torch.cat(squares).max().clamp(min=1e-30)
    tail_masses = [mass * square / largest for mass, square in zip(masses, squares, strict=True)]

    skew = clouds.shift.new_zeros(1, clouds.x.dimension)
    clouds.x.add_combinations(skew, tail_masses[0][None])
    clouds.y.add_combinations(skew, -tail_masses[1][None])
    seeds = sphere.uniform_directions(KRYLOV_BLOCK, clouds.shift, generator)
    starts = torch.cat(
        [
            clouds.shift[None],
            skew,
            _extreme_eigenvectors(clouds, masses, seeds),
            _extreme_eigenvectors(clouds, tail_masses, seeds),
            *map(_outliers, both, tail_masses),
        ]
    )
    return sphere.unit(starts[starts.any(1)].double()).to(starts.dtype)


def _outliers(cloud: Cloud, tail_masses: Tensor) -> Tensor:
    return cloud.points.detach()[tail_masses.topk(min(OUTLIERS, cloud.size)).indices] - cloud.anchor


def _extreme_eigenvectors(clouds: Clouds, masses: list[Tensor], seeds: Tensor) -> Tensor:
    """Of Σ mass·xxᵀ − Σ mass·yyᵀ over the centred points."""

    def times_difference(rows: Tensor) -> Tensor:
        products = torch.zeros_like(rows)
        for chunk, totals in zip(chunks(clouds, rows), chunks(clouds, products), strict=True):
            clouds.x.add_combinations(totals, clouds.x.project(chunk).mul_(masses[0]))
            clouds.y.add_combinations(totals, clouds.y.project(chunk).mul_(-masses[1]))
        return products.double()

    if clouds.x.dimension <= SUBSPACE:
        basis = torch.eye(clouds.x.dimension, dtype=torch.float64, device=seeds.device)
    else:
        basis = seeds.double()
        while len(basis) < SUBSPACE:
            grown = torch.cat([basis, times_difference(basis[-KRYLOV_BLOCK:].to(seeds.dtype))])
            basis = torch.linalg.qr(grown.T).Q.T.contiguous()
    vectors = torch.linalg.eigh(times_difference(basis.to(seeds.dtype)) @ basis.T).eigenvectors.T
    return (torch.cat([vectors[:EXTREMES], vectors[-EXTREMES:]]) @ basis).to(seeds.dtype)

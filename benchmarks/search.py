"""How close the default search comes to the true maximum, and the memory of a million points."""

import math
import resource
import sys
import time

import torch
from torch import Tensor

from benchmarks.timing import print_table
from engine.comparison.compare import SHORTER_SEARCH
from engine.discrepancy import PowerSpherical, Search, VonMisesFisher, max_sfg, pssfg, sfg, slice_costs, ssfg

FAMILIES = {ssfg: VonMisesFisher, pssfg: PowerSpherical}
SETTINGS = [(max_sfg, math.inf), (ssfg, 3), (ssfg, 10), (ssfg, 100), (pssfg, 10)]


def hard_clouds(seed: int, d: int, n: int | None = None) -> tuple[Tensor, Tensor, float, torch.Generator]:
    """x, y, β and a generator. Few points, clusters, heavy tails and unequal scales all give f several peaks."""
    generator = torch.Generator().manual_seed(seed)
    n = n or (12, 60, 150)[seed % 3]

    def normal(*shape: int) -> Tensor:
        return torch.randn(*shape, generator=generator)

    kinds = [
        lambda: normal(n, d) @ normal(d, d) + 0.3 * normal(d),
        lambda: (1.5 * normal(6, d)).repeat(n // 6, 1) + 0.2 * normal(n, d),
        lambda: normal(n, d),
        lambda: normal(n, d) * (0.5 * normal(n, 1)).exp(),
        lambda: normal(n, d) * torch.logspace(0, -2, d) + 0.05 * normal(d),
    ]
    return kinds[seed % 5](), kinds[seed % 5](), (0, 0.1, 0.5, 1)[seed % 4], generator


def half_sphere(d: int) -> Tensor:
    if d == 2:
        angles = torch.arange(2048) * math.pi / 2048
        return torch.stack([angles.cos(), angles.sin()], 1)
    heights = (torch.arange(6000) + 0.5) / 6000
    turns, radii = torch.arange(6000) * math.pi * (3 - 5**0.5), (1 - heights**2).sqrt()
    return torch.stack([radii * turns.cos(), radii * turns.sin(), heights], 1)


def share_of_grid_maximum(discrepancy, kappa: float, d: int, seed: int) -> float:
    x, y, beta, generator = hard_clouds(seed, d)
    grid = half_sphere(d)
    costs = slice_costs(x, y, grid, beta)
    if discrepancy is max_sfg:
        return float(max_sfg(x, y, beta=beta, generator=generator).value / costs.max())
    found = discrepancy(x, y, kappa=kappa, beta=beta, generator=generator).locations
    cosines = torch.cat([found, grid[::5]]) @ grid.T
    weights = sum(FAMILIES[discrepancy].log_kernel(1 - t, kappa).clamp(min=-50).exp() for t in (cosines, -cosines))
    means = weights @ costs / weights.sum(1)
    return float(means[0] / means.max())


def share_of_long_search(
    discrepancy, kappa: float, d: int, seed: int, search: Search | None = None, n: int | None = None
) -> float:
    x, y, beta, generator = hard_clouds(seed, d, n)
    options = {"beta": beta, "generator": generator} | ({} if discrepancy is max_sfg else {"kappa": kappa})
    found = torch.cat([discrepancy(x, y, search=each, **options).locations for each in (search, Search(96, 5e-4))])
    found = (found * (found @ found[0]).sign()[:, None]).split(1)
    if discrepancy is not max_sfg:
        found = [FAMILIES[discrepancy](loc[0], kappa).sample((20_000,), generator.manual_seed(0)) for loc in found]
    default, long = (slice_costs(x, y, directions, beta).mean() for directions in found)
    return float(default / max(default, long))


def row(d: int) -> list[str]:
    share, seeds = (share_of_grid_maximum, range(1000, 1060)) if d <= 3 else (share_of_long_search, range(1000, 1020))
    shares = (torch.tensor([share(discrepancy, kappa, d, seed) for seed in seeds]) for discrepancy, kappa in SETTINGS)
    return [str(d), str(len(seeds)), *(f"{each.min():.1%} / {each.mean():.1%}" for each in shares)]


def shorter_row(d: int) -> list[str]:
    """The search that `compare` gives large clouds."""
    shares = (
        torch.tensor([share_of_long_search(each, 10, d, seed, SHORTER_SEARCH, n=1200) for seed in range(1000, 1020)])
        for each in FAMILIES
    )
    return [str(d), *(f"{each.min():.1%} / {each.mean():.1%}" for each in shares)]


def million_points(d: int) -> list[str]:
    x, y = torch.randn(2, 10**6, d)
    unit = 1 if sys.platform == "darwin" else 1024
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    sfg(x, y, n_projections=1000)
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * unit
    return [str(d), f"{time.perf_counter() - start:.1f} s", f"{grown / 1e9:.2f} GB"]


if __name__ == "__main__":
    # Peak memory only ever rises, so this comes first, and each size is larger than the last one's peak.
    print_table(["d", "a million points, 1,000 directions", "memory beyond the data"], map(million_points, (64, 256)))
    names = [each.__name__ + (f", κ = {kappa}" if kappa < math.inf else "") for each, kappa in SETTINGS]
    print_table(["d", "pairs of clouds", *names], map(row, (2, 3, 8, 64)))
    print_table(["d, with the shorter search", "ssfg", "pssfg"], map(shorter_row, (8, 32)))

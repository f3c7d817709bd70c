"""`sfg` against POT, the O(n²) definition and the floor; the samplers against SciPy and power-spherical."""

from collections.abc import Callable, Iterator

import numpy as np
import ot
import power_spherical
import torch
from scipy.stats import vonmises_fisher

from benchmarks.definition import quadratic_costs
from benchmarks.timing import duration, print_table, race, ratio
from engine.discrepancy import PowerSpherical, VonMisesFisher, max_sfg, sfg, ssfg

# (n, m, d, directions)
SIZES = [
    (100, 100, 8, 50),
    (512, 512, 8, 50),
    (2000, 2000, 64, 100),
    (100_000, 100_000, 64, 100),
    (37, 37, 3, 1000),
    (10_000, 10_000, 784, 200),
    (3000, 1700, 16, 100),
]


def clouds(n: int, m: int, d: int) -> tuple[torch.Tensor, torch.Tensor]:
    generator = torch.Generator().manual_seed(0)
    return torch.randn(n, d, generator=generator), 1.2 * torch.randn(m, d, generator=generator) + 0.1


def label(n: int, m: int, d: int, count: int) -> str:
    return f"{n:,}{'' if n == m else f' and {m:,}'} / {d} / {count:,}"


def against_pot(n: int, m: int, d: int, count: int) -> list[str]:
    x, y = clouds(n, m, d)
    leaf, x_array, y_array = x.clone().requires_grad_(), x.numpy(), y.numpy()

    directions = np.random.default_rng(0).standard_normal((count, d), np.float32)

    def floor() -> None:
        for cloud in (x_array, y_array):
            (directions @ cloud.T).sort()

    with_gradient = {
        "ours": lambda: torch.autograd.grad(sfg(leaf, y, n_projections=count).value, leaf),
        "pot": lambda: torch.autograd.grad(ot.sliced_wasserstein_distance(leaf, y, n_projections=count), leaf),
    }
    without = {
        "ours": lambda: sfg(x_array, y_array, n_projections=count),
        "floor": floor,
        "pot": lambda: ot.sliced_wasserstein_distance(x_array, y_array, n_projections=count),
    }
    gradient, value = race(with_gradient), race(without)
    return [
        label(n, m, d, count),
        duration(gradient["ours"]),
        ratio(gradient["pot"], gradient["ours"]),
        duration(value["ours"]),
        ratio(value["pot"], value["ours"]),
        ratio(value["ours"], value["floor"]),
    ]


def against_definition(n: int, m: int, d: int, count: int) -> list[str]:
    x, y = clouds(n, m, d)

    def definition(x: torch.Tensor) -> torch.Tensor:
        return quadratic_costs(x, y, torch.nn.functional.normalize(torch.randn(count, d)), 0.1).mean()

    leaf = x.clone().requires_grad_()
    times = race(
        {
            "ours": lambda: sfg(x, y, n_projections=count),
            "slow": lambda: definition(x),
            "ours, gradient": lambda: torch.autograd.grad(sfg(leaf, y, n_projections=count).value, leaf),
            "slow, gradient": lambda: torch.autograd.grad(definition(leaf), leaf),
        }
    )
    with_gradient = ratio(times["slow, gradient"], times["ours, gradient"])
    return [label(n, m, d, count), with_gradient, ratio(times["slow"], times["ours"])]


def samplers(count: int, d: int) -> Iterator[list[str]]:
    loc, kappa, random = torch.ones(d) / d**0.5, torch.tensor(10.0), np.random.default_rng(0)
    mean = np.ones(d) / d**0.5
    makers: dict[str, tuple[Callable, Callable, Callable]] = {
        "vMF against SciPy": (
            lambda: VonMisesFisher(loc, 10.0),
            lambda: vonmises_fisher(mean, 10.0),
            lambda peer: peer.rvs(count, random_state=random),
        ),
        "PS against power-spherical": (
            lambda: PowerSpherical(loc, 10.0),
            lambda: power_spherical.PowerSpherical(loc, kappa),
            lambda peer: peer.rsample((count,)),
        ),
    }
    for name, parts in makers.items():
        yield [name, f"{count:,} / {d}", *sampler_race(count, *parts)]


def sampler_race(count: int, make_ours: Callable, make_peer: Callable, draw_peer: Callable) -> list[str]:
    ours, peer = make_ours(), make_peer()
    times = race(
        {
            "ours": lambda: ours.rsample((count,)),
            "peer": lambda: draw_peer(peer),
            "ours, new": lambda: make_ours().rsample((count,)),
            "peer, new": lambda: draw_peer(make_peer()),
        }
    )
    return [duration(times["ours"]), ratio(times["peer"], times["ours"]), ratio(times["peer, new"], times["ours, new"])]


def searches(n: int, d: int) -> list[str]:
    x, y = clouds(n, n, d)
    times = race({"max": lambda: max_sfg(x, y), "smooth": lambda: ssfg(x, y)}, rounds=1 if n > 10_000 else 3)
    return [f"{n:,} / {d}", duration(times["max"]), duration(times["smooth"])]


def main() -> None:
    header = ["n / d / directions", "with gradient", "faster than POT on torch", "value", "faster than POT on NumPy"]
    print_table([*header, "value ÷ floor"], (against_pot(*size) for size in SIZES))
    header = ["n / d / directions", "faster than O(n²), with gradient", "value"]
    print_table(header, (against_definition(*size) for size in SIZES[:2]))
    header = ["sampler", "directions / d", "a draw", "faster than the peer", "when built anew for each draw"]
    print_table(header, (row for size in [(50, 8), (10_000, 3), (1000, 512)] for row in samplers(*size)))
    print_table(["n / d", "max_sfg", "ssfg"], (searches(*size) for size in [(100, 8), (2000, 64), (100_000, 64)]))


if __name__ == "__main__":
    main()

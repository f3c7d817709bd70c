"""How long each sampler of directions takes, measured now."""

import time
from collections.abc import Callable

import numpy as np
import torch
from scipy.stats import vonmises_fisher

from engine.directions.families import FAMILIES
from engine.discrepancy import VonMisesFisher, sphere
from engine.discrepancy.angles import angle_table

_ROUNDS = 9
_LEAST_ROUNDS = 3
_BUDGET_SECONDS = 0.3
# SciPy refuses κ = 0.
_LEAST_KAPPA = 1e-6


def time_samplers(dimension: int, kappa: float, n_samples: int = 50) -> dict[str, np.ndarray]:
    """Seconds in each round. The samplers take turns, so that a slow spell of the machine hits them all."""
    calls = samplers(dimension, kappa, n_samples)
    # The table is built once for each dimension and κ, so it is timed apart from the draws.
    calls["table"] = lambda: angle_table.__wrapped__(VonMisesFisher.log_kernel, dimension, kappa).mass
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    deadline = time.perf_counter() + _BUDGET_SECONDS
    for finished in range(_ROUNDS):
        if finished >= _LEAST_ROUNDS and time.perf_counter() > deadline:
            break
        for name, call in calls.items():
            call()  # Else each would pay for the caches that the one before it has emptied.
            start = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - start)
    return {name: np.array(times) for name, times in seconds.items()}


def samplers(dimension: int, kappa: float, n_samples: int) -> dict[str, Callable[[], np.ndarray | torch.Tensor]]:
    """Four ways to draw (n_samples, dimension) directions around (1, …, 1), each set up anew as in a training step."""
    location = np.full(dimension, dimension**-0.5)
    numbers, generator = np.random.default_rng(0), torch.Generator().manual_seed(0)

    def by_beta() -> torch.Tensor:
        half = (dimension - 1) / 2
        angles = np.arccos(2 * numbers.beta(half + kappa, half, (n_samples, 1)) - 1)
        noise = numbers.standard_normal((n_samples, dimension))
        return sphere.tilt(*map(torch.from_numpy, (location, angles, noise)))

    return {
        "vmf_scipy": lambda: vonmises_fisher.rvs(location, max(kappa, _LEAST_KAPPA), n_samples, numbers),
        "vmf_table": lambda: FAMILIES["vmf"](location, kappa).sample((n_samples,), generator),
        "ps_beta": by_beta,
        "ps_table": lambda: FAMILIES["ps"](location, kappa).sample((n_samples,), generator),
    }

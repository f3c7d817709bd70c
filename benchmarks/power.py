"""How often the permutation test finds a difference that is hidden in one direction of 64."""

from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.timing import print_table
from engine.comparison.permutation import p_value, parts, scores, searching, shuffle
from engine.comparison.settings import TITLES, Settings

DIMENSION, ROWS, TRIALS = 64, 100, 100
SHUFFLES, LEVEL, KAPPA = 39, 0.05, 50
BETAS, STATISTICS = (0.1, 0.0), ("sfg", "ssfg", "max_sfg")
DIFFERENCES = {"none": (0, 1), "shift by 1σ": (1, 1), "σ × 1.5": (0, 1.5), "σ × 2": (0, 2)}


def clouds(shift: float, stretch: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    x, y = rng.standard_normal((2, ROWS, DIMENSION))
    hidden = rng.standard_normal(DIMENSION)
    hidden /= np.linalg.norm(hidden)
    return x, y + np.outer(shift + (stretch - 1) * (y @ hidden), hidden)


def verdicts(shift: float, stretch: float, seed: int) -> list[bool]:
    """Whether each test rejects, the combined one last. All see the same clouds and shuffles."""
    rng = np.random.default_rng(seed)
    common = Settings(kappa=KAPPA, seed=seed)
    single = [common.model_copy(update={"beta": beta, "statistic": name}) for beta in BETAS for name in STATISTICS]
    table = shuffle(*clouds(shift, stretch, rng), searching(single), SHUFFLES, rng)
    tests = [[single.index(part) for part in parts(settings)] for settings in [*single, common]]
    return [p_value(scores(table[:, columns])) <= LEVEL for columns in tests]


def rows() -> Iterator[list[str]]:
    for name, difference in DIFFERENCES.items():
        shares = np.mean([verdicts(*difference, seed) for seed in range(TRIALS)], axis=0)
        yield [name, *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(f"{ROWS} + {ROWS} rows, κ = {KAPPA}, {SHUFFLES} shuffles, level {LEVEL}, {TRIALS} trials")
    names = [f"{TITLES[name]}, β = {beta:g}" for beta in BETAS for name in STATISTICS]
    print_table(["difference", *names, "combined"], rows())

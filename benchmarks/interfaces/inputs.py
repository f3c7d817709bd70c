"""The two sizes of input, as files, with finished runs of each."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.runs import create_run
from engine.runs.folders import fresh_folder, own_runs
from engine.training.trainer import train

STEPS, ROUNDS = 500, 3


@dataclass(frozen=True)
class Input:
    first: Path
    second: Path
    runs: tuple[Path, ...]
    """One for each round, each with a split of its own."""
    sweep: Path
    count: int
    """Of samples or directions to ask for."""


def make_input(folder: Path, rows: int, columns: int, count: int) -> Input:
    """Two tables of skewed, correlated columns, which differ a little in one."""
    rng = np.random.default_rng(rows)
    mixing = rng.standard_normal((columns, columns)) / columns**0.5
    first, second, sweep = (folder / f"{rows}{name}" for name in ("a.csv", "b.csv", ".toml"))
    for path, stretch in ((first, 1.0), (second, 1.2)):
        values = rng.gamma(4, size=(rows, columns)) @ mixing
        values[:, 0] *= stretch
        pd.DataFrame(values.round(5)).add_prefix("v").to_csv(path, index=False)
    settings = f'data = "{first.name}"\nsteps = {STEPS}'
    sweep.write_text(f'seeds = [1, 2]\n[settings]\n{settings}\n[[grid]]\nmodel = ["vae", "s-drae"]\n')
    return Input(first, second, tuple(trained(first, seed) for seed in range(ROUNDS)), sweep, count)


def trained(table: Path, seed: int) -> Path:
    dataset, folder = load_dataset(str(table), seed=seed), fresh_folder(own_runs())
    config = RunConfig.for_shape(dataset.spec.shape, data=str(table), steps=STEPS, data_seed=seed)
    create_run(folder, config, dataset=dataset)
    assert train(folder, dataset=dataset).state == "finished"
    return folder

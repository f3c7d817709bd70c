"""What a sweep has found, in its folder. Imports no torch.

sweep.json     the `Results`, written anew after each run
samples.npz    a few samples of each entry's first run, under the entry's key, and a few examples under "real"
runs/          ordinary run folders, which the two files above do without
"""

import hashlib
import json
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from engine.config import RunConfig
from engine.data.spec import DataSpec
from engine.runs.files import read_arrays, reading, write_arrays, write_atomically
from engine.sweeps.tuning import Trial, Tuning, best

FORMAT = 1
RESULTS = "sweep.json"
SAMPLES = "samples.npz"
RUNS = "runs"
REAL = "real"


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Outcome(_Stored):
    """One run, on held-out data. One that diverged has no figures."""

    seed: int
    figures: dict[str, float] = Field(default_factory=dict)  # by the names of `engine.sweeps.measures`
    curve: list[tuple[float, float]] = Field(default_factory=list)  # CPU seconds, and the running Fréchet distance


class Entry(_Stored):
    """A row of the table: one config over the seeds. Where there are trials, its `reg_weight` is where they began."""

    config: RunConfig
    name: str = ""  # with `run`, for a row of runs that were made one by one: the name and the id of the first
    run: str = ""
    trials: list[Trial] = Field(default_factory=list)
    outcomes: list[Outcome] = Field(default_factory=list)

    @property
    def key(self) -> str:
        return self.run or config_key(self.config)

    @property
    def chosen(self) -> RunConfig:
        return self.config.replace(reg_weight=best(self.trials).reg_weight) if self.trials else self.config

    def by_seed(self, figure: str) -> dict[int, float]:
        return {outcome.seed: outcome.figures[figure] for outcome in self.outcomes if figure in outcome.figures}


class Results(_Stored):
    format: int = FORMAT
    name: str
    data: DataSpec
    tuning: Tuning | None = None
    planned: int = 0  # runs, trials included
    entries: list[Entry]

    @property
    def done(self) -> int:
        return sum(len(entry.trials) + len(entry.outcomes) for entry in self.entries)


def config_key(config: RunConfig) -> str:
    """The same for every seed, and in a later release too: a setting that is added then keeps its default."""
    settings = config.model_dump_json(exclude={"seed"}, exclude_defaults=True)
    return f"{config.model}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}"


def run_folder(sweep: Path, config: RunConfig) -> Path:
    return sweep / RUNS / f"{config_key(config)}-seed-{config.seed}"


def read_results(folder: Path) -> Results:
    with reading(folder / RESULTS, "sweep") as path:
        fields = json.loads(path.read_bytes())
        if fields["format"] <= FORMAT:
            return Results.model_validate(fields)
    raise ValueError(f"the sweep has format {fields['format']}, and this release reads up to {FORMAT}")


def write_results(folder: Path, results: Results) -> None:
    write_atomically(folder / RESULTS, results.model_dump_json() + "\n", durable=True)


def read_samples(folder: Path) -> dict[str, np.ndarray]:
    with reading(folder / SAMPLES, "sweep") as path:
        return read_arrays(path) if path.exists() else {}


def keep_samples(folder: Path, samples: dict[str, np.ndarray]) -> None:
    """Adds those that are not there yet."""
    if samples.keys() - (kept := read_samples(folder)).keys():
        write_arrays(folder / SAMPLES, samples | kept)

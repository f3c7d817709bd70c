"""From finished runs to the rows of a table."""

from pathlib import Path

import numpy as np

from engine.data.dataset import Dataset
from engine.evaluation.summary import evaluate_run
from engine.runs.history import read_examples, read_metrics, read_snapshot, snapshot_steps
from engine.runs.run import Run
from engine.sweeps.measures import MEASURES
from engine.sweeps.results import Outcome
from engine.sweeps.tuning import Trial

_FIGURES = (*MEASURES, "floor", "real_samples")
_CURVE = {"cpu_seconds", "validation_frechet"}
_IMAGES, _POINTS = 30, 300


def measure_trial(run: Run, dataset: Dataset) -> Trial:
    found = evaluate_run(run, dataset, for_choosing=True)
    distance = found.wasserstein if found.frechet is None else found.frechet
    assert distance is not None
    return Trial(
        reg_weight=run.config.reg_weight, distance=_short(distance), reconstruction=_short(found.reconstruction)
    )


def measure_outcome(run: Run, dataset: Dataset | None = None) -> Outcome:
    rows = read_metrics(run.folder)
    found = (rows[-1] if rows else {}) | vars(evaluate_run(run, dataset))
    return Outcome(
        seed=run.config.seed,
        figures={name: _short(found[name]) for name in _FIGURES if found.get(name) is not None},
        curve=[(row["cpu_seconds"], row["validation_frechet"]) for row in rows if row.keys() >= _CURVE],
    )


def last_samples(folder: Path) -> np.ndarray:
    return _few(read_snapshot(folder, max(snapshot_steps(folder), default=0)).samples)


def real_examples(folder: Path) -> np.ndarray:
    return _few(read_examples(folder).values)


def _few(values: np.ndarray) -> np.ndarray:
    return values[: _IMAGES if values.ndim > 2 else _POINTS]


def _short(value: float) -> float:
    return float(f"{value:.5g}")

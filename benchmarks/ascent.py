"""The ascent in training: one step from the last locations, against the paper's ten from new ones.

python -m benchmarks.ascent
"""

import statistics
import time

import torch

from benchmarks.timing import print_table
from engine.config import RunConfig
from engine.data.dataset import Dataset
from engine.data.loading import load_dataset
from engine.evaluation.latent import prior_mismatch
from engine.evaluation.reconstruction import squared_errors
from engine.models.autoencoder import Autoencoder
from engine.training.device import warm_up
from engine.training.learner import Learner

WAYS = {"go on, 1 step": {}, "restart, 10 steps": {"ascent_restart": True, "ascent_steps": 10}}


def measure(config: RunConfig, dataset: Dataset) -> tuple[float, float, float]:
    model = Autoencoder(config, dataset.spec)
    learner, start = Learner(config, model, dataset.train), time.process_time()
    for _ in range(config.steps):
        learner.step()
    seconds = time.process_time() - start
    return float(squared_errors(model, dataset.validation).mean()), prior_mismatch(model, dataset.validation), seconds


def row(model: str, way: str, dataset: Dataset) -> list[str]:
    runs = [measure(RunConfig(model=model, steps=1200, seed=seed, **WAYS[way]), dataset) for seed in range(3)]
    figures = zip(zip(*runs, strict=True), (3, 4, 1), strict=True)
    return [model, way, *(f"{statistics.mean(f):.{n}f} ± {statistics.stdev(f):.{n}f}" for f, n in figures)]


if __name__ == "__main__":
    warm_up()
    torch.set_num_threads(1)
    digits = load_dataset("digits")
    print_table(
        ["model", "ascent", "reconstruction", "prior mismatch", "seconds"],
        (row(model, way, digits) for model in ("m-drae", "s-drae") for way in WAYS),
    )

"""Runs that train in a blink."""

import numpy as np

from engine.config import RunConfig
from engine.data.loading import from_reading
from engine.readers.reading import Reading
from engine.runs import create_run
from engine.runs.files import WEIGHTS

SMALL = {"steps": 20, "snapshots": 2, "width": 8, "batch_size": 16}


def table(rows=60, **more):
    """Three columns of very different scale."""
    values = np.random.default_rng(0).normal(size=(rows, 3)) * [1, 1e-6, 100] + [1e9, 0, -5]
    return Reading("table", values, columns=("time", "small", "large"), **more)


def small_run(folder, reading=None, **settings):
    dataset = from_reading(reading or table())
    create_run(folder, RunConfig.for_shape(dataset.spec.shape, data="table", **SMALL | settings), dataset=dataset)
    return folder


def weights_of(folder):
    return (folder / WEIGHTS).read_bytes()

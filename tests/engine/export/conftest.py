import numpy as np
import pandas as pd
import pytest

from engine.config import RunConfig
from engine.runs import create_run
from engine.training.trainer import train


@pytest.fixture(scope="package")
def table():
    """Two related columns, twelve orders of magnitude apart."""
    along = np.random.default_rng(0).uniform(-1, 1, 300)
    return pd.DataFrame({"tiny": 1e-6 * along, "huge": 1e9 + 1e6 * along**2})


@pytest.fixture(scope="package")
def make_run(tmp_path_factory, table):
    def make_run(steps):
        private = tmp_path_factory.mktemp("private")
        table.to_csv(private / "table.csv", index=False)
        create_run(
            private / "run", RunConfig.for_shape((2,), data=str(private / "table.csv"), steps=steps, snapshots=2)
        )
        return private / "run"

    return make_run


@pytest.fixture(scope="package")
def finished(make_run):
    folder = make_run(steps=300)
    assert train(folder).state == "finished"
    return folder

import pytest

from engine.config import RunConfig
from engine.runs import create_run
from engine.training.trainer import train


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("latent") / "run"
    create_run(folder, RunConfig(model="drae", data="digits", steps=400, snapshots=16, latent_size=6, device="cpu"))
    assert train(folder).state == "finished"
    return folder

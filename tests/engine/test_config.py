import subprocess
import sys

import pytest

from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.errors import explain
from engine.models.table import MODELS


@pytest.mark.parametrize("model", MODELS)
def test_every_default_config_survives_json(model):
    for data in DATASETS:
        config = RunConfig(model=model, data=data)
        assert RunConfig.model_validate_json(config.model_dump_json()) == config


def test_the_toy_sets_get_the_authors_network():
    for data in "circle", "two-gaussians":
        config = RunConfig(model="vae", data=data)
        assert (config.network, config.width, config.depth, config.latent_size) == ("lipschitz", 100, 3, 5)
        assert (config.lipschitz_encoder, config.lipschitz_decoder) == (2, 2)


def test_a_path_gets_the_defaults_of_its_shape():
    assert RunConfig.for_shape((3, 64, 64), data="faces").network == "conv"
    assert RunConfig.for_shape((4,), data="iris.csv", seed=3).latent_size == 4
    with pytest.raises(ValueError, match="for_shape"):
        RunConfig(data="faces")


def test_a_stored_config_ignores_later_tuning(monkeypatch):
    stored = RunConfig().model_dump(exclude={"prior_rate"})
    monkeypatch.setattr("engine.config.tuned_defaults", lambda *_: {"prior_rate": 77})
    assert RunConfig.model_validate(stored).prior_rate == 1


def test_epochs_count_whole_batches():
    config = RunConfig(epochs=3, batch_size=100)
    assert (config.total_steps(1050), config.total_steps(7), config.replace(steps=5).total_steps(1050)) == (30, 3, 5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "gan"}, "no model 'gan'"),
        ({"beta": 1.5}, "beta"),
        ({"kappa": float("nan")}, "kappa"),
        ({"reg_weight": -1}, "reg_weight"),
        ({"epochs": 0}, "epochs"),
        ({"epochs": 1, "steps": 1}, "not both"),
        ({"batch_size": 1}, "batch_size"),
        ({"device": "tpu"}, "device"),
        ({"kapa": 1}, "kapa"),
        ({"data": "moons", "network": "conv"}, "needs images"),
        ({"network": "lipschitz", "width": 7}, "even width"),
    ],
)
def test_a_mistake_is_named(settings, cause):
    with pytest.raises(ValueError) as refusal:
        RunConfig(**settings)
    assert cause in explain(refusal.value)


def test_the_config_and_the_readers_of_a_run_load_no_torch():
    modules = "engine.config, engine.runs.folders, engine.runs.control, engine.runs.history"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)

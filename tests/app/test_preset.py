"""The preset, and a refitted prior on its way through the run folder, the bounds and the figures."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from app.figures.latent import prior_outlines
from app.figures.training import loss_figure
from engine.bounds.stored import latest_record
from engine.config import RunConfig
from engine.defaults import PRESETS, with_preset
from engine.latent.layout import Projection, lay_out
from engine.latent.walks import sample_components
from engine.models.networks import build_networks
from engine.runs import load_run
from engine.runs.history import read_metrics, read_snapshot
from engine.training.trainer import train
from tests.small_runs import small_run

STEPS = 4


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = small_run(tmp_path_factory.mktemp("refit") / "run", steps=STEPS, refit_components=3, l1_weight=1)
    assert train(folder).state == "finished"
    return load_run(folder)


def test_the_preset_has_under_two_million_weights(generator):
    config = RunConfig(**PRESETS["sharp"])
    networks = torch.nn.ModuleList(build_networks(config, (1, 28, 28), config.latent_size, generator))
    prior = config.refit_components * config.latent_size * (config.latent_size + 1)
    assert 1e6 < sum(weights.numel() for weights in networks.parameters()) + prior < 2e6


def test_settings_override_a_preset():
    config = RunConfig(**with_preset("sharp", {"epochs": 2, "latent_size": 3}))
    assert (config.total_steps(1000), config.latent_size, config.data) == (20, 3, "mnist")
    with pytest.raises(ValueError, match="no preset 'blunt': choose from sharp"):
        with_preset("blunt", {})


def test_the_weights_the_last_snapshot_and_the_guarantee_have_the_refitted_prior(run):
    assert torch.equal(torch.from_numpy(read_snapshot(run.folder, STEPS).prior_stds), run.model.prior.roots)
    record = latest_record(run.folder)
    assert (record.part, record.statistics.prior_components) == ("held-out", 3)


def test_outlines_and_samples_follow_full_covariances(run, generator):
    roots = torch.randn(3, 3, 3, generator=generator, dtype=torch.float64).numpy()
    snapshot, layout = (
        replace(read_snapshot(run.folder, STEPS), prior_stds=roots),
        lay_out(run.folder, STEPS, Projection("pca")),
    )
    outlines = prior_outlines(layout, snapshot)
    rings = np.column_stack([outlines["x"], outlines["y"]]).reshape(3, -1, 2)[:, :-1]
    drawn = sample_components(snapshot.prior_means, roots, 20_000, seed=0)
    for ring, samples, mean, root in zip(rings, drawn, snapshot.prior_means, roots, strict=True):
        assert np.cov(samples.T) == pytest.approx(root @ root.T, abs=0.2)
        offsets, covariance = ring - mean @ layout.plane, layout.plane.T @ root @ root.T @ layout.plane
        assert (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1) == pytest.approx(4, rel=1e-3)


def test_the_l1_term_has_a_curve(run):
    curves = {trace["name"]: trace["y"] for trace in loss_figure(run.record, read_metrics(run.folder))["data"]}
    others = curves["reconstruction"] + run.config.reg_weight * curves["SSFG"]
    assert curves["total"] == pytest.approx(others + curves["L1"], rel=1e-4)

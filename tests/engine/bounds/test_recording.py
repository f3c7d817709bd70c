import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from engine.bounds import Report, wording
from engine.bounds.recording import as_vae, record_guarantee, record_preview
from engine.bounds.stored import GUARANTEE, PREVIEWS, read_records
from engine.config import RunConfig
from engine.data.dataset import split
from engine.data.loading import from_reading
from engine.data.spec import Box
from engine.models.autoencoder import Autoencoder
from engine.models.table import MODELS
from engine.readers.reading import Reading
from engine.runs import control, create_run
from engine.training.trainer import train

POINTS = Reading("points", np.random.default_rng(0).random((400, 2)))
DATASET = split(POINTS, seed=0, domain=Box(low=(0,), high=(1,)))


def config_for(dataset=DATASET, **settings):
    small = {"data": "points.csv", "model": "vae", "width": 16, "steps": 20, "batch_size": 20, "snapshots": 6}
    return RunConfig.for_shape(dataset.spec.shape, **small | settings)


def model_for(dataset=DATASET, **settings):
    return Autoencoder(config_for(dataset, **settings), dataset.spec, dataset.train)


def poisoned(*parts):
    values = DATASET.values.clone()
    for part in parts:
        values[getattr(DATASET, part).rows] = 0.123
    return replace(DATASET, values=values)


def recorded(record, folder, model, dataset):
    folder.mkdir()
    record(folder, model, dataset, step=1, epoch=1)
    return read_records(folder)[-1].statistics


@pytest.mark.parametrize("name", MODELS)
def test_every_model_gets_all_its_bounds_and_says_how(name, tmp_path):
    record_guarantee(tmp_path, model_for(model=name), DATASET, step=1, epoch=1)
    report = Report(read_records(tmp_path)[-1])
    assert len(report.claims) == 6
    assert all(claim.measured < claim.bound.value < math.inf for claim in report.claims)
    notes = " ".join(wording.conditions(report))
    assert ("added noise" in notes) == (MODELS[name].encoder != "gaussian")
    assert ("mixture" in notes) == (MODELS[name].prior != "standard")


def test_no_training_or_validation_example_reaches_the_sample_of_a_guarantee(tmp_path):
    model = model_for()
    clean, without_others, without_own = (
        recorded(record_guarantee, tmp_path / str(index), model, dataset)
        for index, dataset in enumerate([DATASET, poisoned("train", "validation"), poisoned("held_out")])
    )
    for field in ("summary", "losses", "generation", "sample_regeneration", "pictures"):
        assert getattr(clean, field) == getattr(without_others, field) != getattr(without_own, field)
    sample = torch.tensor(clean.pictures.clouds["data"])
    assert len(sample.unique(dim=0)) == len(DATASET.held_out)
    assert (sample[:, None] - DATASET.held_out[:]).norm(dim=2).amin(1).max() < 1e-4
    assert not set(DATASET.held_out.rows.tolist()) & {*DATASET.train.rows.tolist(), *DATASET.validation.rows.tolist()}


def test_the_noise_is_chosen_on_validation_data_alone(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr("engine.bounds.recording.choose_noise", lambda vae, points, **_: seen.append(points) or 0.25)
    assert recorded(record_guarantee, tmp_path / "run", model_for(model="wae"), DATASET).noise == 0.25
    assert torch.equal(seen[0], DATASET.validation[: len(seen[0])])


def test_the_held_out_part_chooses_nothing_in_a_run_that_is_stopped_and_changed(tmp_path):
    def run(folder, dataset):
        create_run(folder, config_for(model="s-drae"), dataset=dataset)
        control.step(folder, 7)
        train(folder, on_status=lambda status: status.state == "paused" and control.stop(folder))
        assert [Report(record).standing for record in read_records(folder)][-1] == "preview"
        control.change(folder, reg_weight=3.0)
        control.play(folder)
        assert train(folder).state == "finished"
        return [(folder / name).read_bytes() for name in ("weights.safetensors", PREVIEWS, GUARANTEE)]

    clean, other = run(tmp_path / "clean", DATASET), run(tmp_path / "other", poisoned("held_out"))
    assert clean[:2] == other[:2]
    assert clean[2] != other[2]


def test_the_held_out_part_is_looked_at_once(tmp_path):
    record_guarantee(tmp_path, model_for(), DATASET, step=5, epoch=1)
    first = (tmp_path / GUARANTEE).read_bytes()
    record_guarantee(tmp_path, model_for(seed=1), DATASET, step=5, epoch=1)
    assert (tmp_path / GUARANTEE).read_bytes() == first


def test_steps_that_are_done_again_replace_their_previews(tmp_path):
    for step in (0, 10, 20, 30, 10, 15):
        record_preview(tmp_path, model_for(), DATASET, step=step, epoch=step)
    records = read_records(tmp_path)
    assert [record.step for record in records] == [0, 10, 15]
    assert [record.statistics.pictures is not None for record in records] == [False, False, True]


def test_recording_leaves_the_model_and_the_global_random_state_alone(tmp_path):
    model = model_for(model="vampprior")
    state, weights = torch.get_rng_state(), {name: value.clone() for name, value in model.state_dict().items()}
    record_preview(tmp_path, model, DATASET, step=0, epoch=0)
    record_guarantee(tmp_path, model, DATASET, step=0, epoch=0)
    assert torch.equal(state, torch.get_rng_state())
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert model.training
    assert all(parameter.grad is None for parameter in model.parameters())


@pytest.mark.parametrize("scale", [1e15, math.nan])
def test_a_diverging_model_gets_no_preview_and_raises_nothing(scale, tmp_path):
    model = model_for()
    for parameter in model.parameters():
        parameter.data *= scale
    record_preview(tmp_path, model, DATASET, step=0, epoch=0)
    assert read_records(tmp_path) == []


def test_a_table_is_bounded_by_the_box_of_its_training_part(tmp_path):
    table = from_reading(Reading("table", np.random.default_rng(0).standard_cauchy((200, 3))))
    record_guarantee(tmp_path, model_for(table), table, step=1, epoch=1)
    report = Report(read_records(tmp_path)[-1])
    low, high = table.train[:].aminmax(dim=0)
    assert report.record.statistics.diameter == pytest.approx((high - low).norm().item())
    assert "clipped" in " ".join(wording.conditions(report))


@pytest.mark.parametrize("content", [b"{", b'{"format": 2}', b"\xff"])
def test_a_damaged_file_is_named(content, tmp_path):
    (tmp_path / "bounds").mkdir()
    (tmp_path / GUARANTEE).write_bytes(content)
    with pytest.raises(ValueError, match=r"damaged: guarantee\.json"):
        read_records(tmp_path)


def steepest_pair(function, start, generator):
    """The largest ratio of distances that gradient ascent on pairs of points reaches, from near pairs and far ones."""
    scales = torch.logspace(-3, 0, len(start), dtype=start.dtype).view(-1, *[1] * (start.ndim - 1))
    x, gap = (
        start.clone().requires_grad_(),
        torch.randn(start.shape, generator=generator, dtype=start.dtype).requires_grad_(),
    )
    optimiser, steepest = torch.optim.Adam([{"params": [x], "lr": 0.02}, {"params": [gap], "lr": 0.3}]), 0
    for _ in range(25):
        first, second = function(torch.cat([x, x + scales * gap])).chunk(2)
        ratios = (first - second).flatten(1).norm(dim=1) / (scales * gap).flatten(1).norm(dim=1)
        steepest = max(steepest, ratios.max().item())
        x.grad, gap.grad = torch.autograd.grad(-ratios.log().sum(), [x, gap])
        optimiser.step()
    return steepest


@pytest.mark.parametrize(
    ("network", "shape"),
    [("mlp", (2,)), ("lipschitz", (2,)), ("mlp", (1, 8, 8)), ("lipschitz", (1, 8, 8))]
    + [("conv", shape) for shape in [(1, 8, 8), (1, 28, 28), (3, 64, 64)]],
)
def test_no_pair_exceeds_the_proven_constants_of_a_network_that_we_ship(network, shape, generator):
    pixels = np.random.default_rng(0).integers(256, size=(20, *shape), dtype=np.uint8)
    dataset = from_reading(POINTS if len(shape) == 1 else Reading("images", pixels))
    model = model_for(dataset, network=network, channels=2, latent_size=4).double()
    vae = as_vae(model, shape)
    codes = torch.randn(6, 4, generator=generator, dtype=torch.float64)
    encoder = steepest_pair(lambda x: torch.cat(model.posterior(x), 1), dataset.train[:6].double(), generator)
    decoder = steepest_pair(model.decode, codes, generator)
    assert 0 < encoder <= vae.encoder_constant
    assert 0 < decoder <= vae.decoder_constant
    if network == "lipschitz":  # Here the search has teeth: it comes close.
        assert min(encoder / vae.encoder_constant, decoder / vae.decoder_constant) > 0.7

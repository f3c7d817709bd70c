"""A small network stands in for Inception, so these tests need neither timm nor a download."""

import json
import sys
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from PIL import Image
from torch import nn
from torch.nn.functional import interpolate

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.evaluation import inception
from engine.evaluation.frechet import frechet_distance
from engine.evaluation.inception import Inception, run_fid
from engine.runs import create_run, load_run
from engine.training.trainer import train

CPU = torch.device("cpu")


class Quarters(nn.Module):
    """Its 12 features are the means of each channel's quarters."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def forward(self, images):
        self.seen.append(images)
        return interpolate(images[:, :, ::13, ::13].float(), size=2, mode="area").flatten(1)[:, :, None, None]


@pytest.fixture
def network(monkeypatch, tmp_path):
    stand_in = Quarters()
    monkeypatch.setattr(inception, "load_network", lambda: stand_in)
    monkeypatch.setattr(inception, "SAMPLES", 20)
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))
    return stand_in


@pytest.fixture(scope="module")
def digits():
    return load_dataset("digits")


@pytest.fixture
def folder(tmp_path, digits):
    create_run(tmp_path / "run", RunConfig(steps=1, snapshots=1, guarantee=False), dataset=digits)
    return tmp_path / "run"


@pytest.fixture
def evaluate(slicescope):
    return partial(slicescope, "evaluate")


@pytest.mark.parametrize("channels", [1, 3])
def test_images_arrive_as_pillow_resizes_them_and_between_minus_one_and_one(network, generator, channels):
    images = torch.rand(1, channels, 28, 28, generator=generator)
    Inception(CPU).features(images)
    for channel, seen in zip(images[0].expand(3, -1, -1), network.seen[0][0], strict=True):
        resized = Image.fromarray(channel.numpy()).resize((299, 299), Image.Resampling.BILINEAR)
        expected = torch.frombuffer(bytearray(resized.tobytes()), dtype=torch.float32).view(299, 299)
        torch.testing.assert_close(seen, 2 * expected - 1, atol=1e-4, rtol=0)


def test_real_features_are_kept_for_each_set_and_precision(network, digits, tmp_path):
    def computed(part, bfloat16=False):
        network.seen.clear()
        value = Inception(CPU, bfloat16).fid(digits.train[:10], part).value
        return sum(map(len, network.seen)), value

    exact = frechet_distance(*map(Inception(CPU).features, (digits.held_out[:20], digits.train[:10])))
    assert [computed(digits.held_out) for _ in "ab"] == [(30, exact), (10, exact)]
    assert computed(digits.validation)[0] == computed(digits.held_out, bfloat16=True)[0] == 30
    for file in (tmp_path / "home").rglob("*.safetensors"):
        file.write_bytes(b"damaged")
    assert computed(digits.held_out) == (30, exact)


def test_held_out_images_wait_until_the_run_has_finished(network, digits, folder):
    for part in digits.validation, digits.held_out:
        network.seen.clear()
        run_fid(load_run(folder))
        Inception(CPU).features(part[:10])
        assert torch.equal(network.seen[0], network.seen[-1])
        train(folder, dataset=digits)


def test_the_command_gives_the_figure_with_its_counts_and_its_caveat(network, folder, evaluate):
    status, out, _ = evaluate(folder, "--fid", "--bfloat16", "--json")
    found = json.loads(out)["fid"]
    assert (status, found["real"], found["generated"], found["precision"]) == (0, 20, 20, "bfloat16")
    assert found["value"] == run_fid(load_run(folder), bfloat16=True).value > 0
    assert "not the original FID's weights" in evaluate(folder, "--fid")[1]


def test_without_the_extra_one_line_says_what_to_install(monkeypatch, folder, evaluate):
    monkeypatch.setitem(sys.modules, "timm", None)
    status, out, error = evaluate(folder, "--fid")
    assert (status != 0, out, error.count("\n")) == (True, "", 1)
    assert "pip install '.[fid]'" in error


def test_the_weights_go_under_the_home_and_a_failed_download_names_them(monkeypatch, folder, evaluate, tmp_path):
    def create_model(name, cache_dir, **_):
        raise FileNotFoundError(f"nothing in {cache_dir}")

    monkeypatch.setitem(sys.modules, "timm", SimpleNamespace(create_model=create_model))
    error = evaluate(folder, "--fid")[2]
    assert f"{inception.WEIGHTS} could not be fetched" in error and str(tmp_path / "home") in error


def test_points_have_no_fid(tmp_path, evaluate):
    create_run(tmp_path / "run", RunConfig(data="moons"))
    assert "FID needs images" in evaluate(tmp_path / "run", "--fid")[2]
    assert "no effect without --fid" in evaluate(tmp_path / "run", "--bfloat16")[2]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_features(network, digits):
    on_cpu, on_gpu = (Inception(torch.device(name)).features(digits.train[:10]) for name in ("cpu", "cuda"))
    torch.testing.assert_close(on_gpu, on_cpu)

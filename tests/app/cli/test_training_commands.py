import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from engine.config import RunConfig
from engine.defaults import PRESETS
from engine.runs import create_run, load_run
from engine.runs.folders import describe, list_runs, own_runs
from engine.runs.status import read_status
from engine.training.trainer import train
from tests.small_runs import table, weights_of
from tests.waiting import eventually

QUICK = ("--snapshots", 1, "--width", 8)


def test_train_evaluate_and_sample(slicescope):
    status, out, bar = slicescope("train", "--model", "s-drae", "--data", "digits", "--epochs", 2, "--kappa", 5, *QUICK)
    [listed] = list_runs(own_runs())
    assert (status, listed.status.state, listed.record.config.kappa) == (0, "finished", 5)
    assert str(listed.folder) in out and "10/10" in bar

    found, run = json.loads(slicescope("evaluate", listed.folder, "--json")[1]), load_run(listed.folder)
    x = run.dataset.held_out[:]
    assert found["reconstruction"] == pytest.approx(float((run.decode(run.encode(x)) - x).square().sum() / len(x)))
    assert found["part"] == "held-out"
    assert "350 held-out examples" in slicescope("evaluate", listed.folder)[1]

    for name in "a.npy", "b.npy", "a.png":
        assert slicescope("sample", listed.folder, "-n", 9, "--out", name)[0] == 0
    assert np.load("a.npy").shape == (9, 1, 8, 8) and (np.load("a.npy") == np.load("b.npy")).all()
    assert np.ptp(np.asarray(Image.open("a.png"))) > 0
    assert "--force" in slicescope("sample", listed.folder, "--out", "a.npy")[2]
    assert "finished already" in slicescope("resume", listed.folder)[1]


def test_a_table_comes_back_under_its_own_names_when_its_file_is_gone(slicescope, tmp_path):
    pd.DataFrame(table().values, columns=table().columns).assign(kind=["a", "b"] * 30).to_csv("t.csv", index=False)
    status, out, _ = slicescope("train", "--data", "t.csv", "--label", "kind", "--out", "run", "--steps", 5, *QUICK)
    assert status == 0 and "kind" in out
    (tmp_path / "t.csv").unlink()
    moved = shutil.move("run", "moved")
    assert slicescope("evaluate", moved)[0] == slicescope("sample", moved, "--out", "s.csv")[0] == 0
    samples = pd.read_csv("s.csv")
    assert list(samples) == ["time", "small", "large"] and (abs(samples["time"] - 1e9) < 5).all()


def test_an_unfinished_run_is_not_measured_on_held_out_data(slicescope, tmp_path):
    create_run(tmp_path / "run", RunConfig())
    assert json.loads(slicescope("evaluate", "run", "--json")[1])["part"] == "validation"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "--model", "gan"], "no model 'gan'"),
        (["train", "--data", "nowhere"], "'nowhere' is neither"),
        (["train", "--epochs", 0], "epochs"),
        (["train", "--beta", "nan"], "beta"),
        (["train", "--model", "vae", "--kappa", 3], "no use for kappa"),
        (["train", "--device", "cuda:99"], "no device cuda:99"),
        (["train", "--out", ".."], "exists already"),
        (["resume", "nowhere"], "no run at nowhere"),
        (["evaluate", "."], "no run.json"),
        (["sample", "nowhere", "--out", "a.jpg"], ".png, .csv or .npy"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(slicescope, arguments, cause, tmp_path):
    status, out, err = slicescope(*arguments)
    assert (status != 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err
    assert not list(tmp_path.iterdir())


def test_ctrl_c_saves_and_resume_finishes_as_if_nothing_had_happened(slicescope, tmp_path):
    folder = tmp_path / "run"
    command = [sys.executable, "-c", "from app.cli.main import main; main()", "train", "--out", folder]
    settings = ["--model", "vae", "--steps", "600", *map(str, QUICK)]
    with subprocess.Popen([*command, *settings], stdout=subprocess.PIPE, text=True) as process:
        eventually(lambda: (status := describe(folder).status) and status.state == "running")
        process.send_signal(signal.SIGINT)
        assert "slicescope resume" in process.communicate()[0]
    assert (process.returncode, read_status(folder).state) == (130, "interrupted")
    assert slicescope("resume", folder)[0] == 0
    create_run(tmp_path / "whole", load_run(folder).config)
    train(tmp_path / "whole")
    assert weights_of(folder) == weights_of(tmp_path / "whole")


def test_a_preset_fills_in_the_settings_that_are_not_typed(slicescope):
    typed = ("--data", "digits", "--network", "mlp", "--epochs", 1, "--refit-components", 2, "--no-guarantee")
    assert slicescope("train", "--preset", "sharp", "--out", "run", *typed, *QUICK)[0] == 0
    run, preset = load_run("run"), PRESETS["sharp"]
    assert (run.config.l1_weight, run.config.latent_size) == (preset["l1_weight"], preset["latent_size"])
    assert len(run.model.prior.roots) == 2

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.runs import create_run, files, load_run
from engine.runs.folders import delete_run, list_runs, new_run_folder, rename_run
from engine.runs.record import read_record, write_record
from engine.runs.status import Status, mark_failed, read_status, training_lock, write_status
from engine.runs.weights import read_tensors, write_tensors
from tests.small_runs import SMALL, small_run, table


def run_of_file(tmp_path):
    source = tmp_path / "points.npy"
    np.save(source, table().values)
    create_run(tmp_path / "run", RunConfig.for_shape((3,), data=str(source), **SMALL))
    return tmp_path / "run", source


def test_a_run_speaks_the_data_s_own_units(tmp_path):
    run, values = load_run(small_run(tmp_path)), table().values
    samples = run.sample(50).numpy()
    assert run.data.columns == ("time", "small", "large")
    assert (abs(samples - values.mean(0)) < 4 * values.std(0)).all()
    assert len(set(samples[:, 0])) > 40  # float32 has no two values within 1e9 ± 3
    train = run.dataset.train
    torch.testing.assert_close(run.encode(values[train.rows].tolist()), run.model.posterior(train[:])[0])


def test_samples_follow_their_generator_and_leave_the_global_one_alone(tmp_path):
    run, before = load_run(small_run(tmp_path)), torch.get_rng_state()
    assert torch.equal(*(run.sample(4, torch.Generator().manual_seed(3)) for _ in range(2)))
    assert not torch.equal(run.sample(4), run.sample(4))
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: run.encode(np.zeros((2, 64))), r"x must have shape \(n, 1, 8, 8\)"),
        (lambda run: run.encode(np.full((2, 1, 8, 8), 255)), r"pixels in \[0, 1\]"),
        (lambda run: run.decode([[np.nan] * 5]), "z holds NaN"),
        (lambda run: run.sample(0), "n must be between"),
        (lambda run: run.sample(10**10), "n must be between"),
    ],
)
def test_bad_input_is_named(call, cause, tmp_path):
    create_run(tmp_path, RunConfig(latent_size=5))
    with pytest.raises(ValueError, match=cause):
        call(load_run(tmp_path))


def test_a_run_is_never_made_over_anything(tmp_path):
    small_run(tmp_path / "run")
    (tmp_path / "notes").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for taken in tmp_path / "run", tmp_path / "notes", tmp_path:
        with pytest.raises(ValueError, match="already"):
            small_run(taken, seed=1)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_run(small_run(Path())).step == 0


@pytest.mark.parametrize("name", [".", "new"])
def test_a_folder_that_is_taken_meanwhile_is_left_alone(name, tmp_path):
    folder = tmp_path / name
    with pytest.raises(ValueError, match="meanwhile"), new_run_folder(folder) as draft:
        (draft / files.RECORD).write_text("ours")
        folder.mkdir(exist_ok=True)
        (folder / files.RECORD).write_text("theirs")
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["theirs"]


def test_small_data_outlives_its_file(tmp_path):
    folder, source = run_of_file(tmp_path)
    expected = load_dataset(str(source)).held_out[:]
    source.unlink()
    assert torch.equal(load_run(folder).dataset.held_out[:], expected)


def test_large_data_is_read_again_and_a_change_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.runs.run.MAX_COPIED_BYTES", 0)
    folder, source = run_of_file(tmp_path)
    assert len(load_run(folder).dataset.train) == 42
    np.save(source, table().values + 1)
    with pytest.raises(ValueError, match="has changed"):
        _ = load_run(folder).dataset
    source.unlink()
    with pytest.raises(ValueError, match="no longer at"):
        _ = load_run(folder).dataset
    assert load_run(folder).sample(3).shape == (3, 3)


def test_a_run_without_its_source_opens_no_path(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.runs.run.MAX_COPIED_BYTES", 0)
    monkeypatch.chdir(tmp_path)
    folder, _ = run_of_file(tmp_path)
    write_record(folder, read_record(folder).without_source())
    assert str(tmp_path) not in (folder / files.RECORD).read_text()
    with pytest.raises(ValueError, match="no longer at"):
        _ = load_run(folder).dataset


def edit_record(folder, **fields):
    (folder / files.RECORD).write_text(json.dumps(json.loads((folder / files.RECORD).read_text()) | fields))


def edit_weights(folder, edit):
    tensors = read_tensors(folder / files.WEIGHTS)
    write_tensors(folder / files.WEIGHTS, tensors | {"encoder.0.bias": edit(tensors["encoder.0.bias"])})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / files.RECORD).write_text('{"format": 1, "na'), "damaged: run.json"),
        (lambda f: (f / files.RECORD).write_text("[]"), "damaged: run.json"),
        (lambda f: (f / files.RECORD).write_bytes(b"\xff\x00\xfe"), "damaged: run.json"),
        (lambda f: (f / files.RECORD).unlink(), "no run.json"),
        (lambda f: edit_record(f, config={"model": "gan"}), "damaged: run.json"),
        (lambda f: edit_record(f, format="one"), "damaged: run.json"),
        (lambda f: edit_record(f, format=99, config="all new"), "format 99.*update SliceScope"),
        (lambda f: (f / files.WEIGHTS).write_bytes((f / files.WEIGHTS).read_bytes()[:-5]), "damaged: weights"),
        (lambda f: (f / files.WEIGHTS).unlink(), "weights.safetensors is missing"),
        (lambda f: edit_weights(f, lambda bias: bias[1:]), "do not fit"),
        (lambda f: edit_weights(f, lambda bias: bias / 0), "not finite"),
    ],
)
def test_a_damaged_or_newer_run_gets_a_clear_error_and_spoils_no_other(damage, cause, tmp_path):
    small_run(tmp_path / "good")
    damage(small_run(tmp_path / "bad"))
    with pytest.raises(ValueError, match=cause):
        load_run(tmp_path / "bad")
    assert {run.folder.name: bool(run.error) for run in list_runs(tmp_path)}.items() >= {("good", False)}
    assert len(list_runs(tmp_path)) == 2
    delete_run(tmp_path / "bad")
    assert [path.name for path in tmp_path.iterdir()] == ["good"]


def test_runs_are_listed_newest_first_under_their_names(tmp_path):
    for name in "bac":
        small_run(tmp_path / name)
    rename_run(tmp_path / "a", "  my\n<b>run</b> ")
    (tmp_path / "c" / files.STATUS).write_text("?")
    assert [run.name for run in list_runs(tmp_path)] == ["my <b>run</b>", "s-drae on table", "c"]
    assert "status.json" in list_runs(tmp_path)[2].error
    with pytest.raises(ValueError, match="1 to 120"):
        rename_run(tmp_path / "a", " ")


def test_only_a_run_is_deleted(tmp_path):
    with pytest.raises(ValueError, match="no run"):
        delete_run(tmp_path)
    assert tmp_path.exists()


def test_a_run_that_nobody_holds_is_not_running(tmp_path):
    write_status(small_run(tmp_path), Status(state="running", total_steps=20))
    with training_lock(tmp_path):
        assert read_status(tmp_path).state == "running"
    assert read_status(tmp_path).state == "interrupted"
    mark_failed(tmp_path, "its worker died")
    assert read_status(tmp_path).reason == "its worker died"


def test_weights_of_half_precision_open(tmp_path):
    full = small_run(tmp_path / "full")
    half = shutil.copytree(full, tmp_path / "half")
    tensors = read_tensors(full / files.WEIGHTS)
    write_tensors(half / files.WEIGHTS, {k: t.half() if t.is_floating_point() else t for k, t in tensors.items()})
    torch.testing.assert_close(*(load_run(f).encode(table().values) for f in (full, half)), atol=5e-3, rtol=0)

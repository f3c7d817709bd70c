import errno
import itertools
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from engine.bounds.stored import GUARANTEE, latest_record
from engine.data.dataset import Dataset
from engine.models.table import MODELS
from engine.readers.reading import Reading
from engine.runs import control, files, history, load_run
from engine.runs.folders import delete_run
from engine.runs.status import is_training, read_status
from engine.training import trainer
from engine.training.learner import Learner
from engine.training.trainer import train
from tests.small_runs import small_run, weights_of
from tests.waiting import eventually


def train_until(folder, step):
    control.step(folder, step - read_status(folder).step)
    status = train(folder, interrupt=lambda: read_status(folder).state == "paused")
    control.play(folder)
    return status


def on_step(monkeypatch, number, act):
    """Calls `act(learner)` once, before that step."""
    step, done = Learner.step, []

    def watched(learner):
        if learner.steps_done == number and not done:
            done.append(True)
            act(learner)
        step(learner)

    monkeypatch.setattr(Learner, "step", watched)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = small_run(tmp_path_factory.mktemp("whole"))
    train(folder)
    return folder


def test_a_finished_run_holds_its_whole_history(whole):
    status, rows = read_status(whole), history.read_metrics(whole)
    assert (status.state, status.step, status.epoch, status.device) == ("finished", 20, 10, "CPU, 1 thread")
    assert [row["step"] for row in rows] == list(range(21))
    weight = load_run(whole).config.reg_weight
    for row in rows[1:]:
        assert row["loss"] == pytest.approx(row["reconstruction"] + weight * row["regulariser"], rel=1e-4)
    assert history.snapshot_steps(whole) == [row["step"] for row in rows if "validation_reconstruction" in row]
    assert (whole / GUARANTEE).exists()

    run, last = load_run(whole), history.read_snapshot(whole, 20)
    np.testing.assert_allclose(last.codes, run.encode(history.read_examples(whole).values), atol=1e-5)
    np.testing.assert_allclose(last.samples, run.decode(last.prior_samples), atol=1e-3, rtol=1e-9)
    assert np.linalg.norm(last.directions, axis=1) == pytest.approx([1])


def test_one_seed_gives_one_result_however_it_is_watched(whole, tmp_path):
    before = torch.get_rng_state(), str(np.random.get_state()), random.getstate()  # noqa: NPY002
    train(small_run(tmp_path / "same", snapshots=5))
    train(small_run(tmp_path / "other", seed=1))
    assert weights_of(tmp_path / "same") == weights_of(whole) != weights_of(tmp_path / "other")
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1:] == (str(np.random.get_state()), random.getstate())  # noqa: NPY002


@pytest.mark.parametrize("model", MODELS)
def test_every_model_resumes_to_the_same_weights(model, tmp_path):
    straight, broken = (small_run(tmp_path / name, model=model, snapshots=1) for name in "ab")
    train(straight)
    assert train_until(broken, 7).step == 7
    train(broken)
    assert weights_of(broken) == weights_of(straight)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
def test_after_kill_9_at_any_moment_a_run_opens_and_resumes_to_the_same_end(tmp_path):
    command = [sys.executable, "-m", "tests.engine.training.kill_everywhere", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[3])
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 25


def test_a_row_cut_off_by_a_kill_is_left_out(whole, tmp_path):
    folder = small_run(tmp_path)
    train_until(folder, 7)
    with (folder / files.METRICS).open("a") as file:
        file.write('{"step":8,"lo')
    assert history.read_metrics(folder)[-1]["step"] == 7
    train(folder)
    assert [row.get("loss") for row in history.read_metrics(folder)] == [
        row.get("loss") for row in history.read_metrics(whole)
    ]


def test_a_pause_gets_a_preview_at_every_step(tmp_path):
    folder = small_run(tmp_path / "run", steps=6, snapshots=6)
    for step in range(1, 6):
        assert train_until(folder, step).step == latest_record(folder).step == step


def test_pause_step_and_stop_steer_a_live_run(whole, tmp_path):
    folder, leave = small_run(tmp_path / "run"), threading.Event()

    def paused_at(step):
        return eventually(lambda: (status := read_status(folder)).state == "paused" and status.step == step)

    control.pause(folder)
    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(train, folder, leave.is_set)
        try:
            paused_at(0)
            control.step(folder)
            control.step(folder)
            paused_at(2)
            assert 2 in history.snapshot_steps(folder)
            assert is_training(folder)
            for intruder in train, delete_run:
                with pytest.raises(ValueError, match="being trained"):
                    intruder(folder)
            control.stop(folder)
            assert (ending.result(60).state, is_training(folder)) == ("stopped", False)
        finally:
            leave.set()
    assert not (folder / GUARANTEE).exists()
    control.play(folder)
    train(folder)
    assert weights_of(folder) == weights_of(whole)


def test_an_interrupt_saves_the_step_that_was_reached(tmp_path, monkeypatch):
    asked = []
    on_step(monkeypatch, 4, asked.append)
    status = train(small_run(tmp_path), interrupt=lambda: bool(asked))
    assert (status.state, status.step, load_run(tmp_path).step) == ("interrupted", 5, 5)


@pytest.mark.parametrize("settings", [{"kappa": 500}, {"beta": 0.9}, {"n_components": 2}, {"reg_weight": 3}])
def test_a_change_is_stored_takes_effect_and_can_be_replayed(settings, tmp_path):
    plain, changed, replayed = (small_run(tmp_path / name, model="ms-drae", snapshots=1) for name in "abc")
    train_until(changed, 7)
    control.change(changed, **settings)
    assert control.current_config(changed) == load_run(changed).config.replace(**settings)
    control.write_changes(replayed, [control.Change(step=7, settings=settings)])
    for folder in plain, changed, replayed:
        train(folder)
    assert control.read_changes(changed) == control.read_changes(replayed)
    assert weights_of(changed) == weights_of(replayed) != weights_of(plain)
    before, after = ([row.get("loss") for row in history.read_metrics(folder)] for folder in (plain, changed))
    assert before[:8] == after[:8] and before[8] != after[8]
    assert len(history.read_snapshot(changed, 20).directions) == settings.get("n_components", 5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"beta": 2}, "beta"), ({"width": 4}, "cannot change"), ({"n_components": 3}, "no use"), ({"beta": 1}, "final")],
)
def test_a_change_that_cannot_be_made_is_refused(whole, settings, cause):
    with pytest.raises(ValueError, match=cause):
        control.change(whole, **settings)


@pytest.mark.parametrize("model", ["vae", "s-drae"])
def test_divergence_ends_the_run_with_its_last_good_weights(model, tmp_path, monkeypatch):
    on_step(monkeypatch, 12, lambda learner: learner.model.encoder[0].weight.data.fill_(3e38))
    status = train(small_run(tmp_path, model=model))
    assert (status.state, status.step, read_status(tmp_path)) == ("failed", 8, status)
    assert "diverged by step 13" in status.reason
    assert load_run(tmp_path).step == 8
    assert load_run(tmp_path).sample(5).isfinite().all()


def test_a_learning_rate_that_is_far_too_high_diverges(tmp_path):
    status = train(small_run(tmp_path, learning_rate=10, depth=8, width=64))
    assert (status.state, "diverged" in status.reason) == ("failed", True)
    assert load_run(tmp_path).sample(5).isfinite().all()


def test_a_gpu_out_of_memory_ends_the_run_and_it_can_be_resumed(whole, tmp_path, monkeypatch):
    def run_out(_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    on_step(monkeypatch, 12, run_out)
    assert "GPU ran out of memory" in train(small_run(tmp_path)).reason
    assert (train(tmp_path).reason, weights_of(tmp_path)) == ("", weights_of(whole))


def train_until_the_disk_is_full(folder, room, monkeypatch):
    """The disk takes `room` files, and more only once the trainer has given up its reserve."""
    writes, open_file = itertools.count(), Path.open

    def open_while_there_is_room(path, mode="r", *rest, **more):
        if mode == "xb" and next(writes) >= room and (folder / trainer._RESERVE).exists():
            path.touch()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return open_file(path, mode, *rest, **more)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_while_there_is_room)
        patch.setattr(trainer, "_STATUS_SECONDS", float("inf"))  # or a slow machine would write more often
        train(folder)
    return next(writes)


def test_a_full_disk_at_any_moment_ends_the_run_and_it_can_be_resumed(whole, tmp_path, monkeypatch):
    writes = train_until_the_disk_is_full(small_run(tmp_path / "roomy"), 1000, monkeypatch)
    assert writes > 10
    for room in range(2, writes, 2):
        folder = small_run(tmp_path / str(room))
        train_until_the_disk_is_full(folder, room, monkeypatch)
        assert (read_status(folder).state, read_status(folder).reason[:16]) == ("failed", "the disk is full")
        assert load_run(folder).sample(2).isfinite().all()
        assert not list(folder.rglob(files.DRAFTS))
        train(folder)
        assert weights_of(folder) == weights_of(whole)


@pytest.mark.parametrize(("damage", "cause"), [(Path.unlink, "no optimiser state"), (Path.touch, "damaged")])
def test_a_run_without_a_sound_checkpoint_keeps_its_weights(damage, cause, tmp_path):
    train_until(small_run(tmp_path), 7)
    before = weights_of(tmp_path)
    (tmp_path / files.CHECKPOINT).write_bytes(b"")
    damage(tmp_path / files.CHECKPOINT)
    assert cause in train(tmp_path).reason
    assert weights_of(tmp_path) == before


def test_nothing_looks_at_the_held_out_part_before_the_end(tmp_path, monkeypatch):
    folder = small_run(tmp_path)
    monkeypatch.setattr(Dataset, "held_out", property(lambda _: pytest.fail("it was looked at")))
    assert train_until(folder, 19).step == 19


def test_rows_are_learnt_in_proportion_to_their_weights(tmp_path, generator):
    side = np.arange(400) % 2
    values = 10 * side[:, None] + np.random.default_rng(0).normal(size=(400, 1))
    reading = Reading("two heaps", values, weights=1 + 8.0 * side)
    train(small_run(tmp_path, reading, model="drae", steps=300, batch_size=100, width=16, snapshots=1))
    assert float((load_run(tmp_path).sample(2000, generator) > 5).double().mean()) == pytest.approx(0.9, abs=0.05)


def test_a_run_trains_although_its_maker_was_killed_before_tidying_up(tmp_path):
    folder = small_run(tmp_path / "run", guarantee=False)
    (left := folder / ".run.draft").mkdir()
    os.utime(left, (0, 0))
    assert train(folder).state == "finished"

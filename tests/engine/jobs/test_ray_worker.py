import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import ray
from ray._private import state

from engine.jobs import mirror
from engine.jobs.queue import RunQueue
from engine.jobs.worker import worker_maker
from engine.runs import control, files, history
from engine.runs.status import is_training, read_status
from engine.sweeps.results import read_results
from engine.training.trainer import train
from tests.small_runs import small_run, weights_of
from tests.waiting import eventually
from tests.workers import ThreadWorker

PLAN = """
seeds = [1]
settings = {data = "moons", steps = 10, snapshots = 1, width = 8, guarantee = false}
"""


@pytest.fixture(scope="module")
def client_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def address(client_port):
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py"), str(client_port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cluster:
        yield cluster.stdout.readline().strip()
        ray.shutdown()


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def living_actors():
    return [actor for actor in state.actors().values() if actor["State"] == "ALIVE"]


def test_a_steered_run_whose_worker_is_killed_ends_as_a_local_one(address, tmp_path):
    remote, local = (small_run(tmp_path / name, steps=60, snapshots=4) for name in ("remote", "local"))
    queue = RunQueue(tmp_path / "queue", workers=1, new_worker=worker_maker(address))
    try:
        control.step(remote, 25)
        queue.submit(remote)
        eventually(lambda: (read_status(remote).state, read_status(remote).step) == ("paused", 25))
        assert is_training(remote)
        control.change(remote, kappa=3)
        eventually(lambda: not control.read_control(remote).pending)

        (actor,) = living_actors()
        os.kill(actor["Pid"], signal.SIGKILL)
        control.play(remote)
        eventually(lambda: queue.place(remote) is None)
    finally:
        queue.close()

    assert read_status(remote).state == "finished"
    assert control.read_changes(remote) == [control.Change(step=25, settings={"kappa": 3})]
    control.write_changes(local, control.read_changes(remote))
    train(local)
    assert weights_of(remote) == weights_of(local)
    assert set(history.snapshot_steps(remote)) >= set(history.snapshot_steps(local))
    assert (remote / "bounds" / "guarantee.json").read_bytes() == (local / "bounds" / "guarantee.json").read_bytes()
    eventually(lambda: not living_actors())


def test_a_sweep_through_a_ray_client_finds_what_a_local_one_does(address, client_port, slicescope, monkeypatch):
    Path("plan.toml").write_text(PLAN)
    worker_maker(address)  # to count the actors
    before = len(state.actors())
    # A process has one connection to Ray, so the client is another.
    command = [sys.executable, "-c", "from app.cli.main import main; main()", "sweep", "plan.toml", "--out", "remote"]
    eventually(lambda: is_listening(client_port))
    subprocess.run([*command, "--ray", f"ray://127.0.0.1:{client_port}"], check=True)
    assert len(state.actors()) == before + 1
    monkeypatch.setattr("engine.jobs.worker.LocalWorker", ThreadWorker)
    assert slicescope("sweep", "plan.toml", "--out", "local", "--workers", 1)[0] == 0
    remote, local = (read_results(Path(name)).entries[0].by_seed("wasserstein") for name in ("remote", "local"))
    assert remote == local and remote.keys() == {1}


def test_a_run_that_waits_for_a_gpu_can_be_stopped(address, tmp_path):
    run, worker = small_run(tmp_path / "run"), worker_maker(address, gpus=0.25)()
    outcome = worker.train(run)
    eventually(lambda: is_training(run))
    control.stop(run)
    with pytest.raises(InterruptedError):
        outcome.result(60)
    assert read_status(run).state == "created"


def test_a_cluster_that_does_not_answer_is_refused():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ValueError, match="no Ray cluster answers"):
            worker_maker(f"127.0.0.1:{unheard.getsockname()[1]}")
    with pytest.raises(ValueError, match="HOST:PORT"):
        worker_maker("somewhere")


def test_a_mirror_sends_what_changed_and_the_status_last(tmp_path):
    source, copy = small_run(tmp_path / "source"), tmp_path / "copy"
    watcher = mirror.Watcher(source)
    mirror.apply(copy, watcher.changes())
    train(source)
    changes = watcher.changes()
    assert list(changes)[-3:] == [files.CHECKPOINT, files.WEIGHTS, files.STATUS]
    assert files.RECORD not in changes
    mirror.apply(copy, changes)
    history.rewind(source, 0)
    mirror.apply(copy, watcher.changes())
    assert history.snapshot_steps(copy) == [0]
    assert weights_of(copy) == weights_of(source)
    assert not watcher.changes()

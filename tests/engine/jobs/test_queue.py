import os
import signal

import pytest

from engine.config import RunConfig
from engine.jobs.progress import read_progress
from engine.jobs.queue import RunQueue
from engine.jobs.worker import LocalWorker
from engine.runs import control, create_run, load_run
from engine.runs.files import STATUS
from engine.runs.status import is_training, read_status
from engine.training.trainer import train
from tests.waiting import eventually
from tests.workers import ThreadWorker

ENDLESS = 10**7


@pytest.fixture
def new_run(tmp_path):
    def make(name, steps=ENDLESS):
        config = RunConfig(model="vae", data="digits", steps=steps, width=8, snapshots=2, device="cpu")
        create_run(tmp_path / name, config)
        return tmp_path / name

    return make


@pytest.fixture
def workers():
    return []


@pytest.fixture
def new_queue(tmp_path, workers):
    queues = []

    def make(kind=ThreadWorker, **settings):
        def new_worker():
            workers.append(kind())
            return workers[-1]

        queues.append(RunQueue(tmp_path / "tickets", **{"workers": 1, "warm": False} | settings, new_worker=new_worker))
        return queues[-1]

    yield make
    for queue in queues:
        queue.close()
    assert not any(worker.alive for worker in workers)


def phase(queue, folder):
    return read_progress(folder, queue.place(folder)).phase


def test_runs_wait_in_order_know_their_place_and_are_refused_past_the_last(new_queue, new_run, workers, tmp_path):
    queue = new_queue(places=2)
    first, second, third, fourth = new_run("a"), new_run("b"), new_run("c", steps=3), new_run("d")
    for folder in (first, second, third, second, first):
        queue.submit(folder)
    assert [queue.place(folder) for folder in (first, second, third, fourth)] == [0, 1, 2, None]
    assert phase(queue, third) == "waiting"
    with pytest.raises(ValueError, match="queue is full"):
        queue.submit(fourth)
    assert phase(queue, fourth) == "created"

    control.stop(second)
    eventually(lambda: queue.place(third) == 1)
    assert phase(queue, second) == "stopped"
    control.stop(first)
    eventually(lambda: phase(queue, third) == "finished" and not any((tmp_path / "tickets").iterdir()))
    assert read_status(second).step == 0
    assert len(workers) == 1


def test_urgent_runs_stay_ahead_through_a_restart(new_queue, new_run):
    queue, (first, second, urgent, also_urgent) = new_queue(), map(new_run, "abcd")
    for folder in (first, second, urgent):
        queue.submit(folder, urgent=folder == urgent)
    queue.close()
    queue = new_queue()
    queue.submit(also_urgent, urgent=True)
    assert [queue.place(folder) for folder in (urgent, also_urgent, first, second)] == [0, 1, 2, 3]


def test_a_paused_run_keeps_its_worker_only_while_nobody_waits(new_queue, new_run):
    queue, paused, other = new_queue(pause_seconds=0), new_run("paused"), new_run("other", steps=3)
    control.step(paused, 2)
    queue.submit(paused)
    eventually(lambda: phase(queue, paused) == "paused")
    queue.submit(paused)  # makes the queue look at everything once more
    assert is_training(paused)

    queue.submit(other)
    eventually(lambda: phase(queue, other) == "finished")
    assert (phase(queue, paused), queue.place(paused), read_status(paused).step) == ("paused", None, 2)
    control.step(paused)
    queue.submit(paused)
    eventually(lambda: read_status(paused).step == 3)


def test_a_run_that_fails_or_is_damaged_holds_up_nobody(new_queue, new_run):
    queue = new_queue()
    blocker, failing, damaged, good = new_run("a"), new_run("b"), new_run("c"), new_run("d", steps=3)
    (failing / "weights.safetensors").write_bytes(b"no weights")
    for folder in (blocker, failing, damaged, good):
        queue.submit(folder)
    (damaged / STATUS).write_text("{")
    control.stop(blocker)
    eventually(lambda: phase(queue, good) == "finished")
    assert phase(queue, failing) == "failed"
    assert "weights.safetensors" in read_status(failing).reason


def test_one_worker_stands_ready_and_is_the_one_that_is_used(new_queue, new_run, workers):
    queue, folder = new_queue(warm=True, workers=3), new_run("a", steps=3)
    eventually(lambda: workers)
    queue.submit(folder)
    assert len(workers) == 1
    eventually(lambda: phase(queue, folder) == "finished")


def test_a_run_comes_through_every_way_of_losing_its_worker_with_the_same_weights(new_queue, new_run, workers):
    folder, undisturbed = new_run("disturbed", steps=1500), new_run("undisturbed", steps=1500)
    queue = new_queue(LocalWorker)

    def hold_at(step):
        control.step(folder, step - read_status(folder).step)
        queue.submit(folder)
        eventually(lambda: read_status(folder).step == step and phase(queue, folder) == "paused")

    hold_at(10)
    os.kill(workers[-1].pid, signal.SIGKILL)
    eventually(lambda: phase(queue, folder) == "failed")
    assert "killed with SIGKILL" in read_status(folder).reason

    hold_at(20)
    control.play(folder)
    eventually(lambda: read_status(folder).state == "running")
    os.kill(workers[-1].pid, signal.SIGTERM)
    eventually(lambda: len(workers) == 3)  # it is taken up again unasked

    queue.close()
    assert not any(worker.alive for worker in workers)
    assert read_progress(folder, None).phase == "interrupted"
    assert 20 <= read_status(folder).step < 1500

    restarted = new_queue()
    eventually(lambda: phase(restarted, folder) == "finished")
    train(undisturbed)
    expected = load_run(undisturbed).model.state_dict()
    assert all(weights.equal(expected[name]) for name, weights in load_run(folder).model.state_dict().items())


def test_the_queue_goes_on_after_a_worker_could_not_be_made(new_queue, workers):
    faults = [RuntimeError("the cluster does not answer")]

    def worker():
        if faults:
            raise faults.pop()
        return ThreadWorker()

    new_queue(worker, warm=True)
    assert eventually(lambda: workers) and not faults

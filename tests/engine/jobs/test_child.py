import os
import signal
import subprocess
import sys

import pytest
from filelock import FileLock

from engine.jobs.child import Child
from tests.waiting import eventually

SERVANT = """
import os, time
from filelock import FileLock
from engine.jobs.child import Parent

parent = Parent(grace=0.5)

def handle(job, lock=None):
    print("noise that is no answer")
    if job == "refuse":
        raise ValueError("not like this")
    if job == "exit":
        os._exit(3)
    if job == "hang":
        with FileLock(lock):
            open(lock + ".held", "w").close()
            time.sleep(600)
    while job == "wait" and not parent.interrupted():
        time.sleep(0.01)
    return job

parent.serve(handle)
"""


@pytest.fixture
def child(tmp_path):
    (tmp_path / "servant.py").write_text(SERVANT)
    started = Child("servant", PYTHONPATH=str(tmp_path))
    yield started
    started.close()
    assert not started.alive


def test_it_answers_in_turn_and_outlives_a_refusal(child):
    assert child.ask({"job": "κ"}).result(60) == "κ"
    with pytest.raises(ChildProcessError, match="not like this"):
        child.ask({"job": "refuse"}).result(60)
    waiting = child.ask({"job": "wait"})
    child.interrupt()
    assert waiting.result(60) == "wait"
    child.interrupt()  # too late, so it must not pass for a request
    assert child.ask({"job": "next"}).result(60) == "next"


def test_a_death_is_named(child):
    with pytest.raises(ChildProcessError, match="status 3"):
        child.ask({"job": "exit"}).result(60)
    with pytest.raises(ChildProcessError, match="status 3"):
        child.ask({"job": "anything"}).result(60)


def test_a_child_that_is_told_to_leave_has_not_failed(child):
    child.ask({"job": "ready"}).result(60)
    os.kill(child.pid, signal.SIGTERM)
    eventually(lambda: not child.alive)
    with pytest.raises(InterruptedError):
        child.ask({"job": "anything"}).result(60)


def test_a_busy_child_does_not_outlive_a_killed_parent(tmp_path):
    (tmp_path / "servant.py").write_text(SERVANT)
    lock = tmp_path / "lock"
    script = f"from engine.jobs.child import Child; Child('servant').ask(dict(job='hang', lock={str(lock)!r})).result()"
    with subprocess.Popen([sys.executable, "-c", script], env={**os.environ, "PYTHONPATH": str(tmp_path)}) as parent:
        eventually((tmp_path / "lock.held").exists)
        parent.kill()
    with FileLock(lock, timeout=60) as freed:
        assert freed.is_locked

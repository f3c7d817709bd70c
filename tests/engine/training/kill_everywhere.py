"""Trains a run once for each moment at which it changes a file, kills it at that moment, and resumes it.

python -m tests.engine.training.kill_everywhere FOLDER
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from engine.bounds.stored import read_records
from engine.runs import control, history, load_run
from engine.runs.status import is_training, read_status
from engine.training import trainer
from engine.training.device import warm_up
from tests.small_runs import small_run, weights_of


def train_with_a_change(folder):
    def steer(status):
        if status.state == "paused":
            control.change(folder, kappa=3, n_components=4, reg_weight=2)
            control.play(folder)

    return trainer.train(folder, on_status=steer)


def was_killed(folder, moment):
    """A file gets its new content by a rename, so killing just before each rename visits every state of the folder."""
    renames = itertools.count()

    def kill(event, _):
        if event == "os.rename" and next(renames) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        sys.addaudithook(kill)
        train_with_a_change(folder)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def outcome(folder):
    rows = [
        {name: value for name, value in row.items() if "seconds" not in name} for row in history.read_metrics(folder)
    ]
    return weights_of(folder), control.read_changes(folder), rows, history.snapshot_steps(folder), read_records(folder)


def main(root):
    warm_up()
    trainer._POLL_SECONDS = 0
    fresh = small_run(root / "fresh", model="ms-drae", n_components=2, steps=8)
    control.step(fresh, 4)
    whole = shutil.copytree(fresh, root / "whole")
    train_with_a_change(whole)
    assert [change.step for change in control.read_changes(whole)] == [4]

    for moment in itertools.count():
        folder = shutil.copytree(fresh, root / str(moment))
        if not was_killed(folder, moment):
            print(moment)
            return
        assert not is_training(folder)
        assert read_status(folder).state in ("created", "paused", "interrupted"), moment
        assert load_run(folder).sample(2).isfinite().all(), moment
        assert train_with_a_change(folder).state == "finished", moment
        assert outcome(folder) == outcome(whole), moment


if __name__ == "__main__":
    main(Path(sys.argv[1]))

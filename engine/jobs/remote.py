"""The far end of a run on another machine: it trains in a folder of its own, and is asked for news."""

import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from engine.data.dataset import Dataset
from engine.jobs import mirror
from engine.runs import control
from engine.training.device import warm_up
from engine.training.trainer import train


class News(NamedTuple):
    files: mirror.Changes
    taken: control.Settings
    """The pending changes that `files` hold."""
    state: str | None
    """Once the training has ended."""


class RemoteRun:
    def __init__(self, files: mirror.Changes, dataset: Dataset, wishes: control.Control) -> None:
        warm_up()
        self._folder = Path(tempfile.mkdtemp(prefix="slicescope-"))
        mirror.apply(self._folder, files)
        control.adopt(self._folder, wishes)
        self._watcher, self._interrupted = mirror.Watcher(self._folder), threading.Event()
        self._watcher.changes()
        self._training = ThreadPoolExecutor(1).submit(train, self._folder, self._interrupted.is_set, dataset=dataset)

    def exchange(self, wishes: control.Control, interrupt: bool) -> News:
        if interrupt:
            self._interrupted.set()
        taken, has_ended = control.adopt(self._folder, wishes), self._training.done()
        files = self._watcher.changes()
        if not has_ended:
            return News(files, taken, None)
        shutil.rmtree(self._folder)
        return News(files, taken, self._training.result().state)

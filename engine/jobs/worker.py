"""What trains a run for the queue."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from engine.jobs.child import Child, Parent

SECONDS_TO_SAVE = 8


class Worker(Protocol):
    """Trains one run at a time, wherever it likes, as long as the run's folder follows."""

    @property
    def alive(self) -> bool: ...

    def train(self, folder: Path) -> Future[str]:
        """The state that the run is left in. `InterruptedError` means that it may simply be tried again."""

    def interrupt(self) -> None:
        """Has the run saved and let go."""

    def close(self) -> None:
        """Has the run saved, and returns once the worker is gone."""


class LocalWorker(Child):
    """A process on this machine. It loads PyTorch as soon as it is made, and stays for the next run."""

    def __init__(self) -> None:
        super().__init__("engine.jobs.worker")

    def train(self, folder: Path) -> Future[str]:
        return self.ask({"folder": str(folder)})

    def make_way(self) -> None:
        """On Linux, gives it the lowest priority for good. A merely nice process would finish its time slice first."""
        for thread in Path(f"/proc/{self.pid}/task").glob("*"):
            with suppress(OSError):  # it has ended
                os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))


def worker_maker(ray: str | None = None, gpus: float | None = None) -> Callable[[], Worker]:
    """What makes local workers or, given its address, workers on a Ray cluster with `gpus` for each run."""
    if not ray:
        if gpus is not None:
            raise ValueError("a share of a GPU is for runs on Ray: give the cluster's address too")
        return LocalWorker
    from engine.jobs.ray_worker import RayWorker, connect

    if gpus is not None and not (0 <= gpus <= 1):
        raise ValueError(f"a run can take one GPU or a share of one, not {gpus:g}")
    connect(ray)
    return functools.partial(RayWorker, gpus)


def _work() -> None:
    parent = Parent(grace=SECONDS_TO_SAVE)

    import torch

    from engine.data.loading import load_dataset
    from engine.training.device import warm_up
    from engine.training.trainer import train

    def handle(folder: str) -> str:
        try:
            return train(Path(folder), interrupt=parent.interrupted).state
        finally:
            torch.cuda.empty_cache()

    warm_up()
    load_dataset("digits")  # imports what the built-in sets need
    parent.serve(handle)


if __name__ == "__main__":
    _work()

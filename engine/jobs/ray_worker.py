"""A worker that trains on a Ray cluster. Ray is an optional extra, so nothing imports this module unasked."""

import functools
import logging
import os
import signal
import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from engine.jobs import mirror
from engine.jobs.remote import News, RemoteRun
from engine.jobs.worker import SECONDS_TO_SAVE
from engine.runs import control, load_run
from engine.runs.status import read_status, training_lock

try:
    import ray
except ModuleNotFoundError as error:
    raise ValueError("Ray is not installed: in SliceScope's folder, run pip install '.[ray]'") from error

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.2
_DEATHS_WITHOUT_PROGRESS = 3


class RayWorker:
    """Each run gets an actor with its CPU threads and `gpus`: by default one, if the cluster has any. `connect` first.

    The actor ends with its run, as an idle one would keep from the cluster what a waiting run needs.
    """

    def __init__(self, gpus: float | None = None) -> None:
        self.alive = True
        self._gpus = min(1, ray.cluster_resources().get("GPU", 0)) if gpus is None else gpus
        self._interrupted_at: float | None = None
        self._thread = ThreadPoolExecutor(1, "ray run")

    def train(self, folder: Path) -> Future[str]:
        self._interrupted_at = None
        return self._thread.submit(self._train, folder)

    def interrupt(self) -> None:
        self._interrupted_at = self._interrupted_at or time.monotonic()

    def close(self) -> None:
        self.alive = False
        self.interrupt()
        self._thread.shutdown()

    def _train(self, folder: Path) -> str:
        """When the actor or its node dies, another goes on from the last checkpoint that came back."""
        with training_lock(folder):
            deaths, furthest = 0, 0
            while True:
                try:
                    return self._follow(folder)
                except ray.exceptions.RayError as error:
                    log.warning("A run's Ray worker failed: %s", error)
                    step = read_status(folder).step
                    deaths, furthest = 1 if step > furthest else deaths + 1, max(step, furthest)
                    if deaths == _DEATHS_WITHOUT_PROGRESS:
                        raise ChildProcessError(f"its Ray worker failed {deaths} times in a row") from error

    def _follow(self, folder: Path) -> str:
        run = load_run(folder)
        needs = {"num_cpus": run.config.threads, "num_gpus": 0 if run.config.device == "cpu" else self._gpus}
        start = mirror.Watcher(folder).changes(), run.dataset, control.read_control(folder)
        actor = _actor_class().options(**needs).remote(*start)
        try:
            has_begun = False
            while True:
                asked = actor.exchange.remote(control.read_control(folder), self._interrupted_at is not None)
                news, has_begun = self._await(asked, folder, has_begun), True
                mirror.apply(folder, news.files)
                if news.taken:
                    control.withdraw(folder, news.taken)
                if news.state:
                    return news.state
                time.sleep(_POLL_SECONDS)
        finally:
            ray.kill(actor)

    def _await(self, asked: Any, folder: Path, has_begun: bool) -> News:
        """A run that still waits for room on the cluster has nothing to save, so it is let go at once."""
        patience = SECONDS_TO_SAVE if has_begun else 0
        while not (self._interrupted_at and time.monotonic() - self._interrupted_at >= patience):
            if ray.wait([asked], timeout=_POLL_SECONDS)[0]:
                return ray.get(asked)
            if not has_begun and control.read_control(folder).wish == "stop":
                break
        raise InterruptedError("it was let go by its Ray worker")


@functools.cache
def _actor_class() -> Any:
    return ray.remote(RemoteRun)


@functools.cache
def connect(address: str) -> None:
    """To HOST:PORT of the head from one of the cluster's machines, or to ray://HOST:PORT from any other."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if not host or not port.isdigit():
        raise ValueError(f"a Ray address is HOST:PORT or ray://HOST:PORT, not {address!r}")
    try:
        # Ray itself would go on trying for minutes.
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise ValueError(f"no Ray cluster answers at {address}") from error
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    on_sigterm = signal.getsignal(signal.SIGTERM)
    ray.init(address, logging_level=logging.WARNING, log_to_driver=False)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_sigterm)  # Ray's own would exit before the runs are saved.

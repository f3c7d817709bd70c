"""What works behind the pages, once for the whole server: the queue of runs, UMAP, and the watch over visitors."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from app.access.rates import Audience
from app.access.storage import Storage
from app.settings import Settings
from engine.home import home
from engine.jobs.queue import RunQueue
from engine.jobs.worker import worker_maker
from engine.latent.background import BackgroundUmap
from engine.runs import control

log = logging.getLogger(__name__)

_WATCH_SECONDS = 1
_SWEEP_SECONDS = 300


@dataclass(frozen=True)
class Services:
    settings: Settings
    queue: RunQueue
    umap: BackgroundUmap
    storage: Storage
    comparing: threading.Semaphore  # visitors' comparisons take turns
    audience: Audience = field(default_factory=Audience)


_running: list[Services] = []


@contextmanager
def background() -> Iterator[None]:
    """For the life of the server. Runs that its last stop cut off go on."""
    settings = Settings.from_environment()
    new_worker = worker_maker(settings.ray, settings.ray_gpus)
    queue = RunQueue(home() / "queue", settings.workers, settings.queue, warm=settings.warm, new_worker=new_worker)
    started = Services(settings, queue, BackgroundUmap(), Storage(settings), threading.Semaphore(settings.comparisons))
    ended = threading.Event()
    _running.append(started)
    try:
        threading.Thread(target=_watch, args=(started, ended), name="watch", daemon=True).start()
        if settings.warm:
            started.umap.warm_up()
        yield
    finally:
        ended.set()
        _running.remove(started)
        started.queue.close()
        started.umap.close()


def services() -> Services:
    return _running[-1]


def _watch(watched: Services, ended: threading.Event) -> None:
    """Stops the visitors' runs that reach a limit, and deletes the visitors' files that are due."""
    watched.storage.take_stock()
    next_sweep = 0.0
    while not ended.wait(_WATCH_SECONDS):
        try:
            for folder in watched.queue.training():
                with suppress(ValueError):  # the run has just been deleted
                    if watched.storage.why_held(folder):
                        control.stop(folder)
            if time.monotonic() > next_sweep:
                next_sweep = time.monotonic() + _SWEEP_SECONDS
                watched.storage.sweep()
        except (OSError, ValueError):
            log.exception("The watch over visitors' files failed")

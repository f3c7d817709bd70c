"""What works behind the pages, once for the whole server: the queue of runs, and UMAP."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, Field

from engine.home import home
from engine.jobs.queue import RunQueue
from engine.latent.background import BackgroundUmap


class Settings(BaseModel):
    """Read from the environment."""

    workers: int = Field(2, ge=1, alias="SLICESCOPE_WORKERS")
    places: int = Field(20, ge=0, alias="SLICESCOPE_QUEUE")
    warm: bool = Field(True, alias="SLICESCOPE_WARM")


@dataclass(frozen=True)
class Services:
    queue: RunQueue
    umap: BackgroundUmap


_running: list[Services] = []


@contextmanager
def background() -> Iterator[None]:
    """For the life of the server. Runs that its last stop cut off go on."""
    settings = Settings.model_validate(dict(os.environ))
    started = Services(RunQueue(home() / "queue", **settings.model_dump()), BackgroundUmap())
    _running.append(started)
    try:
        if settings.warm:
            started.umap.warm_up()
        yield
    finally:
        _running.remove(started)
        started.queue.close()
        started.umap.close()


def services() -> Services:
    return _running[-1]

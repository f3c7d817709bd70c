"""The runs and uploads of whoever is looking. Pages reach them only through here, and never by a path from a user."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from app.services import services
from engine.config import RunConfig
from engine.data.dataset import Dataset
from engine.gallery import GALLERY
from engine.home import home
from engine.jobs.progress import Progress, read_progress
from engine.runs import Run, control, create_run, load_run
from engine.runs.files import RECORD, WEIGHTS, reading
from engine.runs.folders import Listed, delete_run, describe, fresh_folder, list_runs, own_runs, rename_run
from engine.runs.status import is_training

_SECONDS_TO_STOP = 15


@dataclass(frozen=True)
class Workspace:
    """A run is given by its folder, as `runs` lists it. The folder's name is its id in a URL."""

    own: Path
    uploads: Path

    def runs(self) -> dict[str, Listed]:
        """By id: one's own, the newest first, and then the gallery's."""
        own = {run.folder.name: run for run in list_runs(self.own)}
        shipped = (path.parent for path in sorted(GALLERY.glob(f"*/{RECORD}")))
        return own | {folder.name: _describe_shipped(folder) for folder in shipped if folder.name not in own}

    def can_change(self, folder: Path) -> bool:
        return folder.parent == self.own

    def load(self, folder: Path) -> Run:
        """The run with its latest weights."""
        with reading(folder / WEIGHTS) as weights:
            written = weights.stat().st_mtime_ns
        return _load(folder, written)

    def progress(self, folder: Path) -> Progress:
        return read_progress(folder, services().queue.place(folder))

    def new_folder(self) -> Path:
        """Room for a run. Nothing is there yet."""
        return fresh_folder(self.own)

    def create(self, config: RunConfig, name: str | None = None, dataset: Dataset | None = None) -> Path:
        folder = self.new_folder()
        create_run(folder, config, name, dataset)
        return folder

    def play(self, folder: Path) -> None:
        """Starts or resumes the run. A full queue raises `ValueError`, and the run stays as it is."""
        control.play(self._own(folder))
        services().queue.submit(folder)

    def step(self, folder: Path, steps: int = 1) -> None:
        control.step(self._own(folder), steps)
        services().queue.submit(folder)

    def pause(self, folder: Path) -> None:
        control.pause(self._own(folder))

    def stop(self, folder: Path) -> None:
        control.stop(self._own(folder))

    def change(self, folder: Path, **settings: float) -> None:
        control.change(self._own(folder), **settings)

    def rename(self, folder: Path, name: str) -> None:
        rename_run(self._own(folder), name)

    def delete(self, folder: Path) -> None:
        """Stops the run first, if it is training."""
        if is_training(self._own(folder)):
            control.stop(folder)
            deadline = time.monotonic() + _SECONDS_TO_STOP
            while is_training(folder) and time.monotonic() < deadline:
                time.sleep(0.02)
        delete_run(folder)

    def _own(self, folder: Path) -> Path:
        if not self.can_change(folder):
            raise ValueError("this run is read-only")
        return folder


def current_workspace() -> Workspace:
    return Workspace(own_runs(), home() / "uploads")


_describe_shipped = functools.cache(describe)


@functools.lru_cache(maxsize=4)
def _load(folder: Path, written: int) -> Run:
    return load_run(folder)

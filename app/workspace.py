"""The runs and uploads of whoever is looking. Pages reach them only through here, and never by a path from a user."""

import functools
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from cachetools.func import lru_cache
from filelock import BaseFileLock, FileLock

from app.access import quota
from app.access.callers import OWNER
from app.services import services
from app.settings import MB
from app.ui.messages import current_caller
from engine.comparison.compare import Comparison, compare_clouds
from engine.comparison.settings import Settings
from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.data.dataset import Dataset
from engine.export.archive import unpack_run
from engine.export.files import new_file
from engine.gallery import GALLERY
from engine.home import home
from engine.jobs.progress import Progress, read_progress
from engine.readers.limits import UPLOAD_BYTES
from engine.readers.pairs import Pair
from engine.runs import Run, control, create_run, load_run
from engine.runs.files import DATA, RECORD, WEIGHTS, reading
from engine.runs.folders import Listed, delete_run, describe, fresh_folder, list_runs, own_runs, rename_run
from engine.runs.record import read_record
from engine.runs.status import is_training
from engine.sweeps.listing import own_sweeps, shipped_sweeps

_SECONDS_TO_STOP = 15
_PUBLISHED = ".published"  # in a run of the owner's. A zip of the run does without it.
_KEPT = "kept-"  # marks a folder of `uploads` as made here: nothing else of the owner's is ever deleted
_submitting = threading.Lock()


@dataclass(frozen=True)
class Workspace:
    """The owner's. A run is given by its folder, as `runs` lists it. The folder's name is its id in a URL."""

    own: Path
    uploads: Path
    is_owner = True

    def runs(self) -> dict[str, Listed]:
        """By id: one's own, the newest first, then for a visitor the published ones, and then the gallery's."""
        own = {run.folder.name: run for run in (*list_runs(self.own), *([] if self.is_owner else self.published()))}
        shipped = (path.parent for path in sorted(GALLERY.glob(f"*/{RECORD}")))
        return own | {folder.name: _describe_shipped(folder) for folder in shipped if folder.name not in own}

    def sweeps(self) -> dict[str, Path]:
        """By id: for the owner those of the command line, and then the gallery's."""
        return (own_sweeps() if self.is_owner else {}) | shipped_sweeps()

    def can_change(self, folder: Path) -> bool:
        return folder.parent == self.own

    def load(self, folder: Path) -> Run:
        """The run with its latest weights."""
        with reading(folder / WEIGHTS) as weights:
            written = weights.stat().st_mtime_ns
        return _load(folder, written)

    def has_data_of(self, folder: Path) -> bool:
        """Whether all of a run's data may be seen, and not only its validation examples."""
        return self.is_owner or self.can_change(folder) or read_record(folder).config.data in DATASETS

    def dataset(self, folder: Path) -> Dataset:
        if not self.has_data_of(folder):
            raise ValueError("the data of this run stays with its owner")
        return self.load(folder).dataset

    def progress(self, folder: Path) -> Progress:
        return read_progress(folder, services().queue.place(folder))

    def new_folder(self) -> Path:
        """Room for a run. Nothing is there yet."""
        return fresh_folder(self.own)

    def upload_path(self, upload_id: str, name: str) -> Path:
        """Where to keep an upload that is too large for its runs to copy."""
        return self.uploads / f"{_KEPT}{upload_id}" / name

    def create(
        self, config: RunConfig, name: str | None = None, dataset: Dataset | None = None, upload: BytesIO | None = None
    ) -> Path:
        """`upload` is the file of the `dataset`, if the config names an `upload_path` for it."""
        folder = self.new_folder()
        create_run(folder, config, name, dataset)
        # The run comes first, so that no deletion finds its upload unused.
        if upload and not (folder / DATA).exists():
            try:
                self._keep(upload, Path(config.data))
            except (ValueError, OSError):
                delete_run(folder)
                raise
        return folder

    def unpack(self, file: BinaryIO, folder: Path) -> None:
        unpack_run(file, self._own(folder))

    def play(self, folder: Path) -> None:
        """Starts or resumes the run. A full queue raises `ValueError`, and the run stays as it is."""
        with self._starting(self._own(folder)):
            control.play(folder)

    def step(self, folder: Path, steps: int = 1) -> None:
        with self._starting(self._own(folder)):
            control.step(folder, steps)

    def pause(self, folder: Path) -> None:
        control.pause(self._own(folder))

    def stop(self, folder: Path) -> None:
        control.stop(self._own(folder))

    def change(self, folder: Path, **settings: float) -> None:
        control.change(self._own(folder), **settings)

    def rename(self, folder: Path, name: str) -> None:
        rename_run(self._own(folder), name)

    def delete(self, folder: Path) -> None:
        """Stops the run first, if it is training. An upload that was kept for some runs goes with the last of them."""
        if is_training(self._own(folder)):
            control.stop(folder)
            deadline = time.monotonic() + _SECONDS_TO_STOP
            while is_training(folder) and time.monotonic() < deadline:
                time.sleep(0.02)
        sources = _sources([describe(folder)])
        delete_run(folder)
        self._free(sources & set(self.uploads.glob(f"{_KEPT}*")))

    def published(self) -> list[Listed]:
        return [describe(marker.parent) for marker in sorted(own_runs().glob(f"[!.]*/{_PUBLISHED}"), reverse=True)]

    def is_published(self, folder: Path) -> bool:
        return (folder / _PUBLISHED).exists()

    def publish(self, folder: Path, published: bool = True) -> None:
        """Lets every visitor watch the run, or takes that back."""
        if not self.is_owner:
            raise ValueError("only the owner can publish a run")
        marker = self._own(folder) / _PUBLISHED
        if published:
            marker.touch()
        else:
            marker.unlink(missing_ok=True)

    @property
    def upload_mb(self) -> int:
        return UPLOAD_BYTES.most // MB

    def limits(self) -> AbstractContextManager[None]:
        """Files are to be read within this."""
        return nullcontext()

    def comparing(self, rows: int, columns: int) -> AbstractContextManager[object]:
        """Two clouds of so many rows together are to be compared within this."""
        return nullcontext()

    def compare(self, pair: Pair, settings: Settings) -> Comparison:
        with self.comparing(len(pair.x) + len(pair.y), len(pair.columns)):
            return compare_clouds(pair, settings)

    def pace(self, seconds: float) -> float:
        """How long a live page waits between two looks, if it would like to wait `seconds`."""
        return seconds

    @contextmanager
    def _starting(self, folder: Path) -> Iterator[None]:
        yield
        # A lecturer does not wait behind the class.
        services().queue.submit(folder, urgent=self.is_owner)

    def _keep(self, upload: BytesIO, path: Path) -> None:
        with self._uploads_lock():
            if not path.exists():
                with new_file(path) as kept:
                    kept.write(upload.getvalue())

    def _free(self, uploads: set[Path]) -> None:
        """Deletes those that no run uses."""
        with self._uploads_lock():
            for upload in uploads - _sources(list_runs(self.own)):
                shutil.rmtree(upload, ignore_errors=True)

    def _uploads_lock(self) -> BaseFileLock:
        return FileLock(self.uploads.with_name(".uploads.lock"))

    def _own(self, folder: Path) -> Path:
        if not self.can_change(folder):
            raise ValueError("this run is read-only")
        return folder


@dataclass(frozen=True)
class VisitorWorkspace(Workspace):
    """All that is otherwise for a visitor: the limits, and what is kept from them."""

    name: str
    is_owner = False

    def create(
        self, config: RunConfig, name: str | None = None, dataset: Dataset | None = None, upload: BytesIO | None = None
    ) -> Path:
        if config.data not in DATASETS and not Path(config.data).resolve().is_relative_to(self.uploads.resolve()):
            # An imported run may name any file, and a run opens the one that it names.
            config = config.replace(data=str(self.uploads / "imported"))
        quota.check_step(services().settings, config, dataset.spec.shape if dataset else DATASETS[config.data].shape)
        self._make_room(dataset.values.nbytes if dataset and config.data not in DATASETS else 0)
        with self.limits():
            return self._kept_if_room(super().create(config, name, dataset, upload))

    def unpack(self, file: BinaryIO, folder: Path) -> None:
        self._make_room()
        with self.limits():
            super().unpack(file, folder)
        self._kept_if_room(folder)

    def delete(self, folder: Path) -> None:
        """Also frees the room of any upload whose run is damaged."""
        super().delete(folder)
        self._free(set(self.uploads.glob("*")))
        services().storage.measure(self.name)

    @property
    def upload_mb(self) -> int:
        return services().settings.visitor_upload_mb

    def limits(self) -> AbstractContextManager[None]:
        return quota.narrowed(services().settings)

    def comparing(self, rows: int, columns: int) -> AbstractContextManager[object]:
        quota.check_comparison(services().settings, rows, columns)
        return services().comparing

    def pace(self, seconds: float) -> float:
        return max(seconds, services().audience.pace(self.name))

    @contextmanager
    def _starting(self, folder: Path) -> Iterator[None]:
        settings, record = services().settings, read_record(folder)
        quota.check_step(settings, record.config, record.data.shape)
        if limit := services().storage.why_held(folder):
            raise ValueError(limit)
        with _submitting:
            others = [run.folder for run in list_runs(self.own) if run.folder != folder and not run.error]
            if sum(self.progress(other).is_moving for other in others) >= settings.visitor_queued:
                raise ValueError(
                    f"a visitor may have {settings.visitor_queued} runs training or waiting: stop one, or let it end"
                )
            with super()._starting(folder):
                yield

    def _make_room(self, size: int = 0) -> None:
        services().storage.check_room(self.name, size)
        services().storage.promise(self.name)

    def _kept_if_room(self, folder: Path) -> Path:
        """What a new run takes is known only once it is there."""
        try:
            self._make_room()
        except ValueError:
            self.delete(folder)
            raise
        return folder


def workspace_of(caller: str) -> Workspace:
    if caller == OWNER:
        return Workspace(own_runs(), home() / "uploads")
    storage = services().storage
    storage.note_visit(caller)
    return VisitorWorkspace(storage.workspaces / caller / "runs", storage.workspaces / caller / "uploads", caller)


def current_workspace() -> Workspace:
    return workspace_of(current_caller())


def _sources(runs: list[Listed]) -> set[Path]:
    """The folders that hold the data of these runs."""
    return {Path(run.record.config.data).parent for run in runs if run.record}


_describe_shipped = functools.cache(describe)


@lru_cache(maxsize=4)
def _load(folder: Path, written: int) -> Run:
    return load_run(folder)

"""status.json: how far a run has come, and whether anyone is training it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field

from engine.runs.files import STATUS, brief_lock, reading, write_atomically

State = Literal["created", "running", "paused", "stopped", "interrupted", "failed", "finished"]
DIVERGED = "the loss diverged"


class Status(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    state: State = "created"
    step: int = Field(default=0, ge=0)
    total_steps: int = Field(ge=1)
    epoch: float = 0.0
    seconds: float = 0.0  # spent training: pauses do not count
    device: str = ""  # in words, once training has begun
    reason: str = ""  # why it failed

    @property
    def has_diverged(self) -> bool:
        """Of all failures, the one that would happen again."""
        return self.state == "failed" and self.reason.startswith(DIVERGED)


def read_status(folder: Path) -> Status:
    """A run whose trainer was killed could not say so itself: it is found to be interrupted."""
    status = _stored_status(folder)
    if status.state == "running":
        with brief_lock(folder):
            status = _stored_status(folder) if (free := _is_free(folder)) else status
        if free and status.state == "running":
            return status.model_copy(update={"state": "interrupted"})
    return status


def write_status(folder: Path, status: Status) -> None:
    write_atomically(folder / STATUS, status.model_dump_json(indent=1))


def mark_failed(folder: Path, reason: str) -> None:
    """For whoever saw the run's trainer die."""
    with training_lock(folder):
        status = _stored_status(folder)
        if status.state != "finished":
            write_status(folder, status.model_copy(update={"state": "failed", "reason": reason}))


def is_training(folder: Path) -> bool:
    """Whether a process holds the run, running or paused. The system frees the lock of a process that dies."""
    if not Path(_lock(folder).lock_file).exists():  # which spares read-only runs the attempt
        return False
    with brief_lock(folder):
        return not _is_free(folder)


@contextmanager
def training_lock(folder: Path) -> Iterator[None]:
    lock = _lock(folder)
    with brief_lock(folder):  # or someone who is only asking could be taken for a trainer
        try:
            lock.acquire()
        except Timeout:
            raise ValueError("this run is being trained right now: stop it first") from None
    try:
        yield
    finally:
        lock.release()


def _stored_status(folder: Path) -> Status:
    with reading(folder / STATUS) as path:
        return Status.model_validate_json(path.read_bytes())


def _lock(folder: Path) -> BaseFileLock:
    return FileLock(folder / ".training.lock", timeout=0)


def _is_free(folder: Path) -> bool:
    try:
        with _lock(folder):
            return True
    except Timeout:
        return False

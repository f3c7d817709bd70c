"""Runs among others: finding room for one, listing, renaming and deleting."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.errors import explain
from engine.home import home
from engine.runs import files
from engine.runs.record import RunRecord, read_record, tidy_name, write_record
from engine.runs.status import Status, read_status, training_lock


@dataclass(frozen=True)
class Listed:
    """A run in a list. One that cannot be read has an `error` in place of a record and a status."""

    folder: Path
    record: RunRecord | None = None
    status: Status | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return self.record.name if self.record else self.folder.name


def own_runs() -> Path:
    """Where the runs of whoever started the program are."""
    return home() / "runs"


def fresh_folder(parent: Path) -> Path:
    """A path for a new run. Nothing is there yet."""
    return parent / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def check_vacant(folder: Path) -> None:
    if (folder / files.RECORD).exists():
        raise ValueError(f"{folder} holds a run already: resume it, or choose another folder")
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists already: a run needs a new or empty folder")


@contextmanager
def new_run_folder(folder: Path) -> Iterator[Path]:
    """A draft to write a run in. It becomes the run at `folder` if the block ends well, and vanishes otherwise."""
    check_vacant(folder)
    # An empty folder is filled and not replaced: it may be a mount point, private, or someone's working directory.
    # Its draft has a fixed name, which only one writer can make.
    in_place = folder.is_dir()
    draft = folder / files.DRAFTS.replace("*", "run") if in_place else files.draft_of(folder)
    draft.mkdir(parents=True)
    try:
        yield draft
        if (in_place and list(folder.iterdir()) != [draft]) or (not in_place and os.path.lexists(folder)):
            raise ValueError(f"{folder} has been taken meanwhile: choose another folder")
        if in_place:
            for path in sorted(draft.iterdir(), key=lambda path: path.name == files.RECORD):
                path.rename(folder / path.name)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def describe(folder: Path) -> Listed:
    try:
        return Listed(folder, read_record(folder), read_status(folder))
    except (ValueError, OSError) as error:
        return Listed(folder, error=explain(error))


def list_runs(parent: Path) -> list[Listed]:
    """The runs in a folder: the newest first, and those that cannot be read last."""
    runs = [describe(folder) for folder in sorted(parent.glob("[!.]*")) if folder.is_dir()]
    return sorted(runs, key=lambda run: -run.record.created.timestamp() if run.record else 0)


def rename_run(folder: Path, name: str) -> None:
    """Changes the name that is shown. The folder stays where it is, so links and a trainer are not disturbed."""
    write_record(folder, read_record(folder).model_copy(update={"name": tidy_name(name)}))


def delete_run(folder: Path) -> None:
    """Deletes a run, damaged or not, unless it is being trained."""
    if not any((folder / name).exists() for name in (files.RECORD, files.STATUS, files.WEIGHTS)):
        raise ValueError(f"there is no run at {folder}")
    with training_lock(folder):
        # Out of sight first, so that nobody finds half a run.
        doomed = folder.rename(files.draft_of(folder))
    if doomed.is_symlink():
        doomed.unlink()
    else:
        shutil.rmtree(doomed)

"""Visitors' files: where they are, how much room they take, and when they go. Nothing here reaches the owner's runs."""

import os
import secrets
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from app.access.callers import OWNER
from app.settings import MB, Settings
from engine.home import home
from engine.runs.files import write_atomically
from engine.runs.status import read_status

DEMO_HOURS = 1
_DAY = 24 * 3600
_SPARE_BYTES = 200 * MB  # of the disk itself, which visitors leave for the owner's runs
# In a workspace: the days for which its visitor was told that it is kept. The file's time is that of the last visit.
_PROMISE = "kept-days"


class Storage:
    def __init__(self, settings: Settings) -> None:
        self.workspaces = home() / "visitors"
        self.demo_uploads = home() / "cache" / "demo"
        self._settings = settings
        self._bytes: dict[str, int] = {}  # by visitor, as last measured
        self._lock = threading.Lock()  # nothing is stored in a folder between its being found due and its deletion

    def why_held(self, run: Path) -> str:
        """The limit that keeps a visitor's run from going on, if one does: it has had its time, or filled the room."""
        if not run.is_relative_to(self.workspaces):
            return ""
        minutes = self._settings.visitor_run_minutes
        if not 0 <= read_status(run).seconds < 60 * minutes:
            return f"a visitor's run may train for {minutes:g} minutes: download it to go on elsewhere"
        try:
            self.check_room(run.relative_to(self.workspaces).parts[0])
        except ValueError as error:
            return str(error)
        return ""

    def check_room(self, visitor: str, more: int = 0) -> None:
        settings = self._settings
        if self.measure(visitor) + more > settings.visitor_disk_mb * MB:
            raise ValueError(f"a visitor may store {settings.visitor_disk_mb:,g} MB: delete a run to make room")
        if sum(self._bytes.values()) + more > settings.disk_mb * MB or _free_bytes() < more + _SPARE_BYTES:
            raise ValueError("the server's room for visitors is full: delete a run, or tell its owner")

    def promise(self, visitor: str) -> None:
        """To be called before the visitor stores something, having been told how long it is kept."""
        with self._lock:
            self._renew(self.workspaces / visitor / _PROMISE)

    def note_visit(self, visitor: str) -> None:
        with self._lock:
            if (promise := self.workspaces / visitor / _PROMISE).exists():
                self._renew(promise)

    def keep_demo_upload(self, caller: str, name: str, content: BinaryIO) -> Path:
        path = self.demo_uploads / caller / secrets.token_hex(16) / name
        with self._lock:
            path.parent.mkdir(parents=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        self.measure(caller)
        return path

    def sweep(self) -> None:
        """Deletes what has been kept for as long as its visitor was told."""
        for litter in self.demo_uploads.glob("tmp*"):  # Gradio leaves an empty file each time that it reads an upload
            litter.unlink()
        for upload in list(self.demo_uploads.glob("*/*")):
            if _age(upload) > DEMO_HOURS * 3600:
                shutil.rmtree(upload, ignore_errors=True)
                self.measure(upload.parent.name)
                with self._lock, suppress(OSError):  # it holds newer uploads
                    upload.parent.rmdir()
        for promise in list(self.workspaces.glob(f"*/{_PROMISE}")) if self._settings.keep_days else ():
            with self._lock:
                if _age(promise) > max(int(promise.read_text()), self._settings.keep_days) * _DAY:
                    shutil.rmtree(promise.parent, ignore_errors=True)
                    self.measure(promise.parent.name)

    def take_stock(self) -> None:
        for folder in (*self.workspaces.glob("*"), *self.demo_uploads.glob("*")):
            self.measure(folder.name)

    def measure(self, visitor: str) -> int:
        size = sum(_size(parent / visitor) for parent in (self.workspaces, self.demo_uploads))
        if size and visitor != OWNER:
            self._bytes[visitor] = size
        else:
            self._bytes.pop(visitor, None)
        return size

    def _renew(self, promise: Path) -> None:
        """The longest term that the visitor has been shown holds, and to be shown none means for ever."""
        days = self._settings.keep_days
        if not days:
            promise.unlink(missing_ok=True)
        elif promise.exists() and int(promise.read_text()) >= days:
            promise.touch()
        else:
            promise.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(promise, str(days), durable=True)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a trainer's draft
                total += Path(parent, name).stat().st_size
    return total


def _free_bytes() -> int:
    return shutil.disk_usage(home()).free

"""Where sweeps are. Each is a folder, and has an id for URLs."""

import hashlib
import os
from pathlib import Path

from engine.gallery import GALLERY
from engine.home import home
from engine.runs.files import write_atomically
from engine.sweeps.results import RESULTS

SHIPPED = GALLERY / "sweeps"
SHIPPED_IDS = ("mnist", "digits", "knobs")


def shipped_sweeps() -> dict[str, Path]:
    return {name: SHIPPED / name for name in SHIPPED_IDS}


def own_sweeps() -> dict[str, Path]:
    """Those that were run from this home and are still where they were, the latest first."""
    notes = sorted((home() / "sweeps").glob("*.path"), key=lambda note: -note.stat().st_mtime_ns)
    folders = {note.stem: Path(os.fsdecode(note.read_bytes())) for note in notes}
    return {name: folder for name, folder in folders.items() if (folder / RESULTS).is_file()}


def remember(folder: Path) -> str:
    """Notes where a sweep is, so that the app finds it. Gives its id."""
    path = os.fsencode(folder.resolve())
    note = home() / "sweeps" / f"{hashlib.sha256(path).hexdigest()[:8]}.path"
    note.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(note, path)
    return note.stem

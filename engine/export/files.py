"""Writing a result where the user asked, without losing what is there."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_destination(path: Path, overwrite: bool = False) -> None:
    """Refuses a path that cannot or must not be written. Call it before the work, to refuse quickly."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder: name a file")
    if os.path.lexists(path) and not overwrite:
        raise ValueError(f"{path} exists already: choose another name, or replace it with --force")


@contextmanager
def new_file(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file that appears under its name only when it is whole."""
    check_destination(path, overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
        check_destination(path, overwrite)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

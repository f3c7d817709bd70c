"""Keeping a copy of a run folder up to date across machines that share no disk."""

from pathlib import Path

from engine.runs import files

Changes = dict[str, bytes | None]
"""The new content of files by their path in the folder, or None for those that are gone. In the order to write them."""

# Each of these vouches for the ones after it and for all other files. So they are read first and written last, and a
# copy that is cut off at any moment can still be resumed.
_VOUCHING = (files.STATUS, files.WEIGHTS, files.CHECKPOINT)
# Wishes travel the other way, and the data is sent apart.
_NOT_MIRRORED = (files.CONTROL, files.DATA)


class Watcher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen: dict[str, tuple[int, int, int]] = {}

    def changes(self) -> Changes:
        """Since the last call. The first one gives the whole folder."""
        found: Changes = {}
        for name in _VOUCHING:
            self._look(name, found)
        present = (path.relative_to(self._folder) for path in self._folder.rglob("[!.]*") if path.is_file())
        for name in sorted({*self._seen, *map(Path.as_posix, present)} - {*_VOUCHING, *_NOT_MIRRORED}):
            self._look(name, found)
        return dict(reversed(found.items()))

    def _look(self, name: str, found: Changes) -> None:
        try:
            status = (self._folder / name).stat()
            stamp = status.st_ino, status.st_mtime_ns, status.st_size
            if self._seen.get(name) != stamp:
                found[name], self._seen[name] = (self._folder / name).read_bytes(), stamp
        except FileNotFoundError:
            if self._seen.pop(name, None):
                found[name] = None


def apply(folder: Path, changes: Changes) -> None:
    for name, content in changes.items():
        path = folder / name
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(exist_ok=True)
            files.write_atomically(path, content, durable=name == files.CHECKPOINT)

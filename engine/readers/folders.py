"""The files of a folder or a zip, seen alike. Nothing is unpacked to disk."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from engine.readers import limits
from engine.readers.archives import is_litter, members, open_zip
from engine.readers.labels import natural_order


@dataclass(frozen=True)
class Folder:
    name: str
    files: list[PurePosixPath]  # without litter, in an order that does not depend on how they were packed
    read: Callable[[PurePosixPath], bytes]


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    if path.is_dir():

        def read_file(name: PurePosixPath) -> bytes:
            limits.IMAGE_BYTES.check((path / name).stat().st_size)
            return (path / name).read_bytes()

        yield Folder(path.absolute().name, sorted(_walk(path), key=_order), read_file)
        return
    with open_zip(path, limits.ZIP_BYTES) as archive:
        entries = members(archive)

        def read_member(name: PurePosixPath) -> bytes:
            limits.IMAGE_BYTES.check(entries[name].file_size)
            with archive.open(entries[name]) as member:
                return member.read(entries[name].file_size + 1)

        yield Folder(path.stem, sorted(entries, key=_order), read_member)


def _order(name: PurePosixPath) -> tuple[object, str]:
    return natural_order(str(name)), str(name)


def _walk(root: Path) -> Iterator[PurePosixPath]:
    def refuse(error: OSError) -> None:
        raise error

    seen, count = set(), 0
    for folder, inner, names in os.walk(root, followlinks=True, onerror=refuse):
        real = os.path.realpath(folder)
        if real in seen:  # a link that leads back
            inner.clear()
            continue
        seen.add(real)
        inner[:] = sorted(name for name in inner if not is_litter(name))
        count += len(names)
        limits.FILES.check(count)
        inside = PurePosixPath(Path(folder).relative_to(root).as_posix())
        yield from (inside / name for name in names if not is_litter(name))

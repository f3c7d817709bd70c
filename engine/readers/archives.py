"""Opening a zip that nobody has vouched for. Workbooks and .npz files are zips too."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO

from engine.readers import limits
from engine.readers.names import quote

_LITTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "$recycle.bin"}


@contextmanager
def open_zip(source: Path | BinaryIO, unpacked: limits.Limit) -> Iterator[zipfile.ZipFile]:
    """`zipfile` gives no more of a member than its stated size, so the sum of those sizes can be relied on."""
    try:
        with zipfile.ZipFile(source) as archive:
            entries = archive.infolist()
            limits.FILES.check(len(entries))
            unpacked.check(sum(entry.file_size for entry in entries))
            if any(entry.header_offset < 0 for entry in entries):
                raise zipfile.BadZipFile("a part lies before its start")
            if any(entry.flag_bits & 1 for entry in entries):
                raise ValueError("the zip has a password; pack it again without one")
            # The other methods are unpacked in one piece, whatever size is stated.
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise ValueError("the zip uses an unusual compression; pack it again with the usual one, Deflate")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise ValueError(f"the file is damaged, or not what its name says ({error})") from None


def members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The files by their path inside the zip, without litter. Refuses a name that points outside."""
    found = {}
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or (":" in name and PureWindowsPath(name).drive):
            raise ValueError(f"the name {quote(entry.filename)} points outside the zip")
        if name.endswith("/") or any(map(is_litter, path.parts)):
            continue
        if path in found:
            raise ValueError(f"the zip holds {quote(name)} twice")
        found[path] = entry
    return found


def is_litter(name: str) -> bool:
    """Whether macOS or Windows put this file or folder there, or it is hidden."""
    return name.startswith(".") or name.lower() in _LITTER or name.endswith(":Zone.Identifier")

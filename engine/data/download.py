"""Fetching MNIST and Fashion-MNIST, once."""

import os
from collections.abc import Callable
from pathlib import Path

import requests
from filelock import FileLock

from engine.data.idx import FILES, PUBLISHED, find, read_idx
from engine.home import home

# Called with the file's name, its bytes so far, and its size if the server gave one.
Progress = Callable[[str, int, int | None], None]

_MAX_BYTES = 64 * 2**20
_PATIENCE = 20  # seconds of silence from the server


def folder_of(name: str) -> Path:
    return home() / "data" / name


def is_downloaded(name: str) -> bool:
    return all(find(folder_of(name), file) for file in FILES)


def download(name: str, progress: Progress | None = None) -> Path:
    """Fetches the files of a published set that its folder lacks. `SLICESCOPE_MIRROR`/NAME/ is asked, if it is set."""
    folder = folder_of(name)
    if is_downloaded(name):
        return folder
    mirror = os.environ.get("SLICESCOPE_MIRROR")
    url = f"{mirror.rstrip('/')}/{name}/" if mirror else PUBLISHED[name].url
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for file, checksum in zip(FILES, PUBLISHED[name].checksums, strict=True):
            if find(folder, file):
                continue
            try:
                _fetch(url, folder / f"{file}.gz", checksum, progress)
            except (requests.RequestException, ValueError) as error:
                raise ValueError(
                    f"{name} could not be downloaded from {url} ({_cause(error)}). "
                    f"Put {', '.join(f'{file}.gz' for file in FILES)} in {folder}"
                ) from error
    return folder


def _fetch(url: str, target: Path, checksum: str, progress: Progress | None) -> None:
    draft = target.with_name(".draft.gz")
    try:
        with requests.get(url + target.name, stream=True, timeout=_PATIENCE) as response, draft.open("wb") as file:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0)) or None
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                if file.tell() > _MAX_BYTES:
                    raise ValueError("the file is too long")
                if progress:
                    progress(target.name, file.tell(), size)
        if read_idx(draft)[1] != checksum:
            raise ValueError("wrong checksum")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    return "no connection" if isinstance(error, requests.RequestException) else "what came has the wrong checksum"

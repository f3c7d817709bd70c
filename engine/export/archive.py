"""A run as a zip, which another installation imports."""

import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from engine.bounds.stored import GUARANTEE, PREVIEWS, read_records
from engine.readers import limits
from engine.readers.archives import members, open_zip
from engine.readers.arrays import load_arrays
from engine.runs import files
from engine.runs.control import read_changes
from engine.runs.folders import new_run_folder
from engine.runs.history import read_examples, read_metrics, read_snapshot, snapshot_steps
from engine.runs.record import read_record, write_record
from engine.runs.status import read_status

RUN_BYTES = limits.Limit(4 * limits.GB, "bytes when unpacked")
PART_BYTES = limits.Limit(limits.GB // 4, "bytes in one part of a run's history")

# A run may be training. After its status and in this order, no part is older than one that refers to it.
_PARTS = (
    files.CHECKPOINT,
    files.WEIGHTS,
    files.METRICS,
    files.CHANGES,
    files.EXAMPLES,
    PREVIEWS.as_posix(),
    GUARANTEE.as_posix(),
)
_SNAPSHOT = re.compile(rf"{files.SNAPSHOTS}/[0-9]{{9}}\.npz")


def pack_run(folder: Path, file: BinaryIO, with_data: bool = False) -> None:
    """The zip names no path of this machine. It holds the run's copy of the user's data only if asked."""
    record, status = read_record(folder).without_source(), read_status(folder)
    if status.reason and not status.has_diverged:  # the other reasons are of this machine, and may name its files
        status = status.model_copy(update={"reason": "something failed on the machine that it came from"})
    if with_data and not (folder / files.DATA).exists():
        raise ValueError("this run keeps no copy of its data, which is built in or too large: export it without")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(files.RECORD, record.model_dump_json(indent=1))
        archive.writestr(files.STATUS, status.model_dump_json(indent=1))
        for name in (*_PARTS, *([files.DATA] if with_data else [])):
            if (folder / name).exists():
                archive.writestr(name, (folder / name).read_bytes())
        for snapshot in sorted((folder / files.SNAPSHOTS).glob("[0-9]*.npz")):
            archive.writestr(f"{files.SNAPSHOTS}/{snapshot.name}", snapshot.read_bytes(), zipfile.ZIP_STORED)


def unpack_run(source: Path | BinaryIO, folder: Path) -> None:
    """Makes the run at `folder`, whole and checked, or nothing. Only the known files of a run are taken."""
    with open_zip(source, RUN_BYTES) as archive, new_run_folder(folder.resolve()) as draft:
        for name, entry in _parts(archive).items():
            if not name.endswith(".safetensors"):
                PART_BYTES.check(entry.file_size)
            (draft / name).parent.mkdir(exist_ok=True)
            with archive.open(entry) as packed, (draft / name).open("xb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        write_record(draft, read_record(draft).without_source())
        _check(draft)


def _parts(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """A run's folder that was zipped by hand has its files one level down."""
    entries = members(archive)
    roots = [path.parent for path in entries if path.name == files.RECORD]
    if len(roots) != 1:
        raise ValueError(f"the zip must hold one run, and it has {len(roots)} files called {files.RECORD}")
    root: PurePosixPath = roots[0]
    inside = {str(path.relative_to(root)): entry for path, entry in entries.items() if path.is_relative_to(root)}
    known = (files.RECORD, files.STATUS, files.DATA, *_PARTS)
    return {name: entry for name, entry in inside.items() if name in known or _SNAPSHOT.fullmatch(name)}


def _check(folder: Path) -> None:
    """Reads everything that a page will read."""
    from engine.runs import load_run  # with torch, which packing does without
    from engine.runs.weights import read_tensors

    limits.COLUMNS.check(read_record(folder).data.features)
    for path in folder.rglob("*.npz"):
        with files.reading(path), open_zip(path, PART_BYTES):
            load_arrays(path)  # refuses a false size before any memory is set aside
    run = load_run(folder)
    for read in (read_status, read_metrics, read_changes, read_records):
        read(folder)
    if (folder / files.CHECKPOINT).exists():
        read_tensors(folder / files.CHECKPOINT)

    examples = read_examples(folder).values
    fits = examples.shape[1:] == run.data.shape
    for snapshot in (read_snapshot(folder, step) for step in snapshot_steps(folder)):
        fits &= snapshot.codes.shape == (len(examples), run.config.latent_size)
        fits &= snapshot.samples.shape[1:] == snapshot.reconstructions.shape[1:] == run.data.shape
    if (folder / files.DATA).exists():
        try:
            fits &= run.dataset.as_given().shape == (sum(dict(run.data.sizes).values()), *run.data.shape)
        except (IndexError, RuntimeError):
            fits = False
    if not fits:
        raise ValueError("the run is damaged: its examples, snapshots or data do not fit its network")

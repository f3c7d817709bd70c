"""The statistics that a run keeps, under its folder. Imports no torch.

bounds/previews.jsonl    a `Record` on validation data a line, in order of step; only the last has pictures
bounds/guarantee.json    the one `Record` on held-out data, written when the run finishes
"""

from pathlib import Path

from cachetools.func import lru_cache

from engine.bounds.statistics import Record
from engine.runs.files import reading, write_atomically

PREVIEWS = Path("bounds", "previews.jsonl")
GUARANTEE = Path("bounds", "guarantee.json")


def read_records(folder: Path | str) -> list[Record]:
    """The previews in order, and then the guarantee if there is one. The last record is the one to show."""
    return _read(Path(folder) / PREVIEWS) + _read(Path(folder) / GUARANTEE)


def latest_record(folder: Path | str) -> Record:
    if not (records := read_records(folder)):
        raise ValueError("this run has no bounds yet: they appear once it has begun to train")
    return records[-1]


def last_written(folder: Path) -> list[int]:
    """Something cheap that changes whenever the records do."""
    return [path.stat().st_mtime_ns for path in (folder / PREVIEWS, folder / GUARANTEE) if path.exists()]


def write_previews(folder: Path, previews: list[Record]) -> None:
    lines = [record.model_dump_json(exclude={"statistics": {"pictures"}}) for record in previews[:-1]]
    _write(folder / PREVIEWS, [*lines, previews[-1].model_dump_json()], durable=False)


def write_guarantee(folder: Path, record: Record) -> None:
    _write(folder / GUARANTEE, [record.model_dump_json()], durable=True)


def _read(path: Path) -> list[Record]:
    if not path.exists():
        return []
    with reading(path):
        return list(_parse(path.read_bytes()))


@lru_cache(maxsize=16)
def _parse(lines: bytes) -> tuple[Record, ...]:
    """A page reads the same records at each move of a slider, and a class reads them together."""
    return tuple(map(Record.model_validate_json, lines.splitlines()))


def _write(path: Path, lines: list[str], durable: bool) -> None:
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, "\n".join(lines) + "\n", durable=durable)

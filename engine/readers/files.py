"""Reading a user's file or folder, whatever its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.readers import arrays, images, limits
from engine.readers.archives import members, open_zip
from engine.readers.delimited import read_delimited
from engine.readers.labels import column_classes
from engine.readers.names import quote
from engine.readers.parquet import read_parquet
from engine.readers.points import read_points
from engine.readers.reading import Reading
from engine.readers.selection import Selection
from engine.readers.table import Table
from engine.readers.workbooks import open_sheets, read_workbook

_TABLES = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".data"), read_delimited),
    ".xlsx": read_workbook,
    ".parquet": read_parquet,
}
SUFFIXES = (*_TABLES, ".npy", ".npz", ".zip")


def read_file(path: str | Path, selection: Selection | None = None) -> Reading:
    """The points of a table or an array, or the images of a folder, a zip or an array."""
    path, selection = Path(path), selection or Selection()
    return take(path.name, open_file(path, selection), selection)


def open_file(path: Path, selection: Selection) -> Table | Reading:
    """The slow half of `read_file`: a table whose columns are yet to be chosen, or images, which have none."""
    path.stat()  # a path that does not exist is reported as such
    with _blaming(path.name):
        opened = _open(path, selection)
    return replace(opened, notes=(*opened.notes, *_unused(path, opened, selection)))


def take(name: str, opened: Table | Reading, selection: Selection) -> Reading:
    """The quick half of `read_file`."""
    with _blaming(name):
        return read_points(name, opened, selection) if isinstance(opened, Table) else opened


def sheet_names(path: Path) -> list[str]:
    """What `Selection.sheet` may be for this file."""
    with _blaming(path.name):
        if path.suffix.lower() == ".xlsx":
            with open_sheets(path) as sheets:
                return list(sheets)
        if path.suffix.lower() == ".npz":
            with open_zip(path, limits.ARRAY_BYTES) as archive:
                return [name.stem for name in members(archive)]
    return []


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _open(path: Path, selection: Selection) -> Table | Reading:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".zip":
        return images.read_images(path, selection)
    if suffix in (".npy", ".npz"):
        return _open_arrays(path, selection)
    if suffix in _TABLES:
        return _TABLES[suffix](path, selection)
    raise ValueError(f"cannot read this kind of file; give a folder of images, or one of {' '.join(SUFFIXES)}")


def _unused(path: Path, opened: Table | Reading, selection: Selection) -> list[str]:
    """Reported, not refused: one selection serves both files of a comparison, which may be of different kinds."""
    suffix, is_table = path.suffix.lower(), isinstance(opened, Table)
    choices = [
        ("sheet", selection.sheet, suffix in (".xlsx", ".npz")),
        ("header row", selection.header_row, suffix in _TABLES and suffix != ".parquet"),
        ("decimal mark", selection.decimal, is_table),
        ("image size", selection.image_size, not is_table),
    ]
    return [
        f"The {name} does not apply to this file." for name, value, used in choices if value is not None and not used
    ]


def _open_arrays(path: Path, selection: Selection) -> Table | Reading:
    loaded = arrays.load_arrays(path)
    main = arrays.main_array(loaded, selection.sheet)
    if loaded[main].ndim <= 2:
        return arrays.table_from_arrays(loaded, main)
    if selection.columns or selection.ignore or selection.weight:
        raise ValueError("images have no columns to choose from")
    values, notes = images.images_from_array(loaded[main], selection.image_size)
    reading = Reading(path.name, values, notes=(*notes, *arrays.array_notes(loaded, main)))
    if not selection.label:
        return reading
    column = Table(arrays.side_columns(loaded, main), np.arange(0)).column(selection.label)
    found = column_classes(column)
    note = f"The label is {quote(column.name)}: {found.description}."
    return replace(reading, labels=found.labels, label_names=found.names, notes=(*reading.notes, note))

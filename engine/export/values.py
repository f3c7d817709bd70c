"""Samples, reconstructions and codes as PNG, CSV or .npy."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import ArrayLike

from engine.export import files
from engine.export.pictures import image_sheet, scatter_plot
from engine.readers.names import as_spreadsheet_text, numbered

FORMATS = ("png", "csv", "npy")


def check_destination(path: Path, overwrite: bool = False) -> None:
    """Refuses a path that `write_values` would refuse."""
    if _format_of(path) not in FORMATS:
        raise ValueError(f"{path.name} must end in .png, .csv or .npy")
    files.check_destination(path, overwrite)


def write_values(path: Path, values: ArrayLike, columns: Sequence[str] = (), overwrite: bool = False) -> None:
    """Writes points (n, d) or images (n, channels, height, width) in [0, 1], in the format of the path's suffix."""
    check_destination(path, overwrite)
    with files.new_file(path, overwrite) as file:
        _write(file, np.asarray(values), _format_of(path), columns)


def encode_values(values: ArrayLike, file_format: str, columns: Sequence[str] = ()) -> bytes:
    """The bytes that `write_values` would write."""
    file = io.BytesIO()
    _write(file, np.asarray(values), file_format, columns)
    return file.getvalue()


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _write(file: BinaryIO, values: np.ndarray, file_format: str, columns: Sequence[str]) -> None:
    if values.ndim not in (2, 4) or not values.size:
        raise ValueError(f"values must be points (n, d) or images (n, channels, height, width), not {values.shape}")
    rows = values.reshape(len(values), -1)
    columns = columns or numbered(rows.shape[1])
    if len(columns) != rows.shape[1]:
        raise ValueError(f"columns has {len(columns)} names for {rows.shape[1]} columns")
    match file_format:
        case "npy":
            np.save(file, values, allow_pickle=False)
        case "csv":
            _write_csv(file, rows, columns)
        case "png":
            (image_sheet(values) if values.ndim == 4 else scatter_plot(values, columns)).save(file, "PNG")
        case _:
            raise ValueError(f"the format must be png, csv or npy, not {file_format!r}")


def _write_csv(file: BinaryIO, rows: np.ndarray, columns: Sequence[str]) -> None:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(as_spreadsheet_text, columns))
    header = line.getvalue()
    # Excel reads UTF-8 only behind a byte-order mark, which other programs are better off without.
    file.write(header.encode("ascii" if header.isascii() else "utf-8-sig"))
    table = pa.table(list(rows.T), names=list(columns))
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False))

"""NumPy's .npy and .npz files, never unpickled."""

import math
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from engine.readers import limits
from engine.readers.archives import members, open_zip
from engine.readers.names import listing, numbered, quote, tidy
from engine.readers.table import Column, Table


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays by name; that of an .npy has the empty name."""
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            return {"": _load(file, path.stat().st_size)}
    arrays = {}
    with open_zip(path, limits.ARRAY_BYTES) as archive:
        for name, entry in members(archive).items():
            with archive.open(entry) as member:
                arrays[name.stem] = _load(member, entry.file_size)
    return arrays


def _load(file: IO[bytes], size: int) -> np.ndarray:
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    except (ValueError, SyntaxError, TokenError):
        raise ValueError("this is not an array as numpy.save writes it") from None
    if dtype.hasobject:
        raise ValueError("the array holds pickled Python objects, which are never loaded; save it as numbers")
    length = math.prod(shape) * dtype.itemsize
    limits.ARRAY_BYTES.check(length)
    if len(shape) in (1, 2):
        limits.check_table(shape[0], math.prod(shape[1:]))
    if length > size - file.tell():
        raise ValueError(f"the file is cut short: it is too small for an array of shape {shape}")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def main_array(arrays: dict[str, np.ndarray], wanted: str | None) -> str:
    """The name of the array that holds the points or images."""
    if len(arrays) == 1:
        return next(iter(arrays))
    if wanted in arrays:
        return str(wanted)
    wide = [name for name, array in arrays.items() if array.ndim > 1]
    if wanted is None and len(wide) == 1:
        return wide[0]
    if not arrays:
        raise ValueError("the file holds no array")
    raise ValueError(f"choose one of the arrays {listing(list(arrays), most=30)} as the sheet (--sheet)")


def side_columns(arrays: dict[str, np.ndarray], main: str) -> list[Column]:
    """The arrays with one value for each row of the main one: its labels or weights, if the user says so."""
    return [
        _column(name, array, aside="another array of the file")
        for name, array in arrays.items()
        if name != main and array.shape == arrays[main].shape[:1]
    ]


def array_notes(arrays: dict[str, np.ndarray], main: str) -> tuple[str, ...]:
    others = [name for name in arrays if name != main]
    return (f"Read the array {quote(main)}; the file also holds {listing(others)}.",) if others else ()


def table_from_arrays(arrays: dict[str, np.ndarray], main: str) -> Table:
    array = arrays[main]
    if not array.ndim or not array.size:
        raise ValueError(f"the array has shape {array.shape}, and needs one row for each point")
    if fields := array.dtype.names:
        columns = [_column(tidy(field), array[field]) for field in fields]
    else:
        by_column = np.ascontiguousarray(array.reshape(len(array), -1).T)
        columns = [_column(name, cells, False) for name, cells in zip(numbered(len(by_column)), by_column, strict=True)]
    rows = np.arange(1, len(array) + 1)
    return Table([*columns, *side_columns(arrays, main)], rows, array_notes(arrays, main), is_array=not fields)


def _column(name: str, cells: np.ndarray, named: bool = True, aside: str | None = None) -> Column:
    if cells.ndim != 1 or cells.dtype.kind not in "biufUS":
        raise ValueError(f"column {quote(name)} has the type {cells.dtype}, and only real numbers and text are read")
    if cells.dtype.kind in "US":
        return Column(name, pa.chunked_array([cells.astype(str).tolist()]), named, aside)
    return Column(name, cells.astype(np.float64, copy=False), named, aside)

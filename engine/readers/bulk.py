"""The long, even part of a CSV file, split by Arrow several times as fast as `csv` does it."""

import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.readers import limits
from engine.readers.numbers import may_hold
from engine.readers.rows import Cells


def even_rows(path: Path, separator: str, after: int, width: int) -> Cells | None:
    """The filled rows below line `after`, as `csv` would give them.

    None unless each is one line of `width` cells: what is uneven must be read row by row, to be named or made to fit.
    """
    names = list(map(str, range(width)))
    batches, height = [], 0
    block = limits.LINE_LENGTH.allowed // 2  # Arrow gives up on a line that takes more than two blocks
    try:
        with pyarrow.csv.open_csv(
            pa.OSFile(str(path)),
            pyarrow.csv.ReadOptions(skip_rows=after, column_names=names, use_threads=False, block_size=block),
            # Arrow's own quoting would read "1"2 as 12.
            pyarrow.csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ) as reader:
            for batch in reader:
                batches.append(batch)
                height += len(batch)
                limits.check_table(height, width)
            table = pa.Table.from_batches(batches, reader.schema)
    except pa.ArrowInvalid:
        return None
    columns = [cells for cells in map(_unquoted, table.columns) if cells is not None]
    if len(columns) < width:
        return None
    filled = np.ones(height, bool)
    filled[_blank_rows(columns, height)] = False
    return after + 1 + np.flatnonzero(filled), columns if filled.all() else [cells.filter(filled) for cells in columns]


def _unquoted(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Without leading spaces and enclosing quotation marks. None for other quoting, or a cell too long for `csv`."""
    if (pc.max(pc.binary_length(cells)).as_py() or 0) > csv.field_size_limit():
        return None
    if not (may_hold(cells, " ") or may_hold(cells, '"')):
        return cells
    cells = pc.ascii_ltrim(cells, " ")
    quoted = pc.starts_with(cells, '"')
    if not pc.all(pc.match_substring_regex(cells.filter(quoted), '^"[^"]*"$'), min_count=0).as_py():
        return None
    return pc.if_else(quoted, pc.ascii_trim(cells, '"'), cells)


def _blank_rows(columns: list[pa.ChunkedArray], height: int) -> np.ndarray:
    rows = np.arange(height)
    for cells in columns:
        if len(rows):
            rows = rows[pc.equal(pc.utf8_trim_whitespace(cells.take(rows)), "").to_numpy()]
    return rows

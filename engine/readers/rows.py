"""From rows of text, as a CSV file or a worksheet holds them, to a table."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.readers import limits
from engine.readers.header import HEAD, Row, find_header, typical
from engine.readers.names import numbered, quote, tidy
from engine.readers.table import Column, Table

CHUNK = 200_000  # cells that are held as Python strings at a time

Cells = tuple[np.ndarray, list[pa.ChunkedArray]]
"""The numbers of some rows, and their cells by column."""
Bulk = Callable[[int, int], Cells | None]
"""Gives at once the rows below a row, if they all have the given width."""


def filled_rows(records: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    return ((number, cells) for number, cells in enumerate(records, start=1) if any(map(str.strip, cells)))


def table_from_rows(
    records: Iterable[list[str]], header_row: int | None, delimited: bool, bulk: Bulk | None = None
) -> Table:
    """In `delimited` text a row of the wrong length has its cells shifted; a worksheet's rows just end early."""
    rows = filled_rows(records)
    head = [Row(*row) for row in islice(rows, HEAD)]
    if not head:
        raise ValueError("the table is empty")
    limits.COLUMNS.check(max(len(row.cells) for row in head))
    header, start = find_header(head, header_row)
    if start == len(head):
        raise ValueError("there are no rows of data")

    if not delimited:
        width = max(row.filled[-1] for row in head[start - bool(header) :]) + 1
    else:
        width = len(header.cells) if header else Counter(len(row.cells) for row in typical(head)).most_common(1)[0][0]
    given = [_name(cell) for cell in header.at(range(width))] if header else [""] * width
    least = 0 if not delimited else (header or head[start]).filled[-1] + 1

    rest = bulk(head[-1].number, width) if bulk and len(head) == HEAD else None
    numbers, cells = _gather(chain(head[start:], () if rest else rows), given, least)
    if rest:
        numbers = np.concatenate([numbers, rest[0]])
        cells = [pa.chunked_array(top.chunks + below.chunks) for top, below in zip(cells, rest[1], strict=True)]
    kept = [(name, text) for name, text in zip(given, cells, strict=True) if name or not _is_blank(text)]
    columns = [
        Column(name or stand_in, text, named=bool(name))
        for (name, text), stand_in in zip(kept, _stand_ins([name for name, _ in kept]), strict=True)
    ]
    return Table(columns, numbers, tuple(_notes(head[: start - bool(header)], header, numbers)))


def _name(cell: str) -> str:
    # What pandas calls an index that it has read back.
    return "" if re.fullmatch(r"Unnamed: \d+(\.\d+)?", cell) else tidy(cell)


def _stand_ins(names: Sequence[str]) -> Sequence[str]:
    return [f"(column {place})" for place in range(1, len(names) + 1)] if any(names) else numbered(len(names))


def _gather(rows: Iterable[tuple[int, list[str]]], names: Sequence[str], least: int) -> Cells:
    width, numbers = len(names), array("q")
    rows, pieces = iter(rows), []
    while True:
        flat: list[str] = []
        for number, cells in islice(rows, max(100, CHUNK // width)):
            numbers.append(number)
            flat += cells if len(cells) == width else _fitted(number, cells, names, least)
        if not flat:
            break
        limits.check_table(len(numbers), width)
        pieces.append(pa.array(flat, pa.string()).take(np.arange(len(flat)).reshape(-1, width).T.ravel()))
    heights = [len(piece) // width for piece in pieces]
    return np.array(numbers), [
        pa.chunked_array([piece.slice(column * height, height) for piece, height in zip(pieces, heights, strict=True)])
        for column in range(width)
    ]


def _fitted(number: int, cells: list[str], names: Sequence[str], least: int) -> list[str]:
    width = len(names)
    if len(cells) < least:
        lacking = quote(names[len(cells)] or numbered(width)[len(cells)])
        raise ValueError(
            f"row {number} has {len(cells)} of {least} cells: it starts with {quote(cells[0])} and ends before "
            f"column {lacking}; complete it or delete it"
        )
    if extra := next(filter(str.strip, cells[width:]), None):
        raise ValueError(
            f"row {number} has a cell, {quote(extra)}, beyond the table's {width} columns; name that column, "
            "or look for a separator or a decimal comma outside quotation marks"
        )
    return (cells + [""] * width)[:width]


def _is_blank(cells: pa.ChunkedArray) -> bool:
    return not cells[0].as_py().strip() and pc.all(pc.equal(pc.utf8_trim_whitespace(cells), "")).as_py()


def _notes(above: Sequence[Row], header: Row | None, numbers: np.ndarray) -> Iterator[str]:
    if above:
        span = f"Row {above[0].number} is" if len(above) == 1 else f"Rows {above[0].number}–{above[-1].number} are"
        yield f"{span} above the table and skipped, starting with {quote(above[0].cells[above[0].filled[0]])}."
    if not header:
        yield f"There is no header: row {numbers[0]} is data, and the columns are called x1, x2, …"
    elif above or all(cell.isdigit() for cell in header.at(header.filled[:1])):
        yield f"Row {header.number} holds the column names."
    if empty := int(numbers[-1] - numbers[0] + 1 - len(numbers)):
        first = numbers[np.argmax(np.diff(numbers) > 1)] + 1
        yield f"Empty rows skipped: {empty:,}, from row {first}."

"""Which decimal mark a table uses, and its columns as numbers under it."""

from collections.abc import Sequence

import numpy as np

from engine.readers.names import quote
from engine.readers.numbers import is_missing
from engine.readers.table import Column, Table

WORD = {".": "point", ",": "comma"}
OTHER = {".": ",", ",": "."}


def decimal_mark(table: Table, columns: Sequence[Column]) -> str:
    """The mark that the columns show. A cell such as 1,234 shows none, and is refused unless others settle it."""
    if table.point_is_decimal and all(column.plain is not None for column in columns):
        return "."
    votes = {mark: sum(int(_only_under(column, mark).sum()) for column in columns) for mark in WORD}
    mark = max(votes, key=votes.__getitem__)
    for column in columns:
        open_cells = _open_to_both(column)
        if not open_cells.any():
            continue
        grouped = open_cells & (np.abs(column.by_mark[mark]) > np.abs(column.by_mark[OTHER[mark]]))
        settled = column.by_mark[mark][~open_cells]
        # Thousands among values that are all small are as likely a slip of the decimal mark.
        out_of_line = grouped.any() and len(settled) > 0 and bool((np.abs(settled) < 100).all())
        if out_of_line or not (votes[mark] or (table.point_is_decimal and not grouped.any())):
            position = int(np.argmax(grouped if grouped.any() else open_cells))
            small, large = sorted((column.by_mark[either][position] for either in WORD), key=abs)
            raise ValueError(
                f"{table.place(column, position)}: {quote(column.cell(position))} could be {small:g} or {large:g}; "
                "set the decimal mark (--decimal)"
            )
    return mark


def finite_numbers(table: Table, column: Column, mark: str) -> np.ndarray:
    """The column's numbers, or an error that names its first cell that is none."""
    numbers = column.numbers(mark)
    bad = np.flatnonzero(~np.isfinite(numbers))
    if not len(bad):
        return numbers
    cell = column.cell(bad[0])
    if not cell:
        cause = "the cell is empty"
    elif np.isfinite(column.by_mark[OTHER[mark]][bad[0]]):
        cause = f"{quote(cell)} is not a number with a decimal {WORD[mark]}, which the table is read with"
    else:
        cause = f"{quote(cell)} is not a {'finite ' if is_missing(cell) else ''}number"
    more = f" ({len(bad):,} such cells in this column)" if len(bad) > 1 else ""
    fix = "mend it, delete the row, or leave the column out (--ignore)"
    if not (bad[0] or table.has_header or is_missing(cell)):
        fix += "; if that row holds the names, set the header row (--header-row)"
    raise ValueError(f"{table.place(column, bad[0])}: {cause}{more}; {fix}")


def _only_under(column: Column, mark: str) -> np.ndarray:
    return ~np.isnan(column.by_mark[mark]) & np.isnan(column.by_mark[OTHER[mark]])


def _open_to_both(column: Column) -> np.ndarray:
    point, comma = column.by_mark["."], column.by_mark[","]
    return np.isfinite(point) & np.isfinite(comma) & (point != comma)

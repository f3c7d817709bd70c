"""A table as it stands in its file, before any column has a role."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from engine.readers.names import find, listing, quote
from engine.readers.numbers import plain_numbers, spelt_numbers


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.ChunkedArray | np.ndarray  # text, or numbers where the format stores them as such
    named: bool = True  # False if the file gives it no name
    aside: str | None = None  # why the format itself sets it apart from the data

    def cell(self, position: int) -> str:
        return str(self.cells[int(position)]).strip()

    @cached_property
    def plain(self) -> np.ndarray | None:
        """The numbers, if all cells are written as programs write them."""
        return self.cells if isinstance(self.cells, np.ndarray) else plain_numbers(self.cells)

    @cached_property
    def by_mark(self) -> dict[str, np.ndarray]:
        """The numbers under each decimal mark, with NaN for a cell that is none under it."""
        if isinstance(self.cells, np.ndarray):
            return dict.fromkeys(".,", self.cells)
        return {mark: spelt_numbers(self.cells, mark) for mark in ".,"}

    def numbers(self, mark: str | None = None) -> np.ndarray:
        """The numbers under one decimal mark; without one, under whichever fits each cell."""
        if mark != "," and self.plain is not None:
            return self.plain
        if mark:
            return self.by_mark[mark]
        return np.where(np.isnan(self.by_mark["."]), self.by_mark[","], self.by_mark["."])


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: np.ndarray  # each row's number in the file, as a spreadsheet shows it
    notes: tuple[str, ...] = ()
    is_array: bool = False  # an array is all data: it has no id or label to look for
    point_is_decimal: bool = True  # False where 1.234 could as well be 1234

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def has_header(self) -> bool:
        return any(column.named and not column.aside for column in self.columns)

    def column(self, name: str) -> Column:
        position = find(name, self.names)
        if position is None:
            raise ValueError(f"there is no column {quote(name)}; the columns are {listing(self.names, most=30)}")
        return self.columns[position]

    def place(self, column: Column, position: int) -> str:
        return f"row {self.rows[position]}, column {quote(column.name)}"

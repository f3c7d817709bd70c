"""Which columns of a table are coordinates, label and weight, and why the others are left out."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.readers.names import loose, quote
from engine.readers.numbers import cells_with_unit, missing_cells
from engine.readers.selection import Selection
from engine.readers.table import Column, Table

_ID = re.compile(r"(?i:(^|[\W_])(id|uuid)([\W_]|$)|^(index|idx|level_0|rownames|#)$)|[a-z](Id|ID)$")
_ID_IF_UNIQUE = re.compile(r"(^|[\W_])(no|nr|num|number|row|key|code|sample|case|subject|patient|record)\.?$", re.I)
_LABELS = {"label", "labels", "class", "target", "species", "category"}
MAX_FOUND_CLASSES = 100


@dataclass(frozen=True)
class Roles:
    coordinates: list[Column]
    label: Column | None
    weight: Column | None
    left: dict[str, str]  # the reason, by name
    doubts: dict[str, str]  # coordinates that may be something else: only the user can tell


def assign_roles(table: Table, selection: Selection) -> Roles:
    if twice := [name for name, count in Counter(table.names).items() if count > 1]:
        raise ValueError(f"two columns are called {quote(twice[0])}; rename one")
    chosen = [table.column(name) for name in selection.columns or ()]
    ignored = [table.column(name) for name in selection.ignore or ()]
    label, weight = (table.column(name) if name else None for name in (selection.label, selection.weight))
    given = Counter(column.name for column in [*chosen, *ignored, label, weight] if column)
    if twice := [name for name, count in given.items() if count > 1]:
        raise ValueError(f"column {quote(twice[0])} is chosen twice; give it one role")

    free = [column for column in table.columns if column.name not in given]
    if selection.label is None and (label := _likely_label(free)):
        free = [column for column in free if column is not label]
    left = {column.name: "as asked" for column in ignored}
    if chosen:
        return Roles(chosen, label, weight, left | {column.name: "not chosen" for column in free}, {})
    left |= {column.name: reason for column in free if (reason := _reason_to_leave(table, column))}
    coordinates = [column for column in free if column.name not in left]
    doubts = {column.name: doubt for column in coordinates if (doubt := _doubt(table, column))}
    return Roles(coordinates, label, weight, left, doubts)


def _likely_label(columns: list[Column]) -> Column | None:
    """A column of a few repeated values that is called a label, or else the only such column of text."""
    called = [column for column in columns if loose(column.name) in _LABELS]
    called = [column for column in called if (_is_text(column) or _is_whole(column)) and _has_classes(column)]
    texts = [column for column in columns if _is_text(column) and _has_classes(column)]
    found = called or texts
    return found[0] if len(found) == 1 else None


def _reason_to_leave(table: Table, column: Column) -> str | None:
    if column.aside or table.is_array:
        return column.aside
    if _is_text(column):
        return f"text, such as {quote(column.cell(int(np.argmax(_words(column)))))}"
    if not np.isfinite(column.numbers()).any() and not _words(column).any():
        return "no values"
    if not column.named and table.has_header:
        before = table.columns[: table.names.index(column.name)]
        return "an index" if _is_whole(column) and not any(other.named for other in before) else None
    if not column.named:
        return "row numbers" if _is_first_of_several(table, column) and _counts(column, starts=(0, 1)) else None
    if _ID.search(column.name) and _is_whole(column):
        return "an id"
    return "an id" if _ID_IF_UNIQUE.search(column.name) and _is_whole(column) and _is_unique(column) else None


def _doubt(table: Table, column: Column) -> str | None:
    if table.is_array:
        return None
    if not column.named and table.has_header:
        return "has numbers but no name"
    if len(table.columns) > 1 and _counts(column):
        return "counts up by one, as an id does"
    if not column.named and _is_first_of_several(table, column) and _is_whole(column) and _is_unique(column):
        others = [other for other in table.columns[1:] if not _is_text(other)]
        return None if all(map(_is_whole, others)) else "has whole numbers that all differ, as an id has"
    return None


def _words(column: Column) -> np.ndarray:
    """Which cells are neither numbers nor missing."""
    if column.plain is not None:
        return np.zeros(len(column.cells), bool)
    words = np.isnan(column.numbers())
    words[words] = ~missing_cells(pc.filter(column.cells, words))
    return words


def _is_text(column: Column) -> bool:
    """Mostly words. Numbers with a unit are not: they are refused by row and column, instead of being left out."""
    if column.plain is not None or (words := _words(column).sum()) <= np.isfinite(column.numbers()).sum():
        return False
    return 2 * cells_with_unit(column.cells).sum() <= words or _distinct(column) <= 10


def _distinct(column: Column) -> int:
    return len(pc.unique(column.cells))


def _has_classes(column: Column) -> bool:
    return _distinct(column) <= min(MAX_FOUND_CLASSES, max(1, len(column.cells) // 2))


def _is_whole(column: Column) -> bool:
    numbers = column.numbers()
    numbers = numbers[np.isfinite(numbers)]
    return len(numbers) > 0 and bool((numbers == np.rint(numbers)).all())


def _is_unique(column: Column) -> bool:
    return len(column.cells) >= 10 and _distinct(column) == len(column.cells)


def _is_first_of_several(table: Table, column: Column) -> bool:
    return column is table.columns[0] and len(table.columns) > 1


def _counts(column: Column, starts: tuple[int, ...] = ()) -> bool:
    numbers = column.numbers()
    if len(numbers) < 10 or numbers[1] - numbers[0] != 1 or (starts and numbers[0] not in starts):
        return False
    return _is_whole(column) and bool((np.diff(numbers) == 1).all())

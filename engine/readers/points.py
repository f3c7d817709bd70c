"""From a table and the user's selection to points."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from engine.readers.decimals import decimal_mark, finite_numbers
from engine.readers.labels import NO_LABEL, column_classes
from engine.readers.names import listing, quote
from engine.readers.reading import Reading
from engine.readers.roles import Roles, assign_roles
from engine.readers.selection import Selection
from engine.readers.table import Column, Table

_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|mean|average):?", re.I)


def read_points(name: str, table: Table, selection: Selection) -> Reading:
    if not len(table.rows):
        raise ValueError("there are no rows of data")
    roles = assign_roles(table, selection)
    if not roles.coordinates:
        raise ValueError(" ".join(["no column of numbers is left.", *_left_out(roles)]))
    for doubted, doubt in roles.doubts.items():
        raise ValueError(f"column {quote(doubted)} {doubt}; leave it out (--ignore), or choose the columns (--column)")
    _refuse_summary_row(table)

    mark = selection.decimal or decimal_mark(table, [*roles.coordinates, *filter(None, [roles.weight])])
    values = _side_by_side([finite_numbers(table, column, mark) for column in roles.coordinates])
    weights = _weights(table, roles.weight, mark) if roles.weight else None
    found = column_classes(roles.label) if roles.label else None
    labels, label_names = (found.labels, found.names) if found else (None, ())
    columns = tuple(column.name for column in roles.coordinates)

    notes = [f"Read {len(values):,} rows of {len(columns):,} columns: {listing(columns, most=6)}.", *table.notes]
    if mark == ",":
        notes.append("The decimal mark is the comma.")
    if roles.label and found:
        notes.append(f"The label is {quote(roles.label.name)}, which is no coordinate: {found.description}.")
        if NO_LABEL in label_names:
            position = int(np.argmax(found.labels == label_names.index(NO_LABEL)))
            notes.append(f"The label is missing, first in {table.place(roles.label, position)}.")
    if roles.weight:
        notes.append(f"The weight is {quote(roles.weight.name)}.")
    notes += _left_out(roles)
    return Reading(name, values, columns, table.has_header, labels, label_names, weights, tuple(notes))


def _side_by_side(columns: list[np.ndarray], block: int = 2048) -> np.ndarray:
    """`np.column_stack`, in blocks of rows that stay in the cache."""
    values = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(values), block):
        values[start : start + block] = np.array([column[start : start + block] for column in columns]).T
    return values


def _left_out(roles: Roles) -> Iterator[str]:
    by_reason = defaultdict(list)
    for name, reason in roles.left.items():
        by_reason[reason].append(name)
    return (f"Left out {listing(names, most=40)}: {reason}." for reason, names in by_reason.items())


def _refuse_summary_row(table: Table) -> None:
    last = len(table.rows) - 1
    for column in table.columns:
        if _SUMMARY.fullmatch(column.cell(last)) and pc.index(column.cells, column.cells[last]).as_py() == last:
            raise ValueError(
                f"{table.place(column, last)}: {quote(column.cell(last))} marks a summary; delete that row"
            )


def _weights(table: Table, column: Column, mark: str) -> np.ndarray:
    weights = finite_numbers(table, column, mark)
    if (weights < 0).any():
        position = int(np.argmax(weights < 0))
        raise ValueError(f"{table.place(column, position)}: the weight {column.cell(position)} is negative")
    if not weights.any():
        raise ValueError(f"the weights in column {quote(column.name)} are all zero")
    return weights.copy()

"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from engine.readers import limits
from engine.readers.archives import open_zip
from engine.readers.header import HEAD
from engine.readers.names import find, listing, quote
from engine.readers.numbers import is_number
from engine.readers.rows import table_from_rows
from engine.readers.selection import Selection
from engine.readers.table import Table


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Any]]:
    with open_zip(path, limits.WORKBOOK_BYTES), path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which hold no data
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            yield {sheet.title: sheet for sheet in book.worksheets}
        except (LookupError, SyntaxError, TypeError, OSError) as error:  # SyntaxError is broken XML
            raise ValueError(f"the workbook is damaged ({error})") from None


def read_workbook(path: Path, selection: Selection) -> Table:
    with open_sheets(path) as sheets:
        title = _choose(sheets, selection.sheet)
        table = table_from_rows(_records(sheets[title]), selection.header_row, delimited=False)
    others = [other for other in sheets if other != title]
    notes = [f"Read the sheet {quote(title)}, and not {listing(others)}."] if others else []
    return replace(table, notes=(*notes, *table.notes), point_is_decimal=False)


def _choose(sheets: dict[str, Any], wanted: str | None) -> str:
    titles = list(sheets)
    if wanted is not None:
        if (position := find(wanted, titles)) is None:
            raise ValueError(f"there is no sheet {quote(wanted)}; the sheets are {listing(titles, most=30)}")
        return titles[position]
    with_data = [title for title in titles if len(titles) > 1 and _holds_numbers(sheets[title])]
    if len(with_data) > 1:
        raise ValueError(f"several sheets hold numbers: {listing(with_data, most=30)}; choose the sheet (--sheet)")
    return (with_data or titles)[0]


def _holds_numbers(sheet: Any) -> bool:
    return sum(any(map(is_number, cells)) for cells in islice(_records(sheet), HEAD)) > 1


def _records(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly, and rows would be cut off
    for number, values in enumerate(sheet.iter_rows(values_only=True)):
        limits.ROWS.check(number)
        yield [_text(value) for value in values]


def _text(value: object) -> str:
    if value is None:
        return ""
    text = str(value)
    # A number that is stored as one is never in doubt: 1.2340 cannot be taken for 1234.
    return text + "0" if isinstance(value, float) and text[-4:-3] == "." and text[-3:].isdigit() else text

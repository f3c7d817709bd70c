"""CSV and TSV files."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from engine.readers import limits
from engine.readers.bulk import even_rows
from engine.readers.header import HEAD, Row, typical
from engine.readers.numbers import is_number
from engine.readers.rows import Cells, filled_rows, table_from_rows
from engine.readers.selection import Selection
from engine.readers.table import Table

NO_SEPARATOR = "\x1f"


def read_delimited(path: Path, selection: Selection) -> Table:
    limits.TABLE_BYTES.check(path.stat().st_size)
    line_count = _count_lines(path)
    limits.ROWS.check(line_count - 1)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _read(path, _lines(file), line_count, selection)
    except UnicodeDecodeError:
        raise ValueError('this is not UTF-8 text; save it as "CSV UTF-8" or as .xlsx') from None


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))


def _lines(file: TextIO) -> Iterator[str]:
    longest = limits.LINE_LENGTH.allowed
    while line := file.readline(longest + 1):
        if len(line) > longest:
            limits.LINE_LENGTH.check(len(line))
        yield line


def _read(path: Path, lines: Iterator[str], line_count: int, selection: Selection) -> Table:
    opening = list(islice(lines, HEAD))
    if opening and (hint := re.fullmatch(r'"?sep=(.)"?\s*', opening[0], re.I)):
        separator, opening[0] = hint[1], "\n"
    else:
        separator = _separator(opening, selection.decimal)
    if sample := _typical_rows(opening, separator):
        limits.check_table(line_count - 1, min(len(row.cells) for row in sample))

    lines = chain(opening, lines)
    if separator == " ":
        lines = (line.strip().removeprefix("# ") for line in lines)  # as np.savetxt marks its header
    spanning: list[int] = []

    def bulk(after: int, width: int) -> Cells | None:
        """Only while rows are lines, and one ASCII character stands between two cells."""
        return even_rows(path, separator, after, width) if separator in ",;|\t" and not spanning else None

    table = table_from_rows(_records(lines, separator, spanning), selection.header_row, delimited=True, bulk=bulk)
    notes = [f"Row {spanning[0]} runs over several lines, inside quotation marks."] if spanning else []
    return replace(table, notes=(*table.notes, *notes), point_is_decimal=separator not in ";\t")


def _records(lines: Iterator[str], separator: str, spanning: list[int]) -> Iterator[list[str]]:
    """Also puts the first row that takes several lines into `spanning`: a stray quotation mark swallows rows."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if not spanning and reader.line_num > number:
                spanning.append(number)
            yield cells
    except csv.Error as error:
        raise ValueError(f"row {number + 1} has a quotation mark out of place, or a huge cell ({error})") from None


def _typical_rows(lines: Sequence[str], separator: str) -> Sequence[Row]:
    try:
        records = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:  # one huge cell: this is not the separator
        return []
    return typical([Row(*row) for row in filled_rows(records)])


def _separator(lines: Sequence[str], decimal: str | None) -> str:
    """The separator that leaves the most digits in cells that are numbers."""
    whole = [row.cells[0] for row in _typical_rows(lines, NO_SEPARATOR)]
    if whole and all(map(is_number, whole)):
        if decimal == ",":
            return NO_SEPARATOR
        # Two whole numbers and one with a decimal comma look alike, until the second has a leading zero.
        odd = next((line.strip() for line in lines if re.search(",0[0-9]", line)), None)
        if odd and not decimal and is_number(lines[0]):
            raise ValueError(f"{odd!r} could be one number or two; set the decimal mark (--decimal)")
    scores = {}
    for separator in "\t;|, ":
        sample = _typical_rows(lines, separator)
        if any(len(row.filled) > 1 for row in sample) or (separator != " " and any(row.cells[1:] for row in sample)):
            scores[separator] = sum(len(cell.strip()) for row in sample for cell in row.cells if is_number(cell))
    # Spaces also stand between words and thousands, so they count only where nothing else cuts out numbers.
    if any(score for separator, score in scores.items() if separator != " ") or not scores.get(" "):
        scores.pop(" ", None)
    return max(scores, key=scores.__getitem__, default=NO_SEPARATOR)

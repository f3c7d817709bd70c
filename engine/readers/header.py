"""Finding the column names and the first row of data among a sheet's first rows."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from engine.readers.numbers import is_missing, is_number

HEAD = 200  # how many filled rows are looked at


class Row(NamedTuple):
    number: int
    cells: list[str]

    def at(self, positions: Sequence[int]) -> list[str]:
        return [self.cells[position].strip() if position < len(self.cells) else "" for position in positions]

    @property
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if cell.strip()]


def typical(head: Sequence[Row]) -> Sequence[Row]:
    """Rows far enough down to be data."""
    return head[max(len(head) // 2, len(head) - 20) :]


def find_header(head: Sequence[Row], header_row: int | None) -> tuple[Row | None, int]:
    """The header, if there is one, and the position in `head` at which the data starts."""
    if header_row:
        position = next((position for position, row in enumerate(head) if row.number == header_row), None)
        if position is None:
            raise ValueError(f"row {header_row} is empty or too far down to be the header row")
        return head[position], position + 1

    sample = typical(head)
    used = sorted({position for row in sample for position in row.filled})
    numeric = [position for position in used if _mostly_numbers([row.at([position])[0] for row in sample])]
    start = next(position for position, row in enumerate(head) if row in sample or not _is_title(row, used))
    if header_row == 0:
        return None, start
    if not numeric:
        return head[start], start + 1

    first_data = next((position for position, row in enumerate(head) if _is_data(row, used, numeric)), len(head) // 2)
    worded = [position for position in range(start, first_data) if _is_names(head[position], used, numeric)]
    if worded:
        _refuse_two_headers([head[position] for position in worded])
        return head[worded[-1]], worded[-1] + 1
    if _numbers_are_names(head[start], head[start + 1 :][:20], numeric):
        return head[start], start + 1
    under_one_name = start and head[start - 1].number == head[start].number - 1
    if under_one_name and len(used) == 2 and _are_integers([row.at(used)[0] for row in sample]):
        raise ValueError(
            f"row {head[start - 1].number} has one name but the rows below have two cells; if they are single "
            "numbers set the decimal mark (--decimal), and if it is a title set the header row to 0 (--header-row)"
        )
    return None, start


def _mostly_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return bool(present) and 2 * sum(map(is_number, present)) >= len(present)


def _is_title(row: Row, used: Sequence[int]) -> bool:
    """A few words at the left, over a wider table."""
    first, *others = row.filled
    cell = row.cells[first].strip()
    if is_number(cell) or is_missing(cell):
        return False
    if not others:
        return len(used) > 2 or (len(used) == 2 and first <= used[0])
    return 2 * len(row.filled) < len(used) and row.filled[-1] < used[len(used) // 2]


def _is_data(row: Row, used: Sequence[int], numeric: Sequence[int]) -> bool:
    cells = row.at(numeric)
    return any(cells) and 2 * len(row.filled) > len(used) and all(is_number(cell) or is_missing(cell) for cell in cells)


def _is_names(row: Row, used: Sequence[int], numeric: Sequence[int]) -> bool:
    cells = row.at(numeric)
    words = sum(not is_number(cell) and not is_missing(cell) for cell in cells)
    return words > sum(map(is_number, cells)) and 2 * len(row.filled) >= len(used) and not _is_title(row, used)


def _refuse_two_headers(candidates: Sequence[Row]) -> None:
    """The last row of words is the header, unless one above names as many columns: then it may be units or bad data."""
    *above, last = candidates
    for row in reversed(above):
        suspect = row.number == last.number - 1 or any(map(is_number, last.cells))
        if len(row.filled) + suspect > len(last.filled):
            raise ValueError(
                f"rows {row.number} and {last.number} both look like column names; delete one of them, "
                "or set the header row (--header-row) if the data starts right below it"
            )


def _numbers_are_names(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a first row of numbers is a header: pandas writes 0, 1, 2…, and people write years or wavelengths."""
    positions = [position for position, cell in zip(numeric, row.at(numeric), strict=True) if is_number(cell)]
    cells, rest = row.at(positions), [other.at(positions) for other in below]
    spelt_apart = len(rest) >= 5 and _are_integers(cells) and not any(map(_are_integers, rest))
    if cells and cells == [str(count) for count in range(len(cells))]:
        over_index = positions[0] > 0 and not row.cells[positions[0] - 1].strip() and positions[0] - 1 in numeric
        if spelt_apart or over_index or len(cells) >= 5:
            return True
        doubtful = len(cells) > 1
    else:
        rises_alone = len(cells) >= 4 and len(rest) >= 5 and not any(map(_rises, rest))
        years = _are_years(cells) and not any(map(_are_years, rest))
        doubtful = len(cells) > 1 and _rises(cells) and (spelt_apart or rises_alone or years)
    if doubtful:
        raise ValueError(
            f"row {row.number} ({', '.join(cells[:4])}{', …' if len(cells) > 4 else ''}) could be column names or "
            f"data; set the header row (--header-row) to {row.number} for names, or to 0 for data"
        )
    return False


def _are_integers(cells: Sequence[str]) -> bool:
    return all(re.fullmatch("-?[0-9]+", cell) for cell in cells)


def _are_years(cells: Sequence[str]) -> bool:
    return all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in cells)


def _rises(cells: Sequence[str]) -> bool:
    try:
        return all(a < b for a, b in pairwise(float(cell.replace(",", ".")) for cell in cells))
    except ValueError:
        return False

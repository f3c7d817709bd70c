"""Numbers as people and spreadsheets spell them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The patterns serve both Python's `re` and Arrow's RE2.
_SPACERS = " \u00a0\u202f\u2009'’"
_GROUPERS = {".": "," + _SPACERS, ",": "." + _SPACERS}


def _pattern(mark: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_GROUPERS[mark]}][0-9]{{3}})+"
    return f"[-+−]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+−]?[0-9]+)?"


_NUMBER = re.compile(f"{_pattern('.')}|{_pattern(',')}")
_MISSING = re.compile(r"[-–—?.]*|na|n/a|n\.a\.|[-+]?nan|null|none|<na>|[-+]?inf(?:inity)?|#[a-z/0]+[!?]|#n/a", re.I)
_WITH_UNIT = r"^[-+−(]?[$€£¥<>~]? ?[-+−]?[0-9][0-9.,]*[^0-9]{0,10}$"


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Empty, or one of the words that stand in for a number."""
    return _MISSING.fullmatch(cell.strip()) is not None


def plain_numbers(cells: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return pc.cast(cells, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def spelt_numbers(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    """
    The cells as numbers with this decimal mark and any thousands separator; NaN for those that are none.

    >>> spelt_numbers(pa.chunked_array([["1.234,5", " −2 ", "1.5"]]), ",").tolist()
    [1234.5, -2.0, nan]
    """
    cells = pc.utf8_trim_whitespace(cells)
    spelt = pc.match_substring_regex(cells, f"^{_pattern(mark)}$").to_numpy()
    cells = cells.filter(spelt)
    for sign, plain in [*((grouper, "") for grouper in _GROUPERS[mark]), ("−", "-"), (",", ".")]:
        if may_hold(cells, sign):
            cells = pc.replace_substring(cells, sign, plain)
    numbers = np.full(len(spelt), np.nan)
    numbers[spelt] = pc.cast(cells, pa.float64()).to_numpy()
    return numbers


def may_hold(cells: pa.ChunkedArray, sign: str) -> bool:
    """False only if no cell holds it. A look through the bytes costs far less than one through the cells."""
    return any(sign.encode() in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks)


def missing_cells(cells: pa.ChunkedArray) -> np.ndarray:
    return _matches(cells, f"(?i)^(?:{_MISSING.pattern})$")


def cells_with_unit(cells: pa.ChunkedArray) -> np.ndarray:
    """Which cells are like `5.1 cm`, `12%` or `$4`."""
    return _matches(cells, _WITH_UNIT)


def _matches(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(pc.utf8_trim_whitespace(cells), pattern).to_numpy()

"""Users' names for columns and labels: how they are tidied, matched, shown and kept from being run as formulas."""

import re
import unicodedata
from collections.abc import Sequence

# A spreadsheet runs a cell that starts with one of these. Where it splits at semicolons, a cell may start after one.
_FORMULA = r"(?=\s*[=+\-@])"
_CELL_START = r"(^|[;\t\r\n])"


def as_spreadsheet_text(name: str) -> str:
    """
    >>> as_spreadsheet_text("=1+1"), as_spreadsheet_text("a-b")
    ("'=1+1", 'a-b')
    """
    return re.sub(_CELL_START + _FORMULA, r"\1'", name)


def tidy(name: str) -> str:
    """One spelling of what looks the same, on one line, without the mark that `as_spreadsheet_text` adds."""
    name = re.sub(_CELL_START + "'" + _FORMULA, r"\1", unicodedata.normalize("NFC", name))
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split())


def loose(name: str) -> str:
    """
    What is left of a name without its letter case and its word breaks.

    >>> loose("Sepal Length") == loose("sepal_length")
    True
    """
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", tidy(name)).casefold())


def find(name: str, names: Sequence[str]) -> int | None:
    """The position of `name`, or else of the only name that is loosely the same."""
    if name in names:
        return names.index(name)
    wanted = loose(name)
    near = [position for position, other in enumerate(names) if loose(other) == wanted]
    return near[0] if len(near) == 1 else None


def quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "…")


def listing(names: Sequence[str], most: int = 8) -> str:
    """
    >>> listing(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    return ", ".join(map(quote, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def numbered(count: int) -> tuple[str, ...]:
    """The names of columns that have none."""
    return tuple(f"x{number}" for number in range(1, count + 1))

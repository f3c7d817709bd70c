"""Labels as numbered classes."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from engine.readers.names import listing, loose, tidy
from engine.readers.table import Column

NO_LABEL = "(none)"


def natural_order(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts 2 before 10."""
    return [(words, len(digits), digits) for words, digits in re.findall("([^0-9]*)0*([0-9]*)", text)]


def classes(spellings: Sequence[str], codes: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """From `spellings[codes]` to each row's class, and the classes' names in order."""
    tidied = [tidy(spelling) or NO_LABEL for spelling in spellings]
    names = sorted(set(tidied), key=lambda name: (natural_order(name), name))
    place = {name: position for position, name in enumerate(names)}
    return np.array([place[name] for name in tidied], np.int64)[codes], tuple(names)


def column_classes(column: Column) -> tuple[np.ndarray, tuple[str, ...]]:
    if column.plain is not None:
        values, codes = np.unique(column.plain, return_inverse=True)
        return codes.astype(np.int64), tuple(NO_LABEL if np.isnan(value) else f"{value:.15g}" for value in values)
    spellings = pc.unique(column.cells)
    return classes(spellings.to_pylist(), pc.index_in(column.cells, spellings).to_numpy())


def describe_classes(names: Sequence[str]) -> str:
    text = f"{len(names):,} {'class' if len(names) == 1 else 'classes'} ({listing(names, most=5)})"
    first_spelling: dict[str, str] = {}
    for name in names:
        if (other := first_spelling.setdefault(loose(name).rstrip("."), name)) != name:
            return f"{text}, among them both {listing([other, name])}"
    return text

"""Labels as numbered classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from engine.readers.names import listing, loose, tidy
from engine.readers.table import Column

NO_LABEL = "(none)"


def natural_order(text: str) -> list[tuple[str, int, str]]:
    """A sort key that puts 2 before 10."""
    return [(words, len(digits), digits) for words, digits in re.findall("([^0-9]*)0*([0-9]*)", text)]


class Classes(NamedTuple):
    labels: np.ndarray
    names: tuple[str, ...]
    merged: tuple[str, ...] = ()  # the spellings that were taken for another

    @property
    def description(self) -> str:
        names = self.names
        text = f"{len(names):,} {'class' if len(names) == 1 else 'classes'} ({listing(names, most=5)})"
        if self.merged:
            text += f", also spelt {listing(self.merged, most=5)}"
        first_spelling: dict[str, str] = {}
        for name in names:
            if (other := first_spelling.setdefault(loose(name).rstrip("."), name)) != name:
                return f"{text}, among them both {listing([other, name])}"
        return text


def classes(spellings: Sequence[str], codes: np.ndarray) -> Classes:
    """From `spellings[codes]` to each row's class, and the classes' names in order."""
    tidied = [tidy(spelling) or NO_LABEL for spelling in spellings]
    counts: Counter[str] = Counter()
    for name, count in zip(tidied, np.bincount(codes, minlength=len(tidied)).tolist(), strict=True):
        counts[name] += count
    usual = _usual_spellings(counts)
    names = sorted(set(usual.values()), key=lambda name: (natural_order(name), name))
    place = {name: position for position, name in enumerate(names)}
    labels = np.array([place[usual[name]] for name in tidied], np.int64)[codes]
    return Classes(labels, tuple(names), tuple(name for name in counts if name not in place))


def column_classes(column: Column) -> Classes:
    if column.plain is not None:
        values, codes = np.unique(column.plain, return_inverse=True)
        names = tuple(NO_LABEL if np.isnan(value) else f"{value:.15g}" for value in values)
        return Classes(codes.astype(np.int64), names)
    spellings = pc.unique(column.cells)
    return classes(spellings.to_pylist(), pc.index_in(column.cells, spellings).to_numpy())


def _usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """A word is one class in any letter case. In a code, such as a letter or a genotype, the case has a meaning."""
    groups = defaultdict(list)
    for name, _ in counts.most_common():
        groups[name.casefold()].append(name)

    def is_word(name: str) -> bool:
        return sum(map(str.isalpha, name)) > 2 and name in (name.lower(), name.upper(), name.title(), name.capitalize())

    return {name: group[0] if all(map(is_word, group)) else name for group in groups.values() for name in group}

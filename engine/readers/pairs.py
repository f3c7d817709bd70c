"""Two files as two clouds over the same columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.readers import limits
from engine.readers.files import open_file, take
from engine.readers.names import find, listing, quote
from engine.readers.reading import Reading
from engine.readers.selection import Selection
from engine.readers.table import Table


@dataclass(frozen=True)
class Pair:
    x: np.ndarray  # (n, d)
    y: np.ndarray  # (m, d), in the order of the columns of x
    columns: tuple[str, ...]
    x_weights: np.ndarray | None = None
    y_weights: np.ndarray | None = None
    notes: tuple[str, ...] = ()


def read_pair(first: Path, second: Path, selection: Selection) -> Pair:
    """Its notes tell of the reading as well as of the matching."""
    a = open_file(first, selection)
    if isinstance(a, Reading):
        selection = selection.model_copy(update={"image_size": a.values.shape[-1]})
    b = open_file(second, selection)
    readings = take(first.name, a, _for_one(a, b, selection)), take(second.name, b, _for_one(b, a, selection))
    pair = match(*readings)
    notes = [f"{reading.name}: {note}" for reading in readings for note in reading.notes]
    return replace(pair, notes=(*notes, *pair.notes))


def _for_one(own: Table | Reading, other: Table | Reading, selection: Selection) -> Selection:
    """A label, a weight or a column to leave out may be in the other table alone."""
    if not (isinstance(own, Table) and isinstance(other, Table)):
        return selection

    def applies(name: str | None) -> bool:
        return not name or find(name, own.names) is not None or find(name, other.names) is None

    dropped = {role: None for role in ("label", "weight") if not applies(getattr(selection, role))}
    return selection.model_copy(update={"ignore": tuple(filter(applies, selection.ignore or ())), **dropped})


def match(a: Reading, b: Reading) -> Pair:
    """Matches columns by name, and by position only where a file has no names."""
    if a.is_images or b.is_images:
        return _pixels(a, b)
    notes = []
    if a.named == b.named and (a.named or set(a.columns) == set(b.columns)):
        order = _order_by_name(a, b)
    elif len(a.columns) == len(b.columns):
        order = list(range(len(a.columns)))
        notes.append(f"{(b if a.named else a).name} has no column names, so the columns are matched by position.")
    else:
        raise ValueError(f"{a.name} has {len(a.columns)} columns and {b.name} has {len(b.columns)}")
    if (a.weights is None) != (b.weights is None):
        notes.append(f"{(a if a.weights is None else b).name} has no weights, so its rows count equally.")
    columns = b.columns if b.named and not a.named else a.columns
    return Pair(a.values, b.values.take(order, axis=1), columns, a.weights, b.weights, tuple(notes))


def split_by_label(reading: Reading, first: str, second: str) -> Pair:
    """Two classes of one file as the two clouds."""

    def one(name: str) -> Reading:
        rows = reading.labels == reading.label_names.index(name)
        weights = None if reading.weights is None else reading.weights[rows]
        return Reading(quote(name), reading.values[rows], reading.columns, reading.named, weights=weights)

    return match(one(first), one(second))


def _order_by_name(a: Reading, b: Reading) -> list[int]:
    found = [find(name, b.columns) for name in a.columns]
    order = [position for position in found if position is not None]
    if len(found) == len(set(order)) == len(b.columns):
        return order
    only_a = [name for name, position in zip(a.columns, found, strict=True) if position is None]
    only_b = [b.columns[position] for position in sorted(set(range(len(b.columns))) - set(order))]
    sides: Sequence[tuple[str, list[str]]] = ((a.name, only_a), (b.name, only_b))
    cause = "; ".join(f"only {file} has numbers under {listing(names)}" for file, names in sides if names)
    raise ValueError(
        f"the columns do not match by name: {cause or 'two names are nearly the same'}; "
        "rename them, leave them out (--ignore), or choose the columns (--column)"
    )


def _pixels(a: Reading, b: Reading) -> Pair:
    if a.is_images != b.is_images:
        raise ValueError(f"{a.name} and {b.name} must both hold images, or both hold points")
    if a.values.shape[-1] != b.values.shape[-1]:
        raise ValueError(f"{a.name} and {b.name} were read at different sizes; set the image size (--image-size)")
    channels, side = max(a.values.shape[1], b.values.shape[1]), a.values.shape[-1]
    colours = [""] if channels == 1 else [" red", " green", " blue"]
    span = range(1, side + 1)
    columns = tuple(f"pixel {row},{column}{colour}" for colour in colours for row in span for column in span)

    def flat(reading: Reading) -> np.ndarray:
        limits.CELLS.check(len(reading.values) * len(columns))
        return np.broadcast_to(reading.values, (len(reading.values), channels, side, side)).reshape(-1, len(columns))

    return Pair(flat(a) / 255, flat(b) / 255, columns, notes=("Each pixel is a column, from 0 to 1.",))

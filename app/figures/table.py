"""The numbers that a figure shows, as a table."""

import html
import re

import numpy as np
import pandas as pd

from app.figures.style import Figure, Trace

_COLUMNS = {
    "x": ("x",),
    "y": ("y",),
    "z": ("z",),
    "r": ("r",),
    "theta": ("theta",),
    "x error": ("error_x", "array"),
    "y error": ("error_y", "array"),
    "value": ("intensity",),
    "surface value": ("surfacecolor",),
    "colour value": ("marker", "color"),
}


def figure_table(figure: Figure) -> pd.DataFrame:
    """One row for each point of each trace, under the trace's name."""
    parts = [
        pd.DataFrame({"series": _as_text(trace.get("name") or f"series {number}"), **columns})
        for number, trace in enumerate(figure["data"], start=1)
        if (columns := _columns(trace))
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _columns(trace: Trace) -> dict[str, np.ndarray]:
    columns = {}
    for name, path in _COLUMNS.items():
        found = trace.get(path[0])
        if found is not None and len(path) > 1:
            found = found.get(path[1])
        if found is not None and np.ndim(found):
            values = np.asarray(found)
            columns[name] = np.vectorize(_as_text, otypes=[object])(values) if values.dtype.kind == "U" else values
    if "z" in columns and columns["z"].ndim > 1:
        columns = _cells(columns)
    return {name: values.ravel() for name, values in columns.items()}


def _cells(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A grid gives x once a column and y once a row, or not at all; the table needs them for every cell."""
    shape = columns["z"].shape
    cells = {}
    for name, dimension in (("x", 1), ("y", 0)):
        given = columns.get(name, np.arange(shape[dimension]))
        cells[name] = given[np.indices(shape)[dimension]] if given.ndim == 1 else given
    return {**cells, **{name: values for name, values in columns.items() if name not in cells}}


def _as_text(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<br>", " ")))

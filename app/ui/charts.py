"""A figure on a page: repainted in place, with its caption, its data, its image and the Python behind it."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import pandas as pd

from app.figures.style import INK, PAPER, TEMPLATE, Figure
from app.figures.table import figure_table
from app.ui.address import address
from app.ui.component import mount
from engine.readers.names import as_spreadsheet_text

_LINE_LENGTH = 88


def chart(
    key: str,
    figure: Figure,
    *,
    caption: str,
    code: str | Callable[[], str],
    data: Callable[[], pd.DataFrame] | None = None,
    title: str = "",
    height: int | None = None,
    gestures: Sequence[Literal["click", "lasso", "drag", "draw"]] = (),
    hover_images: Sequence[str] = (),
) -> None:
    """Shows `figure`, `height` pixels high. Without one it fills the window, and a negative one leaves that much free.

    `caption` says what to notice; it and `title` are plain text. `code` is Python that leaves numbers of the figure in
    a variable `numbers`, which a test compares with it. `data` replaces the table made from the traces. A point whose
    `customdata` is i shows `hover_images[i]`, a data URI. Zoom and camera stay until the layout's `uirevision` changes.
    """
    current = address()
    if current.take_event(key, "code"):
        current.replies.append({"kind": "code", "text": code() if callable(code) else code})
    if current.take_event(key, "data"):
        table = data() if data else figure_table(figure)
        current.replies.append({"kind": "file", "name": f"{key}.csv", "text": _as_csv(table)})
    content = {
        "key": key,
        "figure": figure,
        "template": TEMPLATE,
        "ink": INK,
        "paper": PAPER,
        "title": title,
        "caption": caption,
        "height": height,
        "gestures": gestures,
        "images": hover_images,
    }
    mount("chart", f"chart-{key}", content)


def recipe(function: Callable[..., Any], numbers: str, /, **arguments: Any) -> str:
    """Python that calls `function` with these arguments as `result`, and takes the expression `numbers` from it."""
    given = [f"{name}={value!r}" for name, value in arguments.items()]
    call = f"result = {function.__name__}({', '.join(given)})"
    if len(call) > _LINE_LENGTH:
        call = "\n    ".join([f"result = {function.__name__}(", *(f"{argument}," for argument in given)]) + "\n)"
    return f"from {function.__module__} import {function.__name__}\n\n{call}\nnumbers = {numbers}\nprint(numbers)\n"


def _as_csv(table: pd.DataFrame) -> str:
    """Users' names are in the text cells, and a spreadsheet must not take them for formulas."""

    def inert(cell: object) -> object:
        return as_spreadsheet_text(cell) if isinstance(cell, str) else cell

    return table.map(inert).rename(columns=inert).to_csv(index=False)

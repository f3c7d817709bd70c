"""How two clouds of a user differ."""

from itertools import islice
from typing import Any

import numpy as np

from app.figures import style
from engine.comparison.compare import Comparison

LOADINGS_SHOWN = 10
_NAME_LENGTH = 24


def values_figure(comparison: Comparison) -> style.Figure:
    values, errors = np.array(list(comparison.values.values())).T
    labels = [
        f"{style.DISCREPANCY_NAMES[name]} <b>{value:.3g}</b>" + (f" ± {error:.2g}" if error else "")
        for name, (value, error) in comparison.values.items()
    ]
    bars = {
        **_bars("value", values, [style.DISCREPANCIES[name] for name in comparison.values]),
        "error_x": {"array": errors, "color": style.INK, "thickness": 1.2},
    }
    return style.figure([bars], xaxis=style.axis("discrepancy", nticks=3), yaxis=_rows(labels), margin={"t": 6})


def loadings_figure(comparison: Comparison) -> style.Figure:
    largest = dict(islice(comparison.loadings.items(), LOADINGS_SHOWN))
    loadings = np.array(list(largest.values()))
    bars = _bars("loading", loadings, [style.Y if loading >= 0 else style.X for loading in loadings])
    rest = len(comparison.columns) - len(largest)
    title = f"loading, and {rest:,} smaller" if rest else "loading"
    axis = style.axis(title, range=[-1, 1], tickvals=[-1, 0, 1], zeroline=True, zerolinecolor=style.MUTED)
    return style.figure([bars], xaxis=axis, yaxis=_rows([_short(name) for name in largest]), margin={"t": 6})


def projections_figure(comparison: Comparison, names: tuple[str, str]) -> style.Figure:
    centres, shares = comparison.histograms()
    traces = [
        {"type": "bar", "name": _short(name), "x": centres, "y": share, "marker": {"color": colour, "opacity": 0.7}}
        for name, share, colour in zip(names, shares, (style.X, style.Y), strict=True)
    ]
    return style.figure(
        traces,
        barmode="overlay",
        bargap=0.05,
        xaxis=style.axis("position along the direction"),
        yaxis=style.axis("share of rows", tickformat=".0%"),
    )


def _bars(name: str, lengths: np.ndarray, colours: list[str]) -> style.Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": lengths,
        "y": np.arange(len(lengths)),
        "marker": {"color": colours},
        "hovertemplate": "%{x:.4g}<extra></extra>",
    }


def _rows(labels: list[str]) -> dict[str, Any]:
    """Rows are numbered and then lettered, or Plotly would take some column names for dates."""
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 6}
    return {**ticks, "autorange": "reversed", "showgrid": False}


def _short(name: str) -> str:
    return style.literal(name if len(name) <= _NAME_LENGTH else name[: _NAME_LENGTH - 1] + "…")

"""Pieces that these figures share."""

from typing import Any

import numpy as np

from app.figures import style
from app.figures.parts import globe
from app.figures.style import Trace
from engine.explore.curves import Curve

FLAT = {"l": 0, "r": 0, "t": 30, "b": 0}


def line(name: str, curve: Curve, looks: dict[str, Any], **more: Any) -> Trace:
    trace = {"type": "scatter", "name": name, "x": curve.at, "y": curve.values, "mode": "lines", "line": looks}
    if curve.errors.any():
        trace["error_y"] = {"array": curve.errors, "color": looks["color"], "thickness": 1.2, "width": 3}
    return trace | more


def discrepancy(name: str, curve: Curve, **more: Any) -> Trace:
    return line(style.DISCREPANCY_NAMES[name], curve, style.discrepancy_line(name), **more)


def level(name: str, value: float, span: tuple[float, float]) -> Trace:
    """A discrepancy that does not change along the axis."""
    return discrepancy(name, Curve(np.array(span), np.full(2, value), np.zeros(2)))


def cost_globe(name: str, costs: np.ndarray) -> Trace:
    bar = {"title": {"text": name, "side": "right"}, "thickness": 10, "len": 0.6, "outlinewidth": 0}
    return globe(name, costs, colorscale=style.MAGNITUDE, colorbar=bar, hoverinfo="skip")

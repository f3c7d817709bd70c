"""Pieces that these figures share."""

from typing import Any

import numpy as np

from app.figures import style
from app.figures.style import Trace
from engine.directions.places import sphere_mesh
from engine.explore.curves import Curve
from engine.explore.quadrature import GRID_POINTS

LOCATION = {"symbol": "diamond", "color": "#ffffff", "line": {"color": "#000", "width": 2}}
FLAT = {"l": 0, "r": 0, "t": 30, "b": 0}


def points(name: str, coordinates: np.ndarray, **looks: Any) -> Trace:
    """Markers, unless `mode` says otherwise, at the rows of an (n, 2) or (n, 3) array."""
    kind = "scatter3d" if coordinates.shape[1] == 3 else "scatter"
    axes = dict(zip("xyz", coordinates.T.astype(np.float32), strict=False))
    return {"type": kind, "name": name, "mode": "markers", **axes, **looks}


def segments(name: str, starts: np.ndarray, ends: np.ndarray, **looks: Any) -> Trace:
    broken = np.stack([starts, ends, np.full(starts.shape, np.nan)], 1).reshape(-1, starts.shape[1])
    return points(name, broken, **{"mode": "lines", "hoverinfo": "skip", "showlegend": False, **looks})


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


def cursor(x: float) -> dict[str, Any]:
    """A shape that marks the slider's value."""
    looks = {"color": style.MUTED, "width": 1.5, "dash": "dot"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": looks}


def square(reach: float, suffix: str = "", **settings: Any) -> dict[str, Any]:
    """A pair of axes of equal scale about the origin."""
    axis = {"range": [-reach, reach], "fixedrange": True, "constrain": "domain", **settings}
    return {
        f"xaxis{suffix}": {**axis, "anchor": f"y{suffix}"},
        f"yaxis{suffix}": {**axis, "anchor": f"x{suffix}", "scaleanchor": f"x{suffix}"},
    }


def globe(name: str, values: np.ndarray) -> Trace:
    """The sphere, coloured by values on the quadrature's grid. It is a little small, so as to hide nothing on it."""
    vertices, triangles = sphere_mesh(GRID_POINTS[3])
    looks = {
        "intensity": values,
        "colorscale": style.MAGNITUDE,
        "colorbar": {"title": {"text": name, "side": "right"}, "thickness": 10, "len": 0.6, "outlinewidth": 0},
        "lighting": {"ambient": 0.9, "diffuse": 0.15, "specular": 0, "fresnel": 0},
        "hoverinfo": "skip",
    }
    corners = dict(zip("ijk", triangles.T.astype(np.int16), strict=True))
    placed = dict(zip("xyz", (0.98 * vertices.T).astype(np.float32), strict=True))
    return {"type": "mesh3d", "name": name, **placed, **corners, **looks}


def globe_scene() -> dict[str, Any]:
    hidden = {"visible": False, "range": [-1.1, 1.1]}
    camera = {"eye": {"x": 1.05, "y": 0.75, "z": 0.5}}
    return {"xaxis": hidden, "yaxis": hidden, "zaxis": hidden, "aspectmode": "cube", "camera": camera}

"""Pieces that the figures of several pages share."""

from typing import Any

import numpy as np

from app.figures import style
from app.figures.style import Trace
from engine.directions.places import sphere_mesh

LOCATION = {"symbol": "diamond", "color": "#ffffff", "opacity": 1, "line": {"color": "#000", "width": 2}}


def points(name: str, coordinates: np.ndarray, **looks: Any) -> Trace:
    """Markers, unless `mode` says otherwise, at the rows of an (n, 2) or (n, 3) array."""
    kind = "scatter3d" if coordinates.shape[1] == 3 else "scatter"
    axes = dict(zip("xyz", coordinates.T.astype(np.float32), strict=False))
    return {"type": kind, "name": name, "mode": "markers", **axes, **looks}


def segments(name: str, starts: np.ndarray, ends: np.ndarray, **looks: Any) -> Trace:
    broken = np.stack([starts, ends, np.full(starts.shape, np.nan)], 1).reshape(-1, starts.shape[1])
    return points(name, broken, **{"mode": "lines", "hoverinfo": "skip", "showlegend": False, **looks})


def upright(x: float, **line: Any) -> dict[str, Any]:
    """A shape: a line across the figure, by default the dotted one that marks a slider's value."""
    looks = {"color": style.MUTED, "width": 1.5, "dash": "dot", **line}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": looks}


def suffix(panel: int) -> str:
    """What follows "x", "xaxis" or "scene" in Plotly's names for the panel of this index."""
    return str(panel + 1) if panel else ""


def square(reach: float, panel: int = 0, **settings: Any) -> dict[str, Any]:
    """A pair of axes of equal scale about the origin."""
    axis, end = {"range": [-reach, reach], "fixedrange": True, "constrain": "domain", **settings}, suffix(panel)
    return {
        f"xaxis{end}": {**axis, "anchor": f"y{end}"},
        f"yaxis{end}": {**axis, "anchor": f"x{end}", "scaleanchor": f"x{end}"},
    }


def globe(name: str, values: np.ndarray, **looks: Any) -> Trace:
    """The sphere, coloured by values at the vertices of `sphere_mesh`. It is a little small, to hide nothing on it."""
    vertices, triangles = sphere_mesh(len(values))
    corners = dict(zip("ijk", triangles.T.astype(np.int16), strict=True))
    placed = dict(zip("xyz", (0.98 * vertices.T).astype(np.float32), strict=True))
    lighting = {"ambient": 0.92, "diffuse": 0.1, "specular": 0, "fresnel": 0}
    return {"type": "mesh3d", "name": name, **placed, **corners, "intensity": values, "lighting": lighting, **looks}


def globe_scene() -> dict[str, Any]:
    hidden = {"visible": False, "range": [-1.1, 1.1]}
    camera = {"eye": {"x": 1.0, "y": 0.8, "z": 0.55}}
    return {"xaxis": hidden, "yaxis": hidden, "zaxis": hidden, "aspectmode": "cube", "camera": camera}

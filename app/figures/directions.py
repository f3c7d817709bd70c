"""The two families of directions on the circle and on the sphere."""

import functools
from typing import Any

import numpy as np

from app.figures import style
from app.figures.style import Figure, Trace
from engine.directions.places import sphere_mesh, unit_vectors
from engine.directions.scatter import MESH_POINTS, Scatter

_HALVES = ([0, 0.495], [0.505, 1])
_REACH = 1.55
_TALLEST = 0.55
_KERNELS = {"vmf": "exp({:.4g} ε·θ)", "ps": "(1 + ε·θ)<sup>{:.4g}</sup>"}
_DOTS = {"type": "scatter3d", "mode": "markers"}
_CAMERA = {"eye": {"x": 1.0, "y": 0.8, "z": 0.55}}


def circle_figure(scatter: Scatter) -> Figure:
    """Each sample as a ray from the centre, inside a rim whose thickness is the density."""
    # One scale for both families, which eases off so that a sharp peak still fits.
    scale = _TALLEST / (0.15 + max(family.density.max() for family in scatter.families.values()))
    ring = np.vstack([scatter.grid, scatter.grid[:1]])
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    for (name, family), suffix, half in zip(scatter.families.items(), ("", "2"), _HALVES, strict=True):
        colour, label = style.FAMILIES[name], style.FAMILY_NAMES[name]
        rim = ring * (1 + scale * np.append(family.density, family.density[0]))[:, None]
        rays = np.zeros((2 * len(family.samples), 2))
        rays[1::2] = family.samples
        fill = {"fill": "tonext", "fillcolor": style.translucent(colour, 0.3)}
        parts = [
            _points(ring, "circle", mode="lines", line={"color": style.MUTED, "width": 1}),
            _points(rim, f"{label}: density as a rim", mode="lines", line={"color": colour, "width": 2}, **fill),
            _points(rays, f"{label}: rays", mode="lines", line=_ray(colour, len(family.samples))),
            # Only for the figure's table: a marker each would double the time of a repaint.
            _points(family.samples, f"{label}: samples", visible=False),
            _points(scatter.locations, "locations", mode="markers", marker=_location_marker(scatter, 15)),
        ]
        traces += [{"type": "scatter", **part, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for part in parts]
        hidden = {"visible": False, "range": [-_REACH, _REACH], "fixedrange": True, "constrain": "domain"}
        layout[f"xaxis{suffix}"] = {**hidden, "domain": half, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = {**hidden, "scaleanchor": f"x{suffix}", "anchor": f"x{suffix}"}
    return style.figure(traces, **layout, **_side_by_side(scatter), hovermode=False)


def sphere_figure(scatter: Scatter) -> Figure:
    """The samples on two globes, each tinted by its density on one common scale."""
    triangles = dict(zip("ijk", sphere_mesh(MESH_POINTS)[1].T.astype(np.int16), strict=True))
    peak = max(family.density.max() for family in scatter.families.values())
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    for (name, family), scene, half in zip(scatter.families.items(), ("scene", "scene2"), _HALVES, strict=True):
        label = style.FAMILY_NAMES[name]
        tint = {
            "intensity": family.density,
            "colorscale": [[0, "#e3e6ef"], [1, style.FAMILIES[name]]],
            "cmin": 0,
            "cmax": peak + 0.1,
            "showscale": False,
            "lighting": {"ambient": 0.93, "diffuse": 0.08, "specular": 0, "fresnel": 0},
        }
        # The globe is a little small and the locations stand out, so that nothing hides what lies on it.
        parts = [
            _points(0.985 * scatter.grid, f"{label}: density", type="mesh3d", **triangles, **tint),
            _points(_graticule(), "graticule", type="scatter3d", mode="lines", line={"color": "#a9b0c2", "width": 1}),
            _points(family.samples, f"{label}: samples", **_DOTS, marker={"color": "#232a3c", "size": 2.6}),
            _points(1.04 * scatter.locations, "locations", **_DOTS, marker=_location_marker(scatter, 9)),
        ]
        traces += [{**part, "scene": scene, "hoverinfo": "none"} for part in parts]
        hidden = {"visible": False, "range": [-1.1, 1.1]}
        axes = {"xaxis": hidden, "yaxis": hidden, "zaxis": hidden, "aspectmode": "cube"}
        layout[scene] = {**axes, "domain": {"x": half}, "camera": _CAMERA}
    return style.figure(traces, **layout, **_side_by_side(scatter))


def _points(points: np.ndarray, name: str, **looks: Any) -> Trace:
    return {"name": name, **dict(zip("xyz", points.T.astype(np.float32), strict=False)), **looks}


@functools.cache
def _graticule() -> np.ndarray:
    """Meridians and parallels, by which the eye follows a turn."""
    around = range(0, 361, 10)
    meridians = [[(longitude, latitude) for latitude in around] for longitude in (0, 45, 90, 135)]
    parallels = [[(longitude, latitude) for longitude in around] for latitude in (-45, 0, 45)]
    return 0.99 * unit_vectors([place for line in meridians + parallels for place in (*line, (np.nan, np.nan))], 3)


def _ray(colour: str, count: int) -> dict[str, Any]:
    return {"color": style.translucent(colour, 0.7), "width": min(1.5, 8 / count**0.5), "simplify": False}


def _location_marker(scatter: Scatter, largest: float) -> dict[str, Any]:
    size = largest * np.sqrt(scatter.weights / scatter.weights.max()) / len(scatter.weights) ** 0.12
    return {"symbol": "diamond", "color": "#ffffff", "size": size, "opacity": 1, "line": {"color": "#000", "width": 2}}


def _side_by_side(scatter: Scatter) -> dict[str, Any]:
    headings = [
        {
            "text": f'<b style="color:{style.FAMILIES[name]}">{style.FAMILY_NAMES[name]}</b>, κ = {family.kappa:.4g}'
            f"<br>density ∝ {_KERNELS[name].format(family.kappa)}"
            f"<br>mean cosine ε·θ = {family.mean_cosine:.3f}",
            "x": sum(half) / 2,
            "y": 1,
            "xref": "paper",
            "yref": "paper",
            "xanchor": "center",
            "yanchor": "bottom",
            "showarrow": False,
        }
        for (name, family), half in zip(scatter.families.items(), _HALVES, strict=True)
    ]
    return {"annotations": headings, "showlegend": False, "margin": {"l": 0, "r": 0, "t": 72, "b": 0}}

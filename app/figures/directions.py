"""The two families of directions on the circle and on the sphere."""

import functools
from typing import Any

import numpy as np

from app.figures import style
from app.figures.parts import LOCATION, globe, globe_scene, points, square, suffix
from app.figures.style import Figure, Trace
from engine.directions.places import unit_vectors
from engine.directions.scatter import Scatter

_HALVES = ([0, 0.495], [0.505, 1])
_REACH = 1.55
_TALLEST = 0.55
_KERNELS = {"vmf": "exp({:.4g} ε·θ)", "ps": "(1 + ε·θ)<sup>{:.4g}</sup>"}


def circle_figure(scatter: Scatter) -> Figure:
    """Each sample as a ray from the centre, inside a rim whose thickness is the density."""
    # One scale for both families, which eases off so that a sharp peak still fits.
    scale = _TALLEST / (0.15 + max(family.density.max() for family in scatter.families.values()))
    ring = np.vstack([scatter.grid, scatter.grid[:1]])
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    for panel, (name, family) in enumerate(scatter.families.items()):
        colour, label = style.FAMILIES[name], style.FAMILY_NAMES[name]
        rim = ring * (1 + scale * np.append(family.density, family.density[0]))[:, None]
        rays = np.zeros((2 * len(family.samples), 2))
        rays[1::2] = family.samples
        fill = {"fill": "tonext", "fillcolor": style.translucent(colour, 0.3)}
        parts = [
            points("circle", ring, mode="lines", line={"color": style.MUTED, "width": 1}),
            points(f"{label}: density as a rim", rim, mode="lines", line={"color": colour, "width": 2}, **fill),
            points(f"{label}: rays", rays, mode="lines", line=_ray(colour, len(family.samples))),
            # Only for the figure's table: a marker each would double the time of a repaint.
            points(f"{label}: samples", family.samples, visible=False),
            points("locations", scatter.locations, marker=_location_marker(scatter, 15)),
        ]
        traces += [{**part, "xaxis": f"x{suffix(panel)}", "yaxis": f"y{suffix(panel)}"} for part in parts]
        layout |= square(_REACH, panel, visible=False)
        layout[f"xaxis{suffix(panel)}"]["domain"] = _HALVES[panel]
    return style.figure(traces, **layout, **_side_by_side(scatter), hovermode=False)


def sphere_figure(scatter: Scatter) -> Figure:
    """The samples on two globes, each tinted by its density on one common scale."""
    peak = max(family.density.max() for family in scatter.families.values())
    traces: list[Trace] = []
    layout: dict[str, Any] = {}
    for panel, (name, family) in enumerate(scatter.families.items()):
        label, scene = style.FAMILY_NAMES[name], f"scene{suffix(panel)}"
        tint = {"colorscale": [[0, "#e3e6ef"], [1, style.FAMILIES[name]]], "cmin": 0, "cmax": peak + 0.1}
        parts = [
            globe(f"{label}: density", family.density, **tint, showscale=False),
            points("graticule", _graticule(), mode="lines", line={"color": "#a9b0c2", "width": 1}),
            points(f"{label}: samples", family.samples, marker={"color": "#232a3c", "size": 2.6}),
            # They stand out, so that no sample hides them.
            points("locations", 1.04 * scatter.locations, marker=_location_marker(scatter, 9)),
        ]
        traces += [{**part, "scene": scene, "hoverinfo": "none"} for part in parts]
        layout[scene] = globe_scene() | {"domain": {"x": _HALVES[panel]}}
    return style.figure(traces, **layout, **_side_by_side(scatter))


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
    return LOCATION | {"size": size}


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

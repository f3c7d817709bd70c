"""f(θ) over the directions with the slicing density on top, and the values that follow from it."""

import numpy as np

from app.figures import style
from app.figures.discrepancy.parts import FLAT, cost_globe, level
from app.figures.parts import LOCATION, globe_scene, points, square
from app.figures.style import Figure
from engine.explore.landscape import SINGLE_NAMES, Landscape

_RIM, _TALLEST = 1.06, 0.3
# Costs below this are rounding errors, and must not be blown up to fill the picture.
LEAST_SCALE = 1e-6


def landscape_figure(land: Landscape) -> Figure:
    dimension = land.directions.shape[1]
    return _circle(land) if dimension == 2 else _sphere(land) if dimension == 3 else _by_cosine(land)


def gauge_figure(land: Landscape) -> Figure:
    """Where the spherical discrepancy stands between SFG and max-SFG."""
    name = SINGLE_NAMES[land.family]
    readings = {"sfg": land.sfg, "max_sfg": land.max_sfg, name: land.spherical}
    track = {"color": style.translucent(style.MUTED, 0.35), "width": 8}
    traces = [points("between", np.array([[land.sfg.value, 0], [land.max_sfg.value, 0]]), mode="lines", line=track)]
    for key, (value, stderr, _) in readings.items():
        label, colour = style.DISCREPANCY_NAMES[key], style.DISCREPANCIES[key]
        text = f"<b>{label}</b> {round(value, 6):.3g}" + (f" ± {stderr:.1g}" if stderr else "")
        looks = {
            "mode": "markers+text",
            "text": [text],
            "textposition": "top center" if key == name else "bottom center",
            "textfont": {"color": colour if key == name else style.INK},
            "marker": {"color": colour, "size": 18 if key == name else 12},
            "error_x": {"array": [stderr], "color": colour, "width": 0},
            "cliponaxis": False,
        }
        traces.append(points(label, np.array([[value, 0]]), **looks))
    span = max(land.max_sfg.value - land.sfg.value, LEAST_SCALE)
    return style.figure(
        traces,
        xaxis={
            "range": [land.sfg.value - 0.15 * span, land.max_sfg.value + 0.15 * span],
            "visible": False,
            "fixedrange": True,
        },
        yaxis={"range": [-1, 1], "visible": False, "fixedrange": True},
        showlegend=False,
        hovermode=False,
        margin={"t": 0, "b": 0},
    )


def _circle(land: Landscape) -> Figure:
    """The distance from the centre is the cost, as a share of the highest."""
    colour, name = style.FAMILIES[land.family], SINGLE_NAMES[land.family]
    ring, scale = np.vstack([land.directions, land.directions[:1]]), 1 / max(land.max_sfg.value, LEAST_SCALE)
    costs, density = (np.append(values, values[0])[:, None] for values in (land.costs, land.density))
    drawn = {"mode": "lines", "hoverinfo": "skip"}
    filled = {"fillcolor": style.translucent(colour, 0.35), "line": {"color": colour, "width": 1}}
    circles = {"sfg": land.sfg, name: land.spherical, "max_sfg": land.max_sfg}
    traces = [
        points("rim", _RIM * ring, **drawn, line={"width": 0}, showlegend=False),
        points("density", ring * (_RIM + _TALLEST * density), **drawn, fill="tonext", **filled),
        points(
            "f(θ)",
            ring * costs * scale,
            **drawn,
            fill="toself",
            fillcolor=style.translucent(style.MUTED, 0.25),
            line={"color": style.INK, "width": 1.5},
        ),
        *(
            points(
                style.DISCREPANCY_NAMES[key],
                ring[::6] * reading.value * scale,
                **drawn,
                line=style.discrepancy_line(key)
                | {"width": 3 if key == name else 1.5, "dash": "solid" if key == name else "dot"},
            )
            for key, reading in circles.items()
        ),
        points(
            "slices",
            land.slices * land.slice_costs[:, None] * scale,
            marker={"color": colour, "size": 6},
            showlegend=False,
        ),
        points(
            "location ε",
            _RIM * np.array([land.spherical.location]),
            marker={**LOCATION, "size": 11},
            showlegend=False,
        ),
    ]
    axes = square(_RIM + _TALLEST + 0.02, visible=False)
    return style.figure(traces, **axes, hovermode=False, margin=FLAT, legend={"traceorder": "normal", "itemwidth": 30})


def _sphere(land: Landscape) -> Figure:
    dots = {"color": style.FAMILIES[land.family], "size": 4, "line": {"color": "#ffffff", "width": 1}}
    # A direction and its opposite are one slice, so each is shown on both sides.
    location = np.array([land.spherical.location])
    traces = [
        cost_globe("f(θ)", land.costs),
        points("slices, on both sides", np.vstack([land.slices, -land.slices]), marker=dots, hoverinfo="skip"),
        points("location ε", 1.04 * np.vstack([location, -location]), marker={**LOCATION, "size": 6}, hoverinfo="skip"),
    ]
    return style.figure(traces, scene=globe_scene(), margin=FLAT, legend={"itemsizing": "constant"})


def _by_cosine(land: Landscape) -> Figure:
    name = SINGLE_NAMES[land.family]
    traces = [
        points(
            "uniform",
            np.column_stack([land.cosines, land.costs]),
            marker={"color": style.MUTED, "size": 5, "opacity": 0.6},
        ),
        points(
            "slices",
            np.column_stack([land.slice_cosines, land.slice_costs]),
            marker={"color": style.FAMILIES[land.family], "size": 7},
        ),
        level("sfg", land.sfg.value, (0, 1)),
        level(name, land.spherical.value, (0, 1)),
        level("max_sfg", land.max_sfg.value, (0, 1)),
    ]
    xaxis = style.axis("cosine between θ and the most telling direction", range=[-0.02, 1.02])
    return style.figure(traces, xaxis=xaxis, yaxis=style.axis("f(θ)"))

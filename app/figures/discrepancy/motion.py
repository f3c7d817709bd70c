"""What moves: components that climb, and a cloud that flows."""

from typing import Any

import numpy as np

from app.figures import style
from app.figures.discrepancy.parts import FLAT, cost_globe, discrepancy, level
from app.figures.parts import globe_scene, points, segments, square, suffix, upright
from app.figures.style import Figure, Trace
from engine.explore.climbing import STEPS, Climb
from engine.explore.curves import Curve
from engine.explore.flow import Flow
from engine.explore.landscape import MIXTURE_NAMES, SINGLE_NAMES

_HEIGHT = "mean cost about the location"
_RACER, _TARGET = {"color": style.X, "size": 4}, {"color": style.Y, "size": 5, "symbol": "square", "opacity": 0.6}
_FRAME = {"showgrid": False, "showticklabels": False, "showline": True, "mirror": True, "linecolor": style.GRID}


def climbers_figure(climb: Climb, step: int) -> Figure:
    colour, dimension = style.FAMILIES[climb.family], climb.path.shape[2]
    climbers = {
        "color": colour,
        "size": 14 if dimension != 3 else 7,
        "symbol": "diamond",
        "line": {"color": style.INK, "width": 1.5},
    }
    if dimension == 3 and climb.terrain is not None:
        # A direction and its opposite are one slice, so each is shown on both sides.
        path = np.concatenate([climb.path[: step + 1], -climb.path[: step + 1]], 1)
        trails = segments(
            "trails", path[:-1].reshape(-1, 3), path[1:].reshape(-1, 3), line={"color": "#ffffff", "width": 4}
        )
        traces = [
            cost_globe(_HEIGHT, climb.terrain),
            trails,
            points("components, on both sides", 1.03 * path[-1], marker=climbers),
        ]
        return style.figure(traces, scene=globe_scene(), margin=FLAT, showlegend=True)

    places = np.stack([climb.across, climb.heights], -1)
    traces = [
        points(
            "where they have been", places[:step].reshape(-1, 2), marker={"color": colour, "size": 6, "opacity": 0.35}
        ),
        points("components", places[step], marker=climbers, cliponaxis=False),
    ]
    xaxis = style.axis("angle from the most telling direction, in degrees", range=[0, 91])
    if climb.terrain is not None:
        half = climb.terrain[: len(climb.terrain) // 2 + 1]
        hills = np.column_stack([np.linspace(0, 180, len(half)), half])
        looks = {
            "fill": "tozeroy",
            "fillcolor": style.translucent(style.MUTED, 0.2),
            "line": {"color": style.INK, "width": 1.5},
        }
        traces.insert(0, points("landscape", hills, mode="lines", **looks))
        xaxis = style.axis("location ε, in degrees", range=[0, 180], dtick=45)
    return style.figure(traces, xaxis=xaxis, yaxis=_height_axis(climb, _HEIGHT))


def heights_figure(climb: Climb, step: int) -> Figure:
    steps = np.arange(step + 1)
    each = np.stack(np.broadcast_arrays(steps[:, None], climb.heights[: step + 1]), -1)
    faint = {"color": style.translucent(style.FAMILIES[climb.family], 0.3), "width": 1}
    traces = [
        segments("components", each[:-1].reshape(-1, 2), each[1:].reshape(-1, 2), line=faint),
        level(SINGLE_NAMES[climb.family], climb.best.value, (0, STEPS)),
        discrepancy(MIXTURE_NAMES[climb.family], Curve(steps, climb.mixture[: step + 1], np.zeros(step + 1))),
    ]
    traces[1]["name"] += ": the true maximum"
    traces[2]["name"] += f" so far: {climb.mixture[step]:.3g}"
    return style.figure(traces, xaxis=style.axis("step", range=[0, STEPS]), yaxis=_height_axis(climb, "value"))


def racers_figure(flow: Flow, frame: int) -> Figure:
    """One small picture a discrepancy, three to a row."""
    reach = 1.1 * max(float(np.abs(cloud).max()) for cloud in (flow.target, flow.frames["sfg"][0]))
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for index, (name, frames) in enumerate(flow.frames.items()):
        end, label = suffix(index), style.DISCREPANCY_NAMES[name]
        on = {"xaxis": f"x{end}", "yaxis": f"y{end}", "showlegend": not index}
        traces += [
            points("cloud y", flow.target, marker=_TARGET, **on),
            points(f"cloud x under {label}" if index else "cloud x", frames[frame], marker=_RACER, **on),
        ]
        left, bottom = index % 3 / 3, 0.0 if index >= 3 else 0.5
        layout |= square(reach, index, **_FRAME)
        layout[f"xaxis{end}"]["domain"] = [left + 0.005, left + 0.328]
        layout[f"yaxis{end}"]["domain"] = [bottom, bottom + 0.44]
        where = {"x": 0.5, "y": 1, "xref": f"x{end} domain", "yref": f"y{end} domain", "yanchor": "bottom"}
        heading = f'<b style="color:{style.DISCREPANCIES[name]}">{label}</b> {flow.distances[name][frame]:.2f}'
        layout["annotations"].append({"text": heading, "showarrow": False, **where})
    return style.figure(traces, **layout, hovermode=False, margin=FLAT, legend={"itemsizing": "constant"})


def score_figure(flow: Flow, frame: int) -> Figure:
    traces = [
        discrepancy(name, Curve(flow.steps, scores, np.zeros(len(scores)))) for name, scores in flow.distances.items()
    ]
    yaxis = style.axis(
        "exact Wasserstein distance to y", type="log", exponentformat="none", dtick="D2", minorloglabels="complete"
    )
    return style.figure(traces, xaxis=style.axis("step"), yaxis=yaxis, shapes=[upright(int(flow.steps[frame]))])


def _height_axis(climb: Climb, title: str) -> dict[str, Any]:
    return style.axis(title, range=[0, 1.1 * max(climb.best.value, float(climb.heights.max())) or 1])

"""The two clouds, and one slice of them."""

from typing import Any

import numpy as np

from app.figures import style
from app.figures.discrepancy.parts import FLAT
from app.figures.parts import points, segments, square
from app.figures.style import Figure, Trace
from engine.explore.opened import OpenedSlice
from engine.explore.scene import REACH, Scene

_ORDERS = ["same order", "reversed"]
_CAMERA = {"eye": {"x": 1.4, "y": 1.4, "z": 0.9}, "center": {"z": -0.15}}
_LARGE_KEYS = {"itemsizing": "constant"}


def clouds_figure(scene: Scene, slices: np.ndarray | None = None, family: str = "vmf") -> Figure:
    """In 2-D and 3-D as they are, and beyond that in the scene's plane. In 2-D, slices are lines through the origin."""
    if scene.dimension > 3:
        return style.figure(_dots(*scene.plane()[1:]), **_plane_axes(scene))
    traces = _dots(*scene.clouds())
    if slices is not None and scene.dimension == 2:
        looks = {"color": style.translucent(style.FAMILIES[family], min(0.5, 2.2 / len(slices) ** 0.5)), "width": 1}
        traces.insert(0, segments("slices", -0.95 * REACH * slices, 0.95 * REACH * slices, line=looks, showlegend=True))
    if scene.dimension == 2:
        return style.figure(traces, **_plane_axes(scene))
    axes = {
        f"{name}axis": style.axis(f"coordinate {number}", range=[-REACH, REACH], showticklabels=False)
        for number, name in enumerate("xyz", 1)
    }
    return style.figure(
        traces, scene={**axes, "aspectmode": "cube", "camera": _CAMERA}, margin=FLAT, legend=_LARGE_KEYS
    )


def projection_figure(scene: Scene, opened: OpenedSlice) -> Figure:
    """Each point drops onto the line of the slice."""
    plane, heading = scene.plane(), opened.heading
    traces = [
        segments(
            "the slice θ",
            -1.5 * REACH * heading[None],
            1.5 * REACH * heading[None],
            line={"color": style.INK},
            showlegend=True,
        )
    ]
    for name, cloud, colour in (("x", plane.x, style.X), ("y", plane.y, style.Y)):
        feet = np.outer(cloud @ heading, heading)
        traces.append(
            segments(f"{name} to the slice", cloud, feet, line={"color": style.translucent(colour, 0.22), "width": 1})
        )
    return style.figure(traces + _dots(plane.x, plane.y), **_plane_axes(scene))


def pairing_figure(opened: OpenedSlice) -> Figure:
    """The projections on two rails, joined pair by pair, over the cost of each order."""
    top, bottom = (
        np.column_stack([side, np.full(len(side), height)]) for side, height in ((opened.a, 1), (opened.b, 0))
    )
    tick = {"symbol": "line-ns-open", "size": 16, "line": {"width": 1.5}}
    opacity = [0.35, 1] if opened.reversed else [1, 0.35]
    bar = {"type": "bar", "orientation": "h", "y": _ORDERS, "xaxis": "x2", "yaxis": "y2"}
    traces = [
        segments("pairs", top, bottom, line={"color": style.translucent(style.MUTED, 0.55), "width": 1}),
        points("a", top, marker={**tick, "color": style.X}, showlegend=False),
        points("b", bottom, marker={**tick, "color": style.Y}, showlegend=False),
        {**bar, "name": "(1 − β)·W", "x": opened.w_parts, "marker": {"color": style.W_PART, "opacity": opacity}},
        {**bar, "name": "β·GW", "x": opened.gw_parts, "marker": {"color": style.GW_PART, "opacity": opacity}},
    ]
    # The dearer order can cost far more; the cheaper one must stay readable.
    longest = min(opened.totals.max(), max(4 * opened.cost, 0.5)) * 1.3 + 1e-9
    labels = [
        {
            "text": f" <b>f(θ) = {total:.3f}</b>" if order == _ORDERS[opened.reversed] else _dearer(total, longest),
            **{
                "x": min(total, longest / 1.3),
                "y": order,
                "xref": "x2",
                "yref": "y2",
                "xanchor": "left",
                "showarrow": False,
            },
        }
        for order, total in zip(_ORDERS, opened.totals, strict=True)
    ]
    return style.figure(
        traces,
        xaxis=style.axis("position along θ", range=[-REACH, REACH]),
        yaxis={
            "domain": [0.53, 1],
            "range": [-0.2, 1.2],
            "tickvals": [0, 1],
            "ticktext": ["b = θ·y", "a = θ·x"],
            "fixedrange": True,
        },
        xaxis2=style.axis("cost of pairing by rank", anchor="y2", range=[0, longest]),
        yaxis2={"domain": [0, 0.22], "anchor": "x2", "autorange": "reversed", "ticklabelstandoff": 6},
        barmode="stack",
        annotations=labels,
        legend={"y": 0.22, "traceorder": "normal"},
        margin={"t": 8},
    )


def _dearer(total: float, longest: float) -> str:
    return f" {total:.3f}" + " →" * bool(total > longest)


def _dots(x: np.ndarray, y: np.ndarray) -> list[Trace]:
    size = 6 if x.shape[1] == 2 else 3
    return [
        points("cloud x", x, marker={"color": style.X, "size": size, "opacity": 0.85}, hoverinfo="none"),
        points(
            "cloud y", y, marker={"color": style.Y, "size": size, "opacity": 0.85, "symbol": "square"}, hoverinfo="none"
        ),
    ]


def _plane_axes(scene: Scene) -> dict[str, Any]:
    axes = square(REACH, dtick=1, showticklabels=False)
    titles = (
        ("coordinate 1", "coordinate 2")
        if scene.dimension == 2
        else ("the most telling direction", "one at right angles")
    )
    return {name: axis | style.axis(title) for (name, axis), title in zip(axes.items(), titles, strict=True)}

"""Maps of a latent space: the codes, coloured by label, over the samples of the prior."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from app.figures import style
from engine.data.spec import DataSpec
from engine.latent.layout import Layout
from engine.latent.overlays import component_middles, prior_rings
from engine.runs.history import Snapshot

_MOST_IN_LEGEND = 12


def trace_members(labels: np.ndarray | None, n_codes: int, n_points: int) -> list[np.ndarray]:
    """The rows of a layout in each trace of its map: the prior's samples, and then the codes of each label."""
    present = () if labels is None else np.unique(labels)
    by_label = [np.flatnonzero(labels == label) for label in present] if len(present) <= _MOST_IN_LEGEND else []
    return [np.arange(n_codes, n_points), *(by_label or [np.arange(n_codes)])]


def map_figure(
    layout: Layout,
    spec: DataSpec,
    labels: np.ndarray | None,
    marks: Sequence[style.Trace] = (),
    selected: Sequence[int] = (),
    most: int | None = None,
) -> style.Figure:
    """A point's `customdata` is its row in the layout. A small map shows the first `most` codes and samples."""
    prior, *groups = trace_members(None if most else labels, layout.n_codes, len(layout.points))
    size = 4 if most else 7
    cross = {"symbol": "x-thin", "size": size - 1, "opacity": 0.6, "line": {"color": style.PRIOR, "width": 1.2}}
    traces = [_points(layout, prior[:most], "prior", {**cross, "color": style.PRIOR})]
    for rows in (group[:most] for group in groups):
        if labels is None:
            name, colour = "codes", style.DATA
        elif len(groups) == 1:
            name, colour = "codes", np.array(style.LABELS)[labels[rows] % len(style.LABELS)].tolist()
        else:
            name, colour = _label_name(spec, labels[rows[0]]), style.LABELS[labels[rows[0]] % len(style.LABELS)]
        traces.append(_points(layout, rows, style.literal(name), {"color": colour, "size": size, "opacity": 0.9}))
    for trace in traces:
        trace["selectedpoints"] = np.flatnonzero(np.isin(trace["customdata"], selected)).tolist() if selected else None
    across, up = _axis_names(layout)
    linear = layout.plane is not None  # UMAP's distances have no unit
    measured = {"showticklabels": linear, "showgrid": linear}
    return style.figure(
        [*traces, *marks],
        xaxis=style.axis(across, **measured),
        yaxis=style.axis(up, scaleanchor="x" if linear else False, **measured),
        legend={"itemsizing": "constant", "orientation": "v", "x": 1, "yanchor": "top"},
        showlegend=not most,
        uirevision=f"{layout.projection}",
        # Plotly would keep the lasso's outline, and select anew whatever later moves into it.
        selections=[],
        selectionrevision=hash(tuple(selected)) % 2**31,
        margin={"t": 6},
    )


def map_table(layout: Layout, spec: DataSpec, labels: np.ndarray | None, snapshot: Snapshot) -> pd.DataFrame:
    """Each point's place on the map, and its latent coordinates."""
    names = [""] * layout.n_codes if labels is None else [_label_name(spec, label) for label in labels]
    z = np.concatenate([snapshot.codes, snapshot.prior_samples])
    return pd.DataFrame(
        {
            "series": ["code"] * layout.n_codes + ["prior"] * len(layout.prior),
            "label": names + [f"#{number + 1}" for number in snapshot.prior_components],
            "x": layout.points[:, 0],
            "y": layout.points[:, 1],
            **{f"z{number}": column for number, column in enumerate(z.T, start=1)},
        }
    )


def _axis_names(layout: Layout) -> tuple[str, str]:
    across, up = layout.projection.axes
    if layout.projection.method == "axes":
        return f"z{across + 1}", f"z{up + 1}"
    name = "UMAP" if layout.projection.method == "umap" else "PCA plane"
    return f"{name}, x", f"{name}, y"


def prior_outlines(layout: Layout, snapshot: Snapshot) -> style.Trace:
    rings = prior_rings(layout, snapshot)
    x, y = np.pad(rings, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    opacity = min(0.55, 17 / len(rings))  # hundreds of rings would bury the codes
    line = {"color": style.translucent(style.PRIOR, opacity), "width": 1}
    return _mark("prior, 2σ", x, y, mode="lines", line=line)


def component_numbers(layout: Layout, snapshot: Snapshot, components: range) -> style.Trace:
    """Each component's number, amid its samples."""
    middles = component_middles(layout, snapshot, components)
    places = np.array(list(middles.values())).reshape(-1, 2)
    return _badges("components", places, [f"#{number + 1}" for number in middles], "markers+text")


def path_ends(layout: Layout, start: int, end: int) -> style.Trace:
    return _badges("ends", layout.points[[start, end]], ["A", "B"], "lines+markers+text")


def _badges(name: str, points: np.ndarray, texts: list[str], mode: str) -> style.Trace:
    marker = {"size": 27, "color": style.PAPER, "opacity": 0.9, "line": {"color": style.INK, "width": 1.5}}
    line = {"color": style.INK, "width": 1.5, "dash": "dot"}
    return _mark(name, points[:, 0], points[:, 1], mode=mode, text=texts, marker=marker, line=line)


def _mark(name: str, x: np.ndarray, y: np.ndarray, **looks: object) -> style.Trace:
    return {"type": "scatter", "name": name, "x": x, "y": y, "hoverinfo": "skip", "showlegend": False, **looks}


def _points(layout: Layout, rows: np.ndarray, name: str, marker: dict[str, object]) -> style.Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": layout.points[rows, 0],
        "y": layout.points[rows, 1],
        "customdata": rows.tolist(),
        "marker": marker,
        "hovertemplate": f"{name} · point %{{customdata}}<extra></extra>",
    }


def _label_name(spec: DataSpec, label: int) -> str:
    return spec.label_names[label] if 0 <= label < len(spec.label_names) else str(label)


def pad_figure(strokes: Sequence[Sequence[tuple[float, float]]]) -> style.Figure:
    """The unit square to draw on, with y pointing down as in an image."""
    x, y = np.array([point for stroke in strokes for point in (*stroke, (np.nan, np.nan))]).reshape(-1, 2).T
    pen = {"line": {"color": style.DATA, "width": 18, "shape": "spline"}, "marker": {"color": style.DATA, "size": 18}}
    paper = {"type": "rect", "x0": 0, "x1": 1, "y0": 0, "y1": 1, "layer": "below", "fillcolor": style.GRID}
    bare = {"visible": False, "fixedrange": True, "constrain": "domain"}
    return style.figure(
        [_mark("drawing", x, y, mode="lines+markers", **pen)],
        shapes=[paper | {"line": {"width": 0}}],
        xaxis={**bare, "range": [0, 1]},
        yaxis={**bare, "range": [1, 0], "scaleanchor": "x", "constraintoward": "top"},
        margin={"l": 2, "r": 2, "t": 4, "b": 4},
    )

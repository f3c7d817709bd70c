"""A run's loss curves, and the directions that its regulariser has found."""

import math
from collections.abc import Sequence

import numpy as np

from app.figures import style
from app.figures.compare.look import look
from app.figures.parts import segments, upright
from engine.config import SYMBOLS
from engine.latent.layout import Layout
from engine.latent.overlays import shadows
from engine.models.table import MODELS
from engine.runs.control import Change
from engine.runs.history import Metrics, Snapshot
from engine.runs.record import RunRecord

_ONES_AND_THREES = [digit * 10.0**power for power in range(-9, 10) for digit in (1, 3)]
_ONE_MARK = 0.06  # changes within this share of the axis, such as those of one drag, share a label


def loss_figure(record: RunRecord, metrics: Sequence[Metrics], compact: bool = False) -> style.Figure:
    """Above, the loss and its reconstruction term. Below, the regulariser before its weight."""
    regulariser = MODELS[record.config.model].term.label
    validation = "validation" if record.config.loss == "squared" else "validation, squared"
    curves = (
        ("loss", "total", {"color": style.INK, "width": 1.2}),
        ("reconstruction", "reconstruction", {"color": style.TERMS["reconstruction"], "width": 2}),
        ("validation_reconstruction", validation, {"color": style.TERMS["reconstruction"], "width": 2, "dash": "dot"}),
        *([("l1", "L1", {"color": style.TERMS["moment"], "width": 2})] if record.config.l1_weight else []),
        ("regulariser", regulariser, {"color": style.TERMS["prior"], "width": 2}),
    )
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": np.array([row["step"] for row in metrics if term in row]),
            "y": np.array([row[term] for row in metrics if term in row]),
            "line": line,
            "yaxis": "y2" if term == "regulariser" else "y",
            "showlegend": term != "regulariser",
        }
        for term, name, line in curves
    ]
    # Plotly's legend would wrap, and take half of a small picture.
    key = "  ".join(
        f"<span style='color:{line['color']}'>{'···' if 'dash' in line else '━'}</span> {name}"
        for _, name, line in curves[:-1]
    )
    corner = {"x": 1, "y": 1, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
    return style.figure(
        traces,
        xaxis=style.axis("step", anchor="y2", rangemode="tozero", tickformat=",~f"),
        yaxis=style.axis("loss", domain=[0.42, 1], **_scale(traces[:-1], compact)),
        yaxis2=style.axis(regulariser.split(",")[0].split()[-1], domain=[0, 0.36], **_scale(traces[-1:], compact)),
        hovermode="x",
        showlegend=not compact,
        annotations=[{"text": key, "showarrow": False, "font": {"size": 12}, **corner}] if compact else [],
    )


def with_quality(losses: style.Figure, metrics: Sequence[Metrics]) -> style.Figure:
    """The full-size loss figure under a panel of the running Fréchet distance, if the run's data has one."""
    if not (points := [(row["step"], row["validation_frechet"]) for row in metrics if "validation_frechet" in row]):
        return losses
    x, y = np.array(points).T
    trace = {"type": "scatter", "mode": "lines+markers", "name": "Fréchet distance of the samples", "x": x, "y": y}
    trace |= {"yaxis": "y3", "line": {"color": style.GENERATED, "width": 2}, "marker": {"size": 4}}
    layout = losses["layout"]
    panels = {
        "yaxis3": style.axis("Fréchet", domain=[0.72, 1], **_scale([trace])),
        "yaxis": layout["yaxis"] | {"domain": [0.3, 0.67]},
        "yaxis2": layout["yaxis2"] | {"domain": [0, 0.25]},
    }
    return style.figure([*losses["data"], trace], **layout | panels)


def _scale(traces: Sequence[style.Trace], compact: bool = False) -> dict[str, object]:
    """Logarithmic over a wide range, unless that would hide a value: an estimate of KL or MMD can fall below zero."""
    values = np.concatenate([trace["y"] for trace in traces])
    if not len(values) or values.min() <= 0 or values.max() < 8 * values.min():
        return {"type": "linear", "nticks": 4}
    decades = math.log10(values.max() / values.min())
    most, threes_up_to = (3, 1.4) if compact else (4, 2)
    ticks = {"dtick": math.ceil(decades / most)} if decades > threes_up_to else {"tickvals": _ONES_AND_THREES}
    return {"type": "log", "tickformat": "~g", **ticks}


def with_marks(
    figure: style.Figure, record: RunRecord, changes: Sequence[Change], now: int | None = None, epochs: bool = False
) -> style.Figure:
    """A figure over steps or `epochs`, with each change of a setting marked, and the step that a replay has reached."""
    at = record.epoch_at if epochs else float
    width = max((max(trace["x"], default=0) for trace in figure["data"]), default=0)
    groups: list[list[Change]] = []
    for change in changes:
        if groups and at(change.step - groups[-1][0].step) < _ONE_MARK * width:
            groups[-1].append(change)
        else:
            groups.append([change])
    shapes = [upright(at(change.step), width=1, dash="dash") for change in changes]
    if now is not None:
        shapes.append(upright(at(now), color=style.INK, dash="solid"))
    labels = [
        {
            "text": describe_settings({name: value for change in group for name, value in change.settings.items()}),
            **{"x": at(group[0].step), "y": 1, "yref": "paper", "xanchor": "right", "yanchor": "top"},
            **{"textangle": -90, "showarrow": False, "font": {"size": 12}},
        }
        for group in groups
    ]
    layout = figure["layout"]
    added = {"shapes": [*layout.get("shapes", ()), *shapes], "annotations": [*layout.get("annotations", ()), *labels]}
    return {**figure, "layout": layout | added}


def describe_settings(settings: dict[str, float]) -> str:
    return ", ".join(f"{SYMBOLS.get(name) or style.literal(name)} = {value:g}" for name, value in settings.items())


def directions_figure(record: RunRecord, snapshot: Snapshot, layout: Layout) -> style.Figure:
    """Left, the directions as the layout's plane sees them. Right, codes and prior along the first of them."""
    assert snapshot.directions is not None and layout.plane is not None
    colour = look(record.config.model)["line"]["color"]
    tips = snapshot.directions @ layout.plane
    # A direction and its opposite give the same slice, so each is a diameter.
    traces = [segments("directions", -tips, tips, mode="lines+markers", line={"color": colour, "width": 2.5})]
    cast = shadows(snapshot, snapshot.directions[0])
    for name, density, shade in (("codes", cast.codes, style.DATA), ("prior", cast.prior, style.PRIOR)):
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": name,
                "x": cast.centres,
                "y": density,
                "line": {"color": shade, "width": 1.5, "shape": "hvh"},
                "fill": "tozeroy",
                "fillcolor": style.translucent(shade, 0.25),
                "xaxis": "x2",
                "yaxis": "y2",
            }
        )
    rim = {"type": "circle", "x0": -1, "x1": 1, "y0": -1, "y1": 1, "line": {"color": style.MUTED, "width": 1}}
    bare = {"range": [-1.1, 1.1], "visible": False, "fixedrange": True}
    return style.figure(
        traces,
        shapes=[rim],
        xaxis={**bare, "domain": [0, 0.38]},
        yaxis={**bare, "scaleanchor": "x"},
        xaxis2=style.axis("z along the direction", domain=[0.5, 1], anchor="y2"),
        yaxis2=style.axis("density", anchor="x2", showticklabels=False, showgrid=False, rangemode="tozero"),
        legend={"x": 1, "xanchor": "right"},
    )

"""Quality against training time, against a setting, and against the weights that tuning tried."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from app.figures import style
from app.figures.compare.look import dots, look, measure_axis, numbered_look
from app.figures.parts import points
from engine.config import RunConfig
from engine.sweeps.measures import MEASURES
from engine.sweeps.table import Table
from engine.sweeps.tuning import best

_LEGEND = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"}
_TICKS = [digits * 10.0**power for power in range(-9, 10) for digits in (1, 1.5, 2, 3, 4, 5, 7)]
_LOG = {"type": "log", "tickformat": "~g", "tickvals": _TICKS}


def cost_figure(table: Table, measure: str) -> style.Figure:
    """Where each row ended, and what that took."""
    means, costs, looks = table.means(measure), table.means("cpu_seconds"), _looks(table)
    traces = [
        dots(label, "y", [means[label]], [costs[label].mean], marker=looks[label]["marker"], mode="markers")
        for label in means
        if label in costs
    ]
    xaxis = style.axis(MEASURES["cpu_seconds"].meaning)
    return style.figure(traces, xaxis=xaxis, yaxis=measure_axis(measure), legend=_LEGEND, showlegend=True)


def progress_figure(table: Table) -> style.Figure:
    looks = _looks(table)
    traces = [_curve(label, curve, looks[label]) for label, curve in table.curves().items()]
    yaxis = style.axis("Fréchet, on validation data (lower is better)", **_LOG)
    xaxis = style.axis(MEASURES["cpu_seconds"].meaning, rangemode="tozero")
    return style.figure(traces, xaxis=xaxis, yaxis=yaxis, legend=_LEGEND, showlegend=True)


def setting_figure(table: Table, setting: str, measure: str) -> style.Figure:
    """The values stand evenly, in order: κ = 0 has no place on a log scale."""
    series = table.against(setting, measure)
    values = sorted({value for line in series.values() for value in line.means})
    looks = _told_apart({label: line.model for label, line in series.items()})
    traces = [
        dots(label, "y", [*means.values()], [f"{value:g}" for value in means], mode="lines+markers", **looks[label])
        for label, (_, means) in series.items()
    ]
    order = {"type": "category", "categoryarray": [f"{value:g}" for value in values]}
    xaxis = style.axis(str(RunConfig.model_fields[setting].title), **order)
    return style.figure(traces, xaxis=xaxis, yaxis=measure_axis(measure, range=_span(table, measure)), showlegend=True)


def tuning_figure(table: Table) -> style.Figure:
    """The weight that was chosen is ringed."""
    traces, looks = [], _looks(table)
    for label, entry in table.rows.items():
        if tried := sorted((t.reg_weight, t.distance) for t in entry.trials if t.distance is not None):
            chosen, grouped = best(entry.trials), {"legendgroup": label}
            place = np.array([[chosen.reg_weight, chosen.distance]])
            ring = {"color": looks[label]["line"]["color"], "size": 17, "symbol": "circle-open", "line": {"width": 2}}
            traces += [
                _curve(label, np.array(tried), looks[label]) | grouped,
                points(f"{style.literal(label)}, chosen", place, marker=ring, showlegend=False, **grouped),
            ]
    yaxis = style.axis("Distance on validation data (lower is better)", **_LOG)
    xaxis = style.axis("Regulariser weight", type="log", tickformat="~g", dtick=1)
    return style.figure(traces, xaxis=xaxis, yaxis=yaxis, legend=_LEGEND, showlegend=True)


def _curve(label: str, curve: np.ndarray, looks: dict[str, Any]) -> style.Trace:
    x, y = curve.T
    small = looks | {"marker": looks["marker"] | {"size": 6}}
    return {"type": "scatter", "mode": "lines+markers", "name": style.literal(label), "x": x, "y": y, **small}


def _span(table: Table, measure: str) -> list[float] | None:
    """The same for every setting, so that a steep line means a setting that matters."""
    ends = [mean.mean + side * (mean.margin or 0) for mean in table.means(measure).values() for side in (-1, 1)]
    room = 0.08 * (max(ends) - min(ends))
    return [min(ends) - room, max(ends) + room] if room else None


def _looks(table: Table) -> dict[str, dict[str, Any]]:
    return _told_apart({label: entry.config.model for label, entry in table.rows.items()})


def _told_apart(models: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Each model's own look, unless a model comes twice."""
    if len(set(models.values())) == len(models):
        return {label: look(model) for label, model in models.items()}
    return {label: numbered_look(number) for number, label in enumerate(models)}

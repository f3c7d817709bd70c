"""A bound over λ, over n, over training time and over a family of runs."""

import math
from collections.abc import Sequence
from typing import Any

from app.figures import style
from app.figures.bounds import look
from engine.bounds import Bound, Report, wording
from engine.bounds.bound import Method, Quantity
from engine.bounds.curves import over_lambda, over_n
from engine.bounds.family import Knob, Member

KNOBS = {"reg_weight": "regulariser weight", "lipschitz": "Lipschitz constant"}


def lambda_figure(report: Report, quantity: Quantity, method: Method) -> style.Figure:
    """The terms, stacked, at each λ of the grid."""
    bounds = [each.claim(quantity, method).bound for each in over_lambda(report, method)]
    best, chosen = min(bounds, key=lambda bound: bound.value), report.claim(quantity, method).bound
    at_best, at_chosen = best.symbols["lam"], chosen.symbols["lam"]
    lambdas = [bound.symbols["lam"] for bound in bounds]
    shown = [max(lambdas[0], min(at_best / 40, at_chosen / 1.5)), min(lambdas[-1], max(at_best * 40, at_chosen * 1.5))]
    top = max(2.2 * best.value, 1.15 * chosen.value, 1.15 * (best.diameter or 0))
    marks = [_mark("best λ", at_best, best.value, "star")]
    marks += [_mark("your λ", at_chosen, chosen.value, "circle")] if at_chosen != at_best else []
    return style.figure(
        [*_stack(lambdas, bounds, ""), *marks],
        xaxis=style.axis("λ", type="log", range=[math.log10(end) for end in shown], dtick=1),
        yaxis=style.axis(f"bound on {quantity}", range=[0, top]),
        shapes=_diameter(report, "y", "x"),
        legend={"traceorder": "normal"},
        title=look.standing_title(report),
    )


def sample_size_figure(report: Report, quantity: Quantity) -> style.Figure:
    """The terms, stacked, over n. Everything but the mark at the sample's own size is a projection."""
    reports, methods = over_n(report), look.panels(report)
    own = next(each for each in reports if each.standing != "projection")
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for panel, method in enumerate(methods):
        bounds, suffix = [each.claim(quantity, method).bound for each in reports], look.suffix(panel)
        marks = [_mark(own.standing, own.n, own.claim(quantity, method).bound.value, "star")]
        if report.standing == "projection":
            marks.append(_mark("projection", report.n, report.claim(quantity, method).bound.value, "circle"))
        traces += _stack([each.n for each in reports], bounds, suffix)
        traces += [mark | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for mark in marks]
        top = 1.15 * max(bound.value for bound in bounds)
        layout["annotations"].append(look.heading(panel, f"<b>{wording.METHODS[method]}</b>"))
        layout["shapes"] += [line for line in _diameter(report, f"y{suffix}", f"x{suffix}") if line["y0"] < top]
        layout[f"xaxis{suffix}"] = style.axis(
            "n, projected", type="log", dtick=1, domain=look.domain(panel, methods), anchor=f"y{suffix}",
            range=[math.log10(reports[0].n), math.log10(reports[-1].n)],
        )  # fmt: skip
        layout[f"yaxis{suffix}"] = style.axis(
            "" if panel else f"bound on {quantity}", range=[0, top], anchor=f"x{suffix}"
        )
    return style.figure(look.legend_once(traces), legend=look.LEGEND_ABOVE_HEADINGS, margin={"t": 58}, **layout)


def time_figure(reports: Sequence[Report], quantity: Quantity = "generation", compact: bool = False) -> style.Figure:
    """Previews as dotted lines over the epochs, and the guarantee as a star. `compact` suits about 420 × 230 pixels."""
    traces = _lines([report.record.epoch for report in reports], reports, quantity, compact)
    return style.figure(
        traces,
        xaxis=style.axis("epoch"),
        yaxis=_distance_axis(f"{quantity}" if compact else f"bound on {quantity}", traces, reports[-1]),
        shapes=_diameter(reports[-1], "y", "x"),
        legend={"font": {"size": 11}} if compact else {},
    )


def family_figure(members: Sequence[Member], knob: Knob, quantity: Quantity) -> style.Figure:
    """Each member's bounds over its value of the knob."""
    values = [member.value for member in members]
    begun = {member.value: member.report for member in members if member.report}
    reports = list(begun.values())
    traces = _lines(list(begun), reports, quantity, joined=True) if reports else []
    span = [math.log10(values[0] / 1.3), math.log10(values[-1] * 1.3)]
    return style.figure(
        traces,
        xaxis=style.axis(KNOBS[knob], type="log", range=span, tickvals=values, ticktext=[f"{x:g}" for x in values]),
        yaxis=_distance_axis(f"bound on {quantity}", traces, reports[0]) if reports else {"visible": False},
        shapes=_diameter(reports[0], "y", "x") if reports else [],
    )


def _stack(x: Sequence[float], bounds: Sequence[Bound], suffix: str) -> list[style.Trace]:
    """The terms that do not change lie at the bottom."""
    steady_first = sorted(bounds[0].terms, key=lambda term: bounds[0].terms[term] != bounds[-1].terms[term])
    return [
        {
            "name": look.term_name(term, wording.TERMS),
            **{"x": x, "y": [bound.terms[term] for bound in bounds], "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"},
            **{"mode": "lines", "stackgroup": f"terms{suffix}", "line": {"width": 0}},
            "fillcolor": style.translucent(look.TERM_COLOURS[term], 0.85),
            "legendrank": list(wording.TERMS).index(term),
            "hovertemplate": f"{wording.TERMS[term]}: %{{y:.3g}}<extra></extra>",
        }
        for term in steady_first
    ]


def _mark(name: str, x: float, value: float, symbol: str) -> style.Trace:
    return {
        **{"name": name, "x": [x], "y": [value], "mode": "markers+text", "cliponaxis": False, "showlegend": False},
        "marker": {"symbol": symbol, "size": 15, "color": style.INK, "line": {"color": style.PAPER, "width": 1.5}},
        "text": [f"{name}<br><b>{wording.upper(value)}</b>"],
        "textposition": "top center",
        "hovertemplate": "%{y:.3g} at %{x:,.0f}<extra></extra>",
    }


def _lines(
    x: Sequence[float], reports: Sequence[Report], quantity: Quantity, compact: bool = False, joined: bool = False
) -> list[style.Trace]:
    """For each method a line through the reports, with a star on each guarantee; only `joined` runs it through those."""
    final = [report.standing == "guarantee" for report in reports]
    on_line = [index for index, is_final in enumerate(final) if joined or not is_final]
    starred = [index for index, is_final in enumerate(final) if is_final]
    standing = "" if compact or joined or not on_line else f" ({reports[on_line[0]].standing})"
    traces = []
    for method in reports[-1].assumptions:
        values = [report.claim(quantity, method).bound.value for report in reports]
        name, colour = wording.METHODS[method], look.METHOD_COLOURS[method]
        line = {"color": colour, "width": 2, "dash": "dot"}
        traces += [
            _picked(name.split(",")[0] if compact else name + standing, x, values, on_line)
            | {"mode": "lines+markers", "line": line, "marker": {"size": 9 if joined else 4, "symbol": "circle-open"}},
            _picked("guarantee", x, values, starred)
            | {"mode": "markers", "marker": {"symbol": "star", "size": 12 if compact else 17, "color": colour}},
        ]
    measured = [report.claim(quantity, next(iter(report.assumptions))).measured for report in reports]
    traces.append(
        _picked("measured", x, measured, on_line + ([] if joined else starred))
        | {"mode": "markers", "marker": {"symbol": "diamond", "size": 4 if compact else 7, "color": style.MUTED}}
    )
    return look.legend_once([trace for trace in traces if trace["x"]])


def _picked(name: str, x: Sequence[float], y: Sequence[float], indices: Sequence[int]) -> style.Trace:
    points = {"x": [x[index] for index in indices], "y": [y[index] for index in indices]}
    return {"name": name, **points, "legendrank": 2000 if name == "guarantee" else 1000, "hovertemplate": "%{y:.3g}"}


def _distance_axis(title: str, traces: Sequence[style.Trace], report: Report) -> dict[str, Any]:
    values = [value for trace in traces for value in trace["y"] if value > 0]
    values += filter(None, [report.record.statistics.diameter])
    low, high = math.log10(min(values) / 1.3), math.log10(max(values) * 1.5)
    return style.axis(
        title, type="log", range=[low, high], dtick="D2" if high - low < 2.5 else 1, minorloglabels="complete"
    )


def _diameter(report: Report, along: str, across: str) -> list[dict[str, Any]]:
    diameter = report.record.statistics.diameter
    return [] if diameter is None else [look.diameter_line(diameter, along, across)]

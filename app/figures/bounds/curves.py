"""A bound over λ, over n, over training time and over a family of runs."""

import math
from collections.abc import Sequence
from typing import Any

from app.figures import style
from app.figures.bounds import look
from app.figures.parts import suffix
from engine.bounds import Bound, Report, wording
from engine.bounds.bound import Method, Quantity
from engine.bounds.curves import over_lambda, over_n
from engine.bounds.family import Knob, Member

KNOBS = {"reg_weight": "regulariser weight", "lipschitz": "Lipschitz constant"}


# From the bottom up: first the terms that neither λ nor n can move.
_STACKING = ("loss", "transport", "lipschitz", "prior", "kl", "moment", "sampling", "confidence")


def lambda_figure(report: Report, quantity: Quantity, method: Method) -> style.Figure:
    """The terms, stacked, at each λ of the grid. Like the slider, it is in units of n."""
    bounds = [each.claim(quantity, method).bound for each in over_lambda(report, method)]
    best, chosen = min(bounds, key=lambda bound: bound.value), report.claim(quantity, method).bound
    at_best, at_chosen, *lambdas = (bound.symbols["lam"] / report.n for bound in (best, chosen, *bounds))
    shown = [max(lambdas[0], min(at_best / 20, at_chosen / 1.5)), min(lambdas[-1], max(at_best * 20, at_chosen * 1.5))]
    top = max(2.5 * best.value, 1.2 * chosen.value, 1.15 * (best.diameter or 0))
    marks = [_mark("best λ", at_best, best.value, "star")]
    marks += [_mark("your λ", at_chosen, chosen.value, "circle")] if at_chosen != at_best else []
    figure = style.figure(
        [*_stack(lambdas, bounds, ""), *marks],
        xaxis=style.axis("λ / n", type="log", range=[math.log10(end) for end in shown], dtick=1, tickformat="~g"),
        yaxis=style.axis(f"bound on {quantity}", range=[0, top]),
        legend={"traceorder": "normal"},
        title=look.standing_title(report),
    )
    look.mark_diameter(figure["layout"], best.diameter, "y", "x")
    return figure


def sample_size_figure(report: Report, quantity: Quantity) -> style.Figure:
    """The terms, stacked, over n. Everything but the mark at the sample's own size is a projection."""
    reports, methods = over_n(report), look.panels(report)
    own = next(each for each in reports if each.standing != "projection")
    sizes = {"type": "log", "dtick": 1, "range": [math.log10(reports[0].n), math.log10(reports[-1].n)]}
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {"annotations": [], "legend": look.WIDE_LEGEND, "margin": {"r": 30}}
    for panel, method in enumerate(methods):
        bounds, end = [each.claim(quantity, method).bound for each in reports], suffix(panel)
        x, y = f"x{end}", f"y{end}"
        marks = [_mark(own.standing, own.n, own.claim(quantity, method).bound.value, "star")]
        if report.standing == "projection":
            marks.append(_mark("projection", report.n, report.claim(quantity, method).bound.value, "circle"))
        traces += _stack([each.n for each in reports], bounds, end)
        traces += [mark | {"xaxis": x, "yaxis": y} for mark in marks]
        top = 1.2 * max(bound.value for bound in bounds)
        layout["annotations"].append(look.heading(panel, f"<b>{wording.METHODS[method]}</b>"))
        layout[f"xaxis{end}"] = style.axis("n, projected", domain=look.domain(panel, methods), anchor=y, **sizes)
        layout[f"yaxis{end}"] = style.axis(
            "" if panel else f"bound on {quantity}", range=[0, top], anchor=x, domain=look.UNDER_HEADINGS
        )
        look.mark_diameter(layout, bounds[0].diameter, y, x)
    return style.figure(look.legend_once(traces), **layout)


def time_figure(reports: Sequence[Report], quantity: Quantity = "generation", compact: bool = False) -> style.Figure:
    """Previews as dotted lines over the epochs, and the guarantee as a star. `compact` suits about 320 × 250 pixels."""
    traces = _lines([report.record.epoch for report in reports], reports, quantity, compact)
    title, legend = (quantity, {"font": {"size": 11}}) if compact else (f"bound on {quantity}", {})
    return _on_log_scale(traces, title, reports[-1], compact, xaxis=style.axis("epoch"), legend=legend)


def family_figure(members: Sequence[Member], knob: Knob, quantity: Quantity) -> style.Figure:
    """Each member's bounds over its value of the knob."""
    values = [member.value for member in members]
    span = [math.log10(values[0] / 1.3), math.log10(values[-1] * 1.3)]
    axis = style.axis(KNOBS[knob], type="log", range=span, tickvals=values, ticktext=[f"{x:g}" for x in values])
    begun = {member.value: member.report for member in members if member.report}
    if not (reports := list(begun.values())):
        return style.figure([], xaxis=axis, yaxis=style.axis(f"bound on {quantity}", showticklabels=False))
    traces = _lines(list(begun), reports, quantity, joined=True)
    return _on_log_scale(traces, f"bound on {quantity}", reports[0], xaxis=axis)


def _stack(x: Sequence[float], bounds: Sequence[Bound], end: str) -> list[style.Trace]:
    return [
        {
            **look.term_trace(term, "y"),
            **{"x": x, "y": [bound.terms[term] for bound in bounds], "xaxis": f"x{end}", "yaxis": f"y{end}"},
            **{"mode": "lines", "stackgroup": f"terms{end}", "line": {"width": 0}},
            "fillcolor": style.translucent(look.TERM_COLOURS[term], 0.85),
        }
        for term in sorted(bounds[0].terms, key=_STACKING.index)
    ]


def _mark(name: str, x: float, value: float, symbol: str) -> style.Trace:
    return {
        **{"name": name, "x": [x], "y": [value], "mode": "markers+text", "cliponaxis": False, "showlegend": False},
        "marker": {"symbol": symbol, "size": 15, "color": style.INK, "line": {"color": style.PAPER, "width": 1.5}},
        "text": [f"{name}<br><b>{wording.upper(value)}</b>"],
        "textposition": "top center",
        "hovertemplate": "%{y:.3g} at %{x:,.3~r}<extra></extra>",
    }


def _lines(
    x: Sequence[float], reports: Sequence[Report], quantity: Quantity, compact: bool = False, joined: bool = False
) -> list[style.Trace]:
    """For each method a line, and a star on each guarantee. The line runs through the stars only if `joined`."""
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


def _on_log_scale(
    traces: list[style.Trace], title: str, report: Report, compact: bool = False, **layout: Any
) -> style.Figure:
    """Certificates and published bounds are orders of magnitude apart."""
    diameter = report.record.statistics.diameter
    values = list(filter(None, [diameter, *(value for trace in traces for value in trace["y"])]))
    low, high = math.log10(min(values) / 1.3), math.log10(max(values) * 1.5)
    digits = (1, 2, 5) if high - low < (1.5 if compact else 2.5) else (1,)
    ticks = [digit * 10.0**power for power in range(math.floor(low), math.ceil(high)) for digit in digits]
    labels = list(map(wording.number, ticks))
    layout["yaxis"] = style.axis(title, type="log", range=[low, high], tickvals=ticks, ticktext=labels)
    look.mark_diameter(layout, diameter, "y", "x")
    return style.figure(traces, **layout)

"""Each bound as a stacked bar of its terms."""

from typing import Any

from app.figures import style
from app.figures.bounds import look
from app.figures.parts import suffix
from engine.bounds import Claim, Report, wording
from engine.bounds.bound import Method
from engine.bounds.report import QUANTITIES

_HATCHING = {"guarantee": "", "preview": ".", "projection": "/"}


def terms_figure(report: Report, chosen: Claim | None = None) -> style.Figure:
    """A row for each quantity and a panel for each method. Only a guarantee's bars are solid."""
    methods = look.panels(report)
    claims = {method: [report.claim(quantity, method) for quantity in QUANTITIES] for method in methods}
    reaches = {method: _reach(claims[method]) for method in methods}
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for panel, method in enumerate(methods):
        axis, reach, heading = f"x{suffix(panel)}", reaches[method], f"<b>{wording.METHODS[method]}</b>"
        traces += [*_bars(claims[method], _HATCHING[report.standing], axis), _measured(claims[method], axis)]
        if method == "held-out":
            traces.append(_baselines(report, reach, axis))
            heading += f", magnified {zoom:,.0f}×" if (zoom := reaches[methods[0]] / reach) > 2 else ""
        labels = [_label(claim, chosen, reach, axis) for claim in claims[method]]
        layout["annotations"] += [look.heading(panel, heading), *labels]
        layout[f"xaxis{suffix(panel)}"] = style.axis(
            "distance", domain=look.domain(panel, methods), range=[0, reach], anchor="y", fixedrange=True
        )
        look.mark_diameter(layout, report.record.statistics.diameter, axis, "y")
    rows = {"tickvals": [0, 1, 2], "ticktext": list(QUANTITIES), "range": [2.7, -0.85], "showgrid": False}
    return style.figure(
        look.legend_once(traces),
        barmode="stack",
        yaxis=rows | {"fixedrange": True, "ticklabelstandoff": 8, "domain": look.UNDER_HEADINGS},
        legend=look.WIDE_LEGEND,
        title=look.standing_title(report),
        **layout,
    )


def method_of(trace: style.Trace, report: Report) -> Method:
    """The method in whose panel a trace of the figure lies."""
    return next(method for panel, method in enumerate(look.panels(report)) if trace["xaxis"] == f"x{suffix(panel)}")


def _bars(claims: list[Claim], hatching: str, axis: str) -> list[style.Trace]:
    return [
        {
            "type": "bar",
            "orientation": "h",
            **look.term_trace(term, "x"),
            "x": [claim.bound.terms.get(term, 0) for claim in claims],
            "y": [0, 1, 2],
            "xaxis": axis,
            "width": 0.44,
            "marker": {
                "color": look.TERM_COLOURS[term],
                "pattern": {"shape": hatching, "fillmode": "overlay", "fgcolor": style.PAPER, "size": 7},
            },
        }
        for term in wording.TERMS
        if any(term in claim.bound.terms for claim in claims)
    ]


def _measured(claims: list[Claim], axis: str) -> style.Trace:
    return {
        "name": "what is bounded",
        "showlegend": False,
        "x": [claim.measured for claim in claims],
        "y": [0, 1, 2],
        "xaxis": axis,
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 11, "color": style.INK, "line": {"color": style.PAPER, "width": 1.5}},
        "cliponaxis": False,
        "hovertemplate": "measured: %{x:.3g}<extra></extra>",
    }


def _reach(claims: list[Claim]) -> float:
    """Where a panel's axis ends. A bar that would dwarf the others is left to run off it."""
    values = [claim.bound.value for claim in claims]
    if claims[0].method == "held-out":
        return 2.2 * max(values)
    shown = max(values) if max(values) < 12 * min(values) else 3 * min(values)
    return 1.32 * max(shown, claims[0].bound.diameter or 0)


def _label(claim: Claim, chosen: Claim | None, reach: float, axis: str) -> dict[str, Any]:
    value = claim.bound.value
    text = f"<b>{wording.upper(value)}</b>" + " vacuous" * bool(claim.bound.vacuous) + " →" * (value > reach)
    place = {"x": value, "xanchor": "left", "xshift": 7} if value < 0.7 * reach else {"x": reach, "xanchor": "right"}
    return {
        **{"text": text, "xref": axis, "y": QUANTITIES.index(claim.quantity), "showarrow": False, **place},
        "font": {"color": look.VACUOUS if claim.bound.vacuous else style.INK},
        "bgcolor": style.PAPER,
        "bordercolor": style.INK if claim == chosen else style.CLEAR,
    }


def _baselines(report: Report, reach: float, axis: str) -> style.Trace:
    """Ticks under the bars. Those that are off the scale are named at its end, with their values."""
    marks = []
    for row, quantity in enumerate(QUANTITIES):
        values = {wording.BASELINES[name]: value for name, value in report.baselines(quantity).items()}
        shown = sorted((value, name) for name, value in values.items() if value < 0.8 * reach)
        sides = ["bottom left", "bottom center", "bottom right"] if len(shown) > 2 else ["bottom left", "bottom right"]
        marks += [(value, row + 0.3, name, side, 8) for (value, name), side in zip(shown, sides, strict=False)]
        if beyond := [f"{name} {wording.number(value)}" for name, value in values.items() if value >= 0.8 * reach]:
            marks.append((reach, row + 0.36, f"{', '.join(beyond)} →", "middle left", 0))
    x, y, text, position, size = map(list, zip(*marks, strict=True)) if marks else [[]] * 5
    return {
        **{"name": "baselines", "x": x, "y": y, "xaxis": axis, "mode": "markers+text", "showlegend": False},
        **{"text": text, "textposition": position, "textfont": {"color": style.MUTED, "size": 12}, "cliponaxis": False},
        "marker": {"symbol": "triangle-up", "size": size, "color": style.MUTED, "opacity": 1, "line": {"width": 0}},
        "hoverinfo": "skip",
    }

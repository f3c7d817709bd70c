"""Each bound as a stacked bar of its terms."""

from typing import Any

from app.figures import style
from app.figures.bounds import look
from engine.bounds import Claim, Report, wording
from engine.bounds.bound import Method
from engine.bounds.report import QUANTITIES

_HATCHING = {"guarantee": "", "preview": ".", "projection": "/"}
_ROOM_FOR_LABELS = 1.32


def terms_figure(report: Report, chosen: Claim | None = None) -> style.Figure:
    """A row for each quantity and a panel for each method. Only a guarantee's bars are solid."""
    methods, diameter = look.panels(report), report.record.statistics.diameter
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    published = [report.claim(quantity, methods[0]).bound.value for quantity in QUANTITIES]
    for panel, method in enumerate(methods):
        claims, axis = [report.claim(quantity, method) for quantity in QUANTITIES], f"x{look.suffix(panel)}"
        largest = max(claim.bound.value for claim in claims)
        heading, reach = f"<b>{wording.METHODS[method]}</b>", _ROOM_FOR_LABELS * max(largest, diameter or 0)
        if method == "held-out":
            reach = 2.2 * largest
            heading += (
                f", magnified {_ROOM_FOR_LABELS * max(published) / reach:,.0f}×" if max(published) > 3 * largest else ""
            )
            traces += _baselines(report, reach, axis)
        traces += [*_bars(claims, _HATCHING[report.standing], axis), _measured(claims, axis)]
        layout["annotations"] += [look.heading(panel, heading), *(_label(claim, chosen, axis) for claim in claims)]
        if diameter is not None and diameter < reach:
            layout["shapes"].append(look.diameter_line(diameter, axis, "y"))
        layout[f"xaxis{look.suffix(panel)}"] = style.axis(
            "distance", domain=look.domain(panel, methods), range=[0, reach], anchor="y", fixedrange=True
        )
    rows = {"tickvals": [0, 1, 2], "ticktext": list(QUANTITIES), "range": [2.5, -0.7], "showgrid": False}
    return style.figure(
        look.legend_once(traces),
        barmode="stack",
        yaxis=rows | {"fixedrange": True, "ticklabelstandoff": 8},
        legend=look.LEGEND_ABOVE_HEADINGS,
        margin={"t": 58},
        title=look.standing_title(report),
        **layout,
    )


def method_of(trace: style.Trace, report: Report) -> Method:
    """The method in whose panel a trace of the figure lies."""
    return next(
        method for panel, method in enumerate(look.panels(report)) if trace["xaxis"] == f"x{look.suffix(panel)}"
    )


def _bars(claims: list[Claim], hatching: str, axis: str) -> list[style.Trace]:
    return [
        {
            "type": "bar",
            "orientation": "h",
            "name": look.term_name(term, wording.TERMS),
            "x": [claim.bound.terms.get(term, 0) for claim in claims],
            "y": [0, 1, 2],
            "xaxis": axis,
            "width": 0.44,
            "marker": {
                "color": look.TERM_COLOURS[term],
                "pattern": {"shape": hatching, "fillmode": "overlay", "fgcolor": style.PAPER, "size": 7},
            },
            "legendrank": list(wording.TERMS).index(term),
            "hovertemplate": f"{wording.TERMS[term]}: %{{x:.3g}}<extra></extra>",
        }
        for term in wording.TERMS
        if any(term in claim.bound.terms for claim in claims)
    ]


def _measured(claims: list[Claim], axis: str) -> style.Trace:
    return {
        "name": "measured",
        "x": [claim.measured for claim in claims],
        "y": [0, 1, 2],
        "xaxis": axis,
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 11, "color": style.INK, "line": {"color": style.PAPER, "width": 1.5}},
        "cliponaxis": False,
        "hovertemplate": "measured: %{x:.3g}<extra></extra>",
    }


def _label(claim: Claim, chosen: Claim | None, axis: str) -> dict[str, Any]:
    text = f"<b>{wording.upper(claim.bound.value)}</b>" + (" vacuous" if claim.bound.vacuous else "")
    return {
        "text": text,
        **{"xref": axis, "x": claim.bound.value, "xanchor": "left", "xshift": 7, "y": QUANTITIES.index(claim.quantity)},
        "showarrow": False,
        "font": {"size": 14, "color": look.VACUOUS if claim.bound.vacuous else style.INK},
        "bgcolor": style.PAPER,
        "bordercolor": style.INK if claim == chosen else style.CLEAR,
    }


def _baselines(report: Report, reach: float, axis: str) -> list[style.Trace]:
    """Ticks under the bars. One that is off the scale stands at its end, with its value."""
    traces = []
    for name, symbol in {"real": "circle", "noise": "x", "mean": "square"}.items():
        rows = {row: values[name] for row, q in enumerate(QUANTITIES) if name in (values := report.baselines(q))}
        beyond = [value > reach for value in rows.values()]
        traces.append(
            {
                "name": wording.BASELINES[name],
                "x": [min(value, reach * 0.985) for value in rows.values()],
                "y": [
                    row + (-0.1 if name == "noise" else 0.12) if far else row + 0.33
                    for row, far in zip(rows, beyond, strict=True)
                ],
                "xaxis": axis,
                "mode": "markers+text",
                "text": [
                    f"{wording.number(x)} → " if far else "" for x, far in zip(rows.values(), beyond, strict=True)
                ],
                "textposition": "middle left",
                "textfont": {"color": style.MUTED, "size": 12},
                "marker": {"symbol": symbol, "size": 8, "color": style.MUTED},
                "customdata": list(rows.values()),
                "legendrank": 2000,
                "hovertemplate": f"the same certificate for {wording.BASELINES[name]}: %{{customdata:.3g}}<extra></extra>",
            }
        )
    return traces

"""The discrepancies over κ, over β, over both, and over the size of the samples."""

import math

import numpy as np

from app.figures import style
from app.figures.discrepancy.parts import discrepancy, level, line
from app.figures.parts import LOCATION, points, upright
from app.figures.style import Figure
from engine.explore.curves import LEAST_KAPPA, MOST_KAPPA, Curve, Map, OverKappa
from engine.explore.landscape import SINGLE_NAMES, Landscape
from engine.explore.rates import SIZES, Rate

_KAPPA_AXIS = style.axis("concentration κ", type="log", dtick=1, exponentformat="none")
_BETA_TITLE = "β: from W alone to GW alone"
_SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def kappa_figure(
    curves: OverKappa, mixtures: dict[str, Curve], now: Landscape, kappa: float, inequality: bool
) -> Figure:
    span, shown = (LEAST_KAPPA, MOST_KAPPA), max(kappa, LEAST_KAPPA)
    traces = [level("sfg", curves.sfg.value, span), level("max_sfg", curves.max_sfg.value, span)]
    if inequality:
        edge = {"color": style.translucent(style.VMF, 0.4), "width": 1}
        band = {"fill": "tonexty", "fillcolor": style.translucent(style.VMF, 0.1), "legendrank": 2000}
        traces += [
            line("lower limit", curves.lower, edge, showlegend=False),
            line("the paper's limits", curves.upper, edge, **band),
        ]
    for name, curve in curves.estimates.items():
        label = f"{style.DISCREPANCY_NAMES[name]}, estimated"
        dots = {"mode": "markers", "marker": {"color": style.DISCREPANCIES[name], "size": 6}, "showlegend": False}
        traces.append(discrepancy(name, curves.maxima[name], legendgroup=name))
        traces.append(line(label, curve, style.discrepancy_line(name), legendgroup=name, **dots))
    traces += [discrepancy(name, curve, opacity=0.75) for name, curve in mixtures.items()]
    marker = {"color": style.FAMILIES[now.family], "size": 16, "line": {"color": style.PAPER, "width": 2}}
    traces.append(points("at this κ", np.array([[shown, now.spherical.value]]), marker=marker, showlegend=False))
    return style.figure(
        traces,
        xaxis=_KAPPA_AXIS | {"range": [math.log10(LEAST_KAPPA) - 0.1, math.log10(MOST_KAPPA) + 0.1]},
        yaxis=style.axis("discrepancy", range=[0, 1.12 * curves.max_sfg.value or 1]),
        shapes=[upright(shown)],
        legend={"traceorder": "normal"},
    )


def beta_figure(curves: dict[str, Curve], full: Curve, beta: float) -> Figure:
    unsliced = line("full FGW (POT)", full, {"color": style.GW_PART, "width": 2.5, "dash": "dot"}, mode="lines+markers")
    traces = [*(discrepancy(name, curve) for name, curve in curves.items()), unsliced]
    for trace in traces:
        trace["legendgroup"] = trace["name"]
    dots = [
        points(
            f"{trace['name']} read off at this β",
            np.array([[beta, np.interp(beta, trace["x"], trace["y"])]]),
            marker={"color": trace["line"]["color"], "size": 10},
            legendgroup=trace["name"],
            showlegend=False,
        )
        for trace in traces
    ]
    return style.figure(
        traces + dots,
        xaxis=style.axis(_BETA_TITLE, range=[-0.02, 1.02]),
        yaxis=style.axis("discrepancy", rangemode="tozero"),
        shapes=[upright(beta)],
    )


def map_figure(chart: Map, kappa: float, beta: float) -> Figure:
    name = style.DISCREPANCY_NAMES[SINGLE_NAMES[chart.family]]
    heat = {
        "type": "contour",
        "name": name,
        **{"x": chart.kappas, "y": chart.betas, "z": chart.values},
        "colorscale": style.MAGNITUDE,
        "contours": {"coloring": "heatmap"},
        "line": {"color": "rgba(255,255,255,0.35)"},
        "colorbar": {"title": {"text": name, "side": "right"}, "thickness": 12, "outlinewidth": 0},
        "hovertemplate": "κ = %{x:.3g}, β = %{y}: %{z:.3g}<extra></extra>",
    }
    here = np.array([[max(kappa, LEAST_KAPPA), beta]])
    return style.figure(
        [heat, points("these κ and β", here, marker={**LOCATION, "size": 13}, hoverinfo="skip", cliponaxis=False)],
        xaxis=_KAPPA_AXIS | {"range": [math.log10(LEAST_KAPPA), math.log10(MOST_KAPPA)]},
        yaxis=style.axis(_BETA_TITLE, range=[0, 1]),
        showlegend=False,
    )


def rates_figure(rates: dict[int, Rate], title: str, colour: str) -> Figure:
    """Each dimension relative to its first value, so that the slopes can be compared on one scale."""
    traces = []
    for index, (dimension, rate) in enumerate(rates.items()):
        looks = {"color": colour, "width": 1.2 + 0.8 * index}
        marker = {"symbol": _SYMBOLS[index], "size": 9}
        name = f"d = {dimension}: n<sup>{rate.exponent:.2f}</sup>".replace("-", "−")
        traces.append(line(name, rate.relative, looks, mode="lines+markers", marker=marker))
    return style.figure(
        traces,
        xaxis=style.axis("points in each sample, n", type="log", tickvals=SIZES),
        yaxis=style.axis(
            f"{title}, as a share of that at n = {SIZES[0]}",
            type="log",
            range=[-1.8, 0.2],
            tickvals=[0.03, 0.1, 0.3, 1],
        ),
        legend={"orientation": "v", "x": 0.03, "y": 0.03},
        margin={"t": 8},
    )

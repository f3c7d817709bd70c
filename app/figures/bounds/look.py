"""What the figures of the bounds share: colours, the line at Δ, and one panel for each method."""

import math
from collections.abc import Sequence
from typing import Any

from app.figures import style
from app.figures.parts import suffix
from engine.bounds import Report, wording
from engine.bounds.bound import Method

TERM_COLOURS = {
    **style.TERMS,
    "loss": style.TERMS["reconstruction"],
    "transport": style.TERMS["reconstruction"],
    "sampling": "#b48ce0",
}
METHOD_COLOURS = {"held-out": "#228855", "pac-bayes-bounded": style.INK, "pac-bayes-manifold": style.PRIOR}
VACUOUS = "#dd4466"

WIDE_LEGEND = {"xref": "container", "yref": "container", "yanchor": "top", "traceorder": "normal"}
UNDER_HEADINGS = [0, 0.92]

_GAP = 0.05


def term_trace(term: str, axis: str) -> style.Trace:
    """How a term is named, ranked and read on `axis`. The loss and the transport cost share a line of the legend."""
    return {
        "name": "measured" if term in ("loss", "transport") else wording.TERMS[term],
        "legendrank": list(wording.TERMS).index(term),
        "hovertemplate": f"{wording.TERMS[term]}: %{{{axis}:.3g}}<extra></extra>",
    }


def standing_title(report: Report) -> dict[str, Any]:
    """Stays on a downloaded picture, so that it cannot pass for more than it is."""
    text = f"{report.standing.upper()}  ·  n = {report.n:,}  ·  δ = {report.settings.delta:g}"
    font = {"size": 11, "color": style.MUTED}
    return {
        "text": text,
        "font": font,
        "x": 0,
        "xanchor": "left",
        "y": 0,
        "yanchor": "bottom",
        "pad": {"b": 3, "l": 2},
    }


def panels(report: Report) -> list[Method]:
    """From left to right: the published bounds, and then the certificate."""
    return sorted(report.assumptions, key=lambda method: method == "held-out")


def domain(panel: int, methods: Sequence[Method]) -> list[float]:
    pitch = (1 + _GAP) / len(methods)
    return [panel * pitch, min(1.0, (panel + 1) * pitch - _GAP)]


def heading(panel: int, text: str) -> dict[str, Any]:
    place = {
        "xref": f"x{suffix(panel)} domain",
        "x": 0,
        "xanchor": "left",
        "yref": "y domain",
        "y": 1,
        "yanchor": "bottom",
    }
    return {"text": text, "showarrow": False, **place}


def mark_diameter(layout: dict[str, Any], diameter: float | None, along: str, across: str) -> None:
    """Adds the line at Δ to the axis named `along`, such as "x2", if it lies within that axis's range."""
    at, over = along[0], across[0]
    axis = layout[f"{at}axis{along[1:]}"]
    if (
        diameter is None
        or (place := math.log10(diameter) if axis.get("type") == "log" else diameter) > axis["range"][1]
    ):
        return
    references = {f"{at}ref": along, f"{over}ref": f"{across} domain"}
    ends = {f"{at}0": diameter, f"{at}1": diameter, f"{over}0": 0, f"{over}1": 1}
    # On a strip of paper, as its red would be lost on the Lipschitz term.
    looks = {"color": style.PAPER, "width": 3}, {"color": VACUOUS, "width": 2, "dash": "dash"}
    anchors = (
        {"xanchor": "left", "yanchor": "top", "xshift": 2}
        if at == "x"
        else {"xanchor": "right", "yanchor": "bottom", "yshift": 2}
    )
    label = {"text": f"Δ = {diameter:.3g}: vacuous beyond", "font": {"color": VACUOUS}, "showarrow": False}
    layout.setdefault("shapes", []).extend({"type": "line", **references, **ends, "line": line} for line in looks)
    layout.setdefault("annotations", []).append(
        label | references | anchors | {at: place, over: 1, "bgcolor": style.PAPER}
    )


def legend_once(traces: list[style.Trace]) -> list[style.Trace]:
    """Panels repeat their traces' names. The legend lists each once, and a click on it hides them all."""
    first = {trace["name"]: trace for trace in reversed(traces) if trace.get("showlegend", True)}
    return [trace | {"legendgroup": trace["name"], "showlegend": first.get(trace["name"]) is trace} for trace in traces]

"""What the figures of the bounds share: colours, the line at Δ, and one panel for each method."""

from collections.abc import Sequence
from typing import Any

from app.figures import style
from engine.bounds import Report
from engine.bounds.bound import Method

TERM_COLOURS = {
    **style.TERMS,
    "loss": style.TERMS["reconstruction"],
    "transport": style.TERMS["reconstruction"],
    "sampling": "#b48ce0",
}
METHOD_COLOURS = {"held-out": "#228855", "pac-bayes-bounded": style.INK, "pac-bayes-manifold": style.PRIOR}
VACUOUS = "#cc3355"
REGENERATED = style.TERMS["reconstruction"]

_GAP = 0.05


def term_name(term: str, names: dict[str, str]) -> str:
    """The loss and the transport cost share a colour, so they share a line of the legend."""
    return "measured part" if term in ("loss", "transport") else names[term]


def standing_title(report: Report) -> dict[str, Any]:
    """Stays on a downloaded picture, so that it cannot pass for more than it is."""
    text = f"{report.standing.upper()}  ·  n = {report.n:,}  ·  δ = {report.settings.delta:g}"
    font = {"size": 11, "color": style.MUTED}
    return {
        "text": text,
        "font": font,
        "x": 1,
        "xanchor": "right",
        "y": 0,
        "yanchor": "bottom",
        "pad": {"b": 3, "r": 4},
    }


def panels(report: Report) -> list[Method]:
    """From left to right: the published bounds, and then the certificate."""
    return sorted(report.assumptions, key=lambda method: method == "held-out")


def suffix(panel: int) -> str:
    """What follows "x" or "xaxis" in Plotly's names for the axes of a panel."""
    return str(panel + 1) if panel else ""


def domain(panel: int, methods: Sequence[Method]) -> list[float]:
    pitch = (1 + _GAP) / len(methods)
    return [panel * pitch, min(1.0, (panel + 1) * pitch - _GAP)]


def heading(panel: int, text: str) -> dict[str, Any]:
    place = {
        "xref": f"x{suffix(panel)} domain",
        "x": 0,
        "xanchor": "left",
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
    }
    return {"text": text, "showarrow": False, "font": {"size": 15}, **place}


def diameter_line(diameter: float, along: str, across: str) -> dict[str, Any]:
    """A line at Δ on the axis `along`, as long as the axis `across`; such as "x2" and "y"."""
    at, over = along[0], across[0]
    label = {"text": f" Δ = {diameter:.3g}: vacuous beyond ", "font": {"color": VACUOUS, "size": 13}, "textangle": 0}
    anchors = {
        "textposition": "end",
        "xanchor": "left" if at == "x" else "right",
        "yanchor": "top" if at == "x" else "bottom",
    }
    return {
        "type": "line",
        **{f"{at}ref": along, f"{at}0": diameter, f"{at}1": diameter},
        **{f"{over}ref": f"{across} domain", f"{over}0": 0, f"{over}1": 1},
        "line": {"color": VACUOUS, "width": 2, "dash": "dash"},
        "label": label | anchors,
    }


def legend_once(traces: list[style.Trace]) -> list[style.Trace]:
    """Panels repeat their traces' names. The legend lists each once, and a click on it hides them all."""
    first = {trace["name"]: trace for trace in reversed(traces) if trace.get("showlegend", True)}
    return [trace | {"legendgroup": trace["name"], "showlegend": first.get(trace["name"]) is trace} for trace in traces]


LEGEND_ABOVE_HEADINGS = {"yref": "container", "y": 1, "yanchor": "top", "traceorder": "normal"}

"""The palette, and the figures' common look.

A figure is Plotly's own dictionary, `{"data": [...], "layout": {...}}`. Building it from `plotly.graph_objects`
would check every attribute at every move of a slider, which costs more than most of our computations; `standalone`
does that check for reports and tests.
"""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

Figure = dict[str, Any]
Trace = dict[str, Any]

# The browser swaps these two for the text and background colours of the theme in use.
INK = "#1c2333"
PAPER = "#fffffe"
MUTED = "#8a92a3"
GRID = "rgba(138,146,163,0.2)"
CLEAR = "rgba(0,0,0,0)"

# Each colour reads on both backgrounds. Those that share a figure stay apart under colour blindness.
X = DATA = "#2f7fe0"
Y = GENERATED = "#e8890c"
PRIOR = "#9a6a3a"
VMF = "#12b07f"
POWER_SPHERICAL = "#b8309a"
FAMILIES = {"vmf": VMF, "ps": POWER_SPHERICAL}
FAMILY_NAMES = {"vmf": "von Mises-Fisher", "ps": "power spherical"}

# A spherical discrepancy has the colour of its family; a mixture's line is dashed.
DISCREPANCIES = {
    "sfg": MUTED,
    "max_sfg": INK,
    "ssfg": VMF,
    "pssfg": POWER_SPHERICAL,
    "mssfg": VMF,
    "mpssfg": POWER_SPHERICAL,
}
DISCREPANCY_NAMES = {
    "sfg": "SFG",
    "max_sfg": "max-SFG",
    "ssfg": "SSFG",
    "pssfg": "PSSFG",
    "mssfg": "MSSFG",
    "mpssfg": "MPSSFG",
}

# The two parts of a slice's cost.
W_PART = "#56b4e9"
GW_PART = "#7d5bd0"

# The terms of a bound and of a loss.
TERMS = {
    "reconstruction": "#3f5fc4",
    "kl": "#e3b81e",
    "confidence": "#a7b7c2",
    "moment": "#6dc6f1",
    "lipschitz": "#da591b",
    "prior": PRIOR,
}

# Classes of a data set and components of a prior, in order; they repeat after the tenth.
LABELS = ("#536ac0", "#dd6f30", "#26a071", "#ef3d61", "#9868fd", "#845a3d", "#f37bd0", "#978897", "#cbc82d", "#51cbfc")

# For magnitudes, such as a cost over the sphere.
MAGNITUDE = "Cividis"

_AXIS = {
    "gridcolor": GRID,
    "linecolor": MUTED,
    "zeroline": False,
    "automargin": True,
    "exponentformat": "power",
    "title": {"standoff": 8},
}
_SCENE_AXIS = {"gridcolor": MUTED, "showbackground": False, "showspikes": False, "zeroline": False}
TEMPLATE = {
    "layout": {
        "font": {"color": INK, "family": '"Source Sans", "Source Sans 3", system-ui, sans-serif'},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": LABELS,
        "margin": {"l": 12, "r": 12, "t": 30, "b": 12},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": CLEAR},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "scene": {"xaxis": _SCENE_AXIS, "yaxis": _SCENE_AXIS, "zaxis": _SCENE_AXIS},
    }
}


def figure(traces: Iterable[Trace], **layout: Any) -> Figure:
    """A figure from trace dictionaries, whose arrays may be NumPy's or torch's. Nest keys: `marker={"size": 4}`."""
    return {"data": list(traces), "layout": layout}


def standalone(drawn: Figure) -> go.Figure:
    """The figure as a checked Plotly object in the light theme, for use outside the pages."""
    return go.Figure(drawn["data"], {**drawn["layout"], "template": TEMPLATE})


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **settings}


def discrepancy_line(name: str) -> dict[str, Any]:
    """The `line` of one of the six discrepancies."""
    return {"color": DISCREPANCIES[name], "width": 2.5, "dash": "dash" if name in ("mssfg", "mpssfg") else "solid"}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def literal(text: object) -> str:
    """A user's text, safe in a figure, where Plotly would read tags and `%{...}` in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")

"""What the figures of the Compare page share."""

from collections.abc import Sequence
from typing import Any

from app.figures import style
from engine.models.table import MODELS
from engine.sweeps.intervals import Interval
from engine.sweeps.measures import MEASURES

# The DRAE family takes the colours of its discrepancies. The others come in kindred pairs.
_OTHERS = {
    "vae": (style.TERMS["kl"], False),
    "gmvae": (style.TERMS["kl"], True),
    "vampprior": (style.TERMS["lipschitz"], False),
    "prae": (style.GW_PART, False),
    "wae": (style.W_PART, False),
    "swae": (style.W_PART, True),
}


def look(model: str) -> dict[str, Any]:
    """The `line` and the `marker` of a model."""
    discrepancy = MODELS[model].regulariser.replace("-", "_")
    if discrepancy not in style.DISCREPANCIES:
        return _look(*_OTHERS.get(model, (style.PRIOR, False)))
    line = style.discrepancy_line(discrepancy)
    return _look(line["color"], dashed=line["dash"] == "dash")


def numbered_look(number: int) -> dict[str, Any]:
    laps, place = divmod(number, len(style.LABELS))
    return _look(style.LABELS[place], dashed=laps % 2 == 1)


def _look(colour: str, dashed: bool) -> dict[str, Any]:
    return {
        "line": {"color": colour, "width": 2, "dash": "dash" if dashed else "solid"},
        "marker": {"color": colour, "size": 9, "symbol": "diamond" if dashed else "circle"},
    }


def dots(label: str, along: str, intervals: Sequence[Interval], at: Sequence[Any], **more: Any) -> style.Trace:
    """Means with their error bars, `along` the x or the y axis, `at` places on the other."""
    bars = {"array": [interval.margin for interval in intervals], "color": more["marker"]["color"], "thickness": 1.5}
    means = {along: [interval.mean for interval in intervals], f"error_{along}": bars}
    return {"type": "scatter", "name": style.literal(label), "y" if along == "x" else "x": list(at), **means, **more}


def measure_axis(measure: str, **settings: Any) -> dict[str, Any]:
    about = MEASURES[measure]
    return style.axis(f"{about.label} ({'lower' if about.lower_is_better else 'higher'} is better)", **settings)

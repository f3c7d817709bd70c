"""The time that each sampler of directions takes."""

import numpy as np

from app.figures import style
from app.figures.style import Figure

_BARS = {
    "vmf_scipy": ("<b>vMF</b><br>SciPy's sampler", style.translucent(style.VMF, 0.45)),
    "vmf_table": ("<b>vMF</b><br>our table", style.VMF),
    "ps_beta": ("<b>power spherical</b><br>from a Beta variable", style.translucent(style.POWER_SPHERICAL, 0.45)),
    "ps_table": ("<b>power spherical</b><br>our table", style.POWER_SPHERICAL),
    "table": ("building a table,<br>once for each κ", style.MUTED),
}


def timing_figure(seconds: dict[str, np.ndarray]) -> Figure:
    """The median of the rounds, with their middle half as the error bar."""
    low, middle, high = np.array([np.percentile(1000 * seconds[name], [25, 50, 75]) for name in _BARS]).T
    labels, colours = map(list, zip(*_BARS.values(), strict=True))
    bars = {
        "type": "bar",
        "name": "milliseconds",
        "orientation": "h",
        "x": middle,
        "y": labels,
        "marker": {"color": colours},
        "error_x": {"array": high - middle, "arrayminus": middle - low, "color": style.INK, "thickness": 1.5},
    }
    values = [
        {"text": f"{time:.3g} ms", "x": end, "y": label, "xanchor": "left", "xshift": 6, "showarrow": False}
        for time, end, label in zip(middle, high, labels, strict=True)
    ]
    return style.figure(
        [bars],
        xaxis=style.axis("milliseconds (shorter is faster)", range=[0, 1.2 * high.max()]),
        yaxis={"autorange": "reversed", "ticklabelstandoff": 8},
        annotations=values,
        bargap=0.4,
    )

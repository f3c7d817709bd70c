"""The cosine between a direction and its location, in any dimension."""

import numpy as np

from app.figures import style
from app.figures.style import Figure, Trace
from engine.directions.cosines import CosineCurve, Cosines


def cosine_figure(result: Cosines, zoomed: bool = False) -> Figure:
    """On the left the histograms under their exact densities; on the right their means over the dimensions."""
    traces = [_curve(result.uniform, "uniform (κ = 0)", line={"color": style.MUTED, "dash": "dot"})]
    for name, family in result.families.items():
        colour, label = style.FAMILIES[name], style.FAMILY_NAMES[name]
        edges, means = family.bin_edges, family.mean_by_dimension
        traces += [
            {
                "type": "scatter",
                "name": f"{label}: histogram",
                "x": np.repeat(edges, 2)[1:-1],
                "y": np.repeat(family.histogram, 2),
                "mode": "none",
                "fill": "tozeroy",
                "fillcolor": style.translucent(colour, 0.3),
                "showlegend": False,
            },
            _curve(family.exact, f"{label}, κ = {family.kappa:.4g}", line={"color": colour, "width": 2.5}),
            {
                "type": "scatter",
                "name": f"{label}: mean",
                "x": list(means),
                "y": list(means.values()),
                "mode": "lines+markers",
                "line": {"color": colour},
                "marker": {"size": [13 if dimension == result.dimension else 0 for dimension in means], "opacity": 1},
                "xaxis": "x2",
                "yaxis": "y2",
                "showlegend": False,
            },
        ]
    families = result.families.values()
    span = [min(family.bin_edges[0] for family in families), max(family.bin_edges[-1] for family in families)]
    # On the circle the exact density is infinite at ±1, so the histograms set the height.
    height = 1.35 * max(family.histogram.max() for family in families)
    return style.figure(
        traces,
        xaxis=style.axis(
            f"cosine ε·θ to the location, in {result.dimension} dimensions",
            domain=[0, 0.6],
            range=span if zoomed else [-1.02, 1.02],
        ),
        yaxis=style.axis("density", range=[0, height]),
        xaxis2=style.axis("dimension", type="log", domain=[0.7, 1], anchor="y2", tickvals=[2, 8, 32, 128, 1024]),
        yaxis2=style.axis("mean cosine (0 uniform, 1 a point)", anchor="x2", range=[-0.03, 1.03]),
        uirevision=f"zoomed: {zoomed}",
    )


def _curve(curve: CosineCurve, name: str, line: dict[str, object]) -> Trace:
    return {"type": "scatter", "name": name, "x": curve.cosines, "y": curve.density, "mode": "lines", "line": line}

"""Figures with a line for each row of a table: the table itself, the differences, and the samples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.figures import style
from app.figures.compare.look import dots, look, measure_axis
from app.figures.parts import suffix
from app.figures.values import Group, values_figure
from engine.sweeps.intervals import Interval
from engine.sweeps.measures import MEASURES
from engine.sweeps.table import REAL_LABEL, Table

_PLOT_SHARE = 0.22
_ACROSS = 22
_CLOUDS_ACROSS = 4


def table_figure(table: Table, measure: str) -> style.Figure:
    """Left, one measure: each seed, and the interval of their mean. Right, all the numbers."""
    header, *lines = table.cells()
    means, traces = table.means(measure), []
    for place, (label, entry) in enumerate(table.rows.items()):
        if label in means:
            seeds, marker = list(entry.by_seed(measure).values()), look(entry.config.model)["marker"]
            traces += [
                {"type": "scatter", "mode": "markers", "name": f"{style.literal(label)}, each seed", "x": seeds}
                | {"y": [place + 0.25] * len(seeds), "marker": {"color": marker["color"], "size": 4, "opacity": 0.6}},
                dots(label, "x", [means[label]], [place], marker=marker, mode="markers"),
            ]
    columns = list(zip(header, *lines, strict=True))[1:]
    widths = np.array([max(*map(len, cells), *map(len, _lines(title))) + 1.5 for title, *cells in columns])
    centres = widths.cumsum() - widths / 2
    titles = ["<br>".join(_lines(title)) for title in header[1:]]
    for centre, (title, *cells) in zip(centres, columns, strict=True):
        bold = title == MEASURES[measure].label
        traces.append(_words([f"<b>{cell}</b>" if bold else cell for cell in cells], centre, range(len(cells))))
    return style.figure(
        traces,
        xaxis=measure_axis(measure, domain=[0, _PLOT_SHARE]),
        xaxis2=_text_axis(_PLOT_SHARE + 0.01, widths.sum(), tickvals=centres.tolist(), ticktext=titles),
        **_lined(list(table.rows)),
    )


def difference_figure(table: Table, differences: Mapping[str, Interval], measure: str, baseline: str) -> style.Figure:
    traces = [
        dots(label, "x", [interval], [place], marker=look(table.rows[label].config.model)["marker"], mode="markers")
        for place, (label, interval) in enumerate(differences.items())
    ]
    places = range(len(differences))
    traces.append(_words([str(interval) for interval in differences.values()], 1, places))
    traces.append(_words([_verdict(interval, measure) for interval in differences.values()], 3, places))
    title = f"{MEASURES[measure].label}, less that of {style.literal(baseline)}"
    return style.figure(
        traces,
        xaxis=style.axis(title, domain=[0, 0.68], rangemode="tozero", zeroline=True, zerolinecolor=style.INK),
        xaxis2=_text_axis(0.69, 4.2, tickvals=[1, 3], ticktext=["Difference", "Verdict"]),
        **_lined(list(differences)),
    )


def sample_groups(table: Table) -> list[Group]:
    count = _ACROSS if table.results.data.is_images else None
    return [
        Group(label, values[:count], style.DATA if label == REAL_LABEL else style.GENERATED)
        for label, values in table.samples().items()
    ]


def samples_figure(table: Table) -> style.Figure:
    """Images in a line for each row. Points in a picture for each row, over the real ones."""
    spec, groups = table.results.data, sample_groups(table)
    if spec.is_images:
        return values_figure(spec, groups, across=_ACROSS)
    real, *generated = groups
    across = min(len(generated), _CLOUDS_ACROSS)
    traces: list[style.Trace] = []
    axes: dict[str, Any] = {}
    for panel, group in enumerate(generated):
        cloud, end = values_figure(spec, [group], backdrop=real.values), suffix(panel)
        traces += [trace | {"xaxis": f"x{end}", "yaxis": f"y{end}"} for trace in cloud["data"]]
        axes[f"xaxis{end}"] = style.axis(style.literal(group.name), showticklabels=False, matches="x")
        axes[f"yaxis{end}"] = {"showticklabels": False, "matches": "y"}
    grid = {"rows": -(-len(generated) // across), "columns": across, "pattern": "independent", "ygap": 0.2}
    return style.figure(traces, grid=grid, showlegend=False, **axes)


def _verdict(difference: Interval, measure: str) -> str:
    if difference.margin is None:
        return "needs 2 seeds"
    if not difference.excludes_zero:
        return "cannot tell"
    return "<b>better</b>" if (difference.mean < 0) == MEASURES[measure].lower_is_better else "<b>worse</b>"


def _lines(title: str) -> list[str]:
    return title.replace("MNIST ", "MNIST\n").replace("CPU ", "CPU\n").replace("Reconst", "Recon-\nst").split("\n")


def _words(texts: Sequence[str], x: float, places: Sequence[int]) -> style.Trace:
    where = {"x": [x] * len(texts), "y": list(places), "xaxis": "x2"}
    return {"type": "scatter", "mode": "text", "text": texts, "textfont": {"size": 14}, "hoverinfo": "skip", **where}


def _text_axis(left: float, width: float, **ticks: Any) -> dict[str, Any]:
    bare = {"showgrid": False, "fixedrange": True, "linecolor": style.CLEAR, "tickangle": 0, "tickfont": {"size": 13}}
    return {"domain": [left, 1], "range": [0, float(width)], "side": "top", "anchor": "y", **bare, **ticks}


def _lined(labels: Sequence[str]) -> dict[str, Any]:
    """The layout of one line for each label, with every other one shaded."""
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    band["fillcolor"] = style.translucent(style.MUTED, 0.1)
    names = {"tickvals": list(range(len(labels))), "ticktext": list(map(style.literal, labels))}
    return {
        "yaxis": {"range": [len(labels) - 0.5, -0.5], "showgrid": False, "fixedrange": True, **names}
        | {"tickfont": {"size": 14}, "ticklabelstandoff": 6},
        "shapes": [band | {"y0": place - 0.5, "y1": place + 0.5} for place in range(0, len(labels), 2)],
        "showlegend": False,
        "margin": {"t": 44},
    }

"""Why the bounds hold, as pictures: the triangle inequality, and the theorem's assumption."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from app.figures import style
from app.figures.bounds import look
from app.figures.values import thumbnails
from engine.bounds import Claim, Report, wording
from engine.bounds.bound import Method

_CORNERS = {"data": (-3.9, 0.0), "regenerated": (0.0, 2.3), "generated": (3.9, 0.0)}
_COLOURS = {"data": style.DATA, "regenerated": style.GENERATED, "generated": style.GENERATED}
_MEANINGS = {"data": "the sample", "regenerated": "encoded, then decoded", "generated": "the prior, decoded"}
_RADIUS = 1.0


def triangle_figure(report: Report, method: Method, images: Sequence[np.ndarray] = ()) -> style.Figure:
    """The two sides whose sum is the published bound on generation, and the direct way that the certificate takes.

    The corners hold the three clouds, or else `images`: examples, their reconstructions, and samples.
    """
    core, whole = report.claim("regeneration", method), report.claim("generation", method)
    prior = whole.bound.terms["prior"]
    direct = f"{_measured(whole)}<br>by the detour: ≤ <b>{wording.upper(whole.bound.value)}</b>"
    if "held-out" in report.assumptions:
        certificate = wording.upper(report.claim("generation", "held-out").bound.value)
        colour = look.METHOD_COLOURS["held-out"]
        direct += f"<br><span style='color:{colour}'>straight, by the certificate: ≤ <b>{certificate}</b></span>"
    sides = {
        ("data", "regenerated"): f"{_measured(core)}<br>by PAC-Bayes: ≤ <b>{wording.upper(core.bound.value)}</b>",
        ("regenerated", "generated"): f"distance to the prior<br>K<sub>θ</sub>·G: ≤ <b>{wording.upper(prior)}</b>",
        ("data", "generated"): direct,
    }
    values = [core.bound.value, prior, whole.bound.value]
    hidden = {"visible": False, "fixedrange": True}
    return style.figure(
        [*_clouds(report), _side_values(list(sides), values)],
        xaxis=hidden | {"range": [-5.1, 5.1]},
        yaxis=hidden | {"range": [-1.6, 3.9], "scaleanchor": "x"},
        images=[tile for name, shown in zip(_CORNERS, images, strict=False) for tile in _tiles(name, shown)],
        shapes=[_disc(name) for name in _CORNERS],
        annotations=[*map(_name, _CORNERS), *(note for side, text in sides.items() for note in _side(*side, text))],
        showlegend=False,
        margin={"t": 0},
        title=look.standing_title(report),
    )


def assumption_figure(report: Report) -> style.Figure:
    """Pairs of points of the sample: how far apart their posteriors are, against how far apart they are themselves."""
    statistics = report.record.statistics
    assert statistics.pictures is not None
    x, y = statistics.pictures.input_distances, statistics.pictures.posterior_distances
    proven, sampled = statistics.summary.encoder_constant, statistics.sampled_encoder_constant
    right = 1.05 * max(x) or 1.0
    top = min(proven * right, 3 * max(y)) or 1.0

    def line(name: str, slope: float, **settings: Any) -> style.Trace:
        return {"name": name, "x": [0, right], "y": [0, slope * right], "mode": "lines", "line": settings}

    ruled_out = {"x": [0, right, 0], "y": [0, proven * right, proven * right], "fill": "toself", "mode": "none"}
    colour = look.TERM_COLOURS["lipschitz"]
    return style.figure(
        [
            {"name": "ruled out", **ruled_out, "fillcolor": style.translucent(colour, 0.1), "hoverinfo": "skip"},
            line(f"proven: K<sub>φ</sub> ≤ {wording.upper(proven)}", proven, color=colour, width=3),
            line(f"steepest slope found: {wording.number(sampled)}", sampled, color=style.MUTED, width=2, dash="dash"),
            {
                **{"name": "pairs of points", "x": x, "y": y, "mode": "markers"},
                "marker": {"color": style.DATA, "size": 5, "opacity": 0.65},
                "hovertemplate": "inputs %{x:.3g} apart, posteriors %{y:.3g}<extra></extra>",
            },
        ],
        xaxis=style.axis("distance between two inputs", range=[0, right]),
        yaxis=style.axis("distance between their posteriors (W₂)", range=[0, top]),
        legend={"traceorder": "normal"},
    )


def _measured(claim: Claim) -> str:
    return f"measured {wording.number(claim.measured)}"


def _clouds(report: Report) -> list[style.Trace]:
    """Each cloud in its corner, all at one scale."""
    pictures = report.record.statistics.pictures
    if pictures is None or not pictures.clouds:
        return []
    clouds = {name: np.array(pictures.clouds[name]) for name in _CORNERS}
    centre = (clouds["data"].min(0) + clouds["data"].max(0)) / 2
    extent = max(np.linalg.norm(cloud - centre, axis=1).max() for cloud in clouds.values()) or 1.0
    traces = []
    for name, cloud in clouds.items():
        x, y = ((cloud - centre) * 0.95 * _RADIUS / extent + _CORNERS[name]).T
        marker = {"color": _COLOURS[name], "size": 3.5, "opacity": 0.75}
        traces.append({"name": name, "x": x, "y": y, "mode": "markers", "marker": marker, "hoverinfo": "skip"})
    return traces


def _tiles(name: str, images: np.ndarray) -> list[dict[str, Any]]:
    """Three by three, in the square that the disc holds."""
    (x, y), pitch = _CORNERS[name], 0.47 * _RADIUS
    box = {
        "xref": "x",
        "yref": "y",
        "xanchor": "center",
        "yanchor": "middle",
        "sizex": 0.96 * pitch,
        "sizey": 0.96 * pitch,
    }
    return [
        {"source": source, "x": x + pitch * (index % 3 - 1), "y": y - pitch * (index // 3 - 1), **box}
        for index, source in enumerate(thumbnails(images[:9], _COLOURS[name]))
    ]


def _side_values(sides: list[tuple[str, str]], values: list[float]) -> style.Trace:
    """Unseen points on the sides, which put their bounds in the figure's data."""
    x, y = np.mean([[_CORNERS[start], _CORNERS[end]] for start, end in sides], axis=1).T
    marker = {"color": values, "opacity": 0, "size": 30}
    return {
        "name": "bounds",
        "x": x,
        "y": y,
        "mode": "markers",
        "marker": marker,
        "hovertemplate": "≤ %{marker.color:.4g}<extra></extra>",
    }


def _disc(name: str) -> dict[str, Any]:
    x, y = _CORNERS[name]
    box = {"x0": x - _RADIUS, "x1": x + _RADIUS, "y0": y - _RADIUS, "y1": y + _RADIUS}
    fill = style.translucent(_COLOURS[name], 0.07)
    return {"type": "circle", **box, "layer": "below", "fillcolor": fill, "line": {"color": _COLOURS[name], "width": 1}}


def _name(name: str) -> dict[str, Any]:
    x, y = _CORNERS[name]
    place = {"y": y + _RADIUS, "yanchor": "bottom"} if y else {"y": y - _RADIUS, "yanchor": "top"}
    return {"text": f"<b>{name}</b>: {_MEANINGS[name]}", "x": x, **place, "showarrow": False}


def _side(start: str, end: str, text: str) -> list[dict[str, Any]]:
    """An arrow from disc to disc, and its label on the outer side."""
    tail, head = np.array(_CORNERS[start]), np.array(_CORNERS[end])
    step = 1.08 * _RADIUS * (head - tail) / np.linalg.norm(head - tail)
    (ax, ay), (x, y), (middle_x, middle_y) = (
        (tail + step).tolist(),
        (head - step).tolist(),
        ((tail + head) / 2).tolist(),
    )
    arrow = {"x": x, "y": y, "ax": ax, "ay": ay, "axref": "x", "ayref": "y", "text": ""}
    anchors = {"xanchor": "right" if middle_x < 0 else "left", "yanchor": "bottom"} if middle_y else {"yanchor": "top"}
    return [
        arrow | {"arrowhead": 2, "arrowwidth": 2, "arrowcolor": style.MUTED},
        {
            "text": text,
            "x": middle_x,
            "y": middle_y,
            **anchors,
            "showarrow": False,
            "font": {"size": 16},
            "borderpad": 5,
        },
    ]

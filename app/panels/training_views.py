"""The pictures of the Train page. Each is drawn small in the overview, and large in a tab of its own."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from cachetools.func import lru_cache

from app.figures import style
from app.figures.bounds.curves import time_figure
from app.figures.latent import map_figure, map_table, prior_outlines
from app.figures.training import directions_figure, loss_figure, with_marks, with_quality
from app.figures.values import Group, side_by_side
from app.panels.moment import Moment, values_chart
from app.ui import chart
from app.ui.runs import run_recipe
from engine.bounds import wording
from engine.bounds.curves import over_time, report_at
from engine.bounds.stored import last_written, read_records
from engine.latent.layout import Projection, lay_out
from engine.models.table import MODELS
from engine.runs.control import read_changes
from engine.runs.history import read_metrics

_SMALL_POINTS = 300  # a browser repaints six small pictures twice a second


def overview(moment: Moment) -> None:
    searches = moment.record.config.uses("ascent_steps")
    with st.container(key="overview", horizontal=True):
        for view in (reconstructions, samples, codes, losses, *([directions] if searches else []), bounds):
            view(moment, small=True)


def reconstructions(moment: Moment, small: bool = False) -> None:
    rebuilt = moment.snapshot.reconstructions
    if moment.data.is_images:
        across = 7 if small else 10
        shown = min(len(rebuilt), 3 * across)
    else:
        across = shown = min(len(rebuilt), _SMALL_POINTS if small else len(rebuilt))
    values_chart(
        "reconstructions",
        moment.data,
        side_by_side(moment.examples.values, rebuilt[:shown], across),
        across,
        code=moment.snapshot_recipe(f"numbers = snapshot.reconstructions[:{shown}]"),
        **_frame(
            small,
            "Reconstructions",
            "Unseen data, copied.",
            "Validation data, which the model never learns from, and what it rebuilds from each code: "
            "the closer the two, the more the codes have kept.",
        ),
    )


def samples(moment: Moment, small: bool = False) -> None:
    most = (30 if moment.data.is_images else _SMALL_POINTS) if small else None
    drawn = moment.snapshot.samples[:most]
    values_chart(
        "samples",
        moment.data,
        [Group("generated", drawn, style.GENERATED)],
        6 if small else 8,
        moment.examples.values[:most],
        code=moment.snapshot_recipe(f"numbers = snapshot.samples[:{len(drawn)}]"),
        **_frame(
            small,
            "Samples",
            "The prior, decoded.",
            "Points of the prior, decoded. The noise is the same at every step, so whatever changes has been learned.",
        ),
    )


def codes(moment: Moment, small: bool = False) -> None:
    layout, labels = lay_out(moment.folder, moment.step, _flat(moment)), moment.examples.labels
    outlines = [prior_outlines(layout, moment.snapshot)]
    chart(
        "codes",
        map_figure(layout, moment.data, labels, outlines, most=_SMALL_POINTS // 2 if small else None),
        code=moment.layout_recipe(layout.projection),
        data=lambda: map_table(layout, moment.data, labels, moment.snapshot),
        **_frame(
            small,
            "Codes ● over the prior ×",
            "The two should overlap.",
            "The regulariser pulls the codes (dots) and the prior (crosses, with rings at 2σ) together. "
            "Where the prior has no codes, the decoder has learned nothing and samples come out wrong.",
        ),
    )


def losses(moment: Moment, small: bool = False) -> None:
    term = MODELS[moment.record.config.model].term.label
    metrics = read_metrics(moment.folder)
    figure = loss_figure(moment.record, metrics, compact=small)
    chart(
        "losses",
        _marked(figure if small else with_quality(figure, metrics), moment),
        code=run_recipe(
            moment.folder,
            "from engine.runs.history import read_metrics",
            'terms = ("loss", "reconstruction", "validation_reconstruction", "regulariser")\n'
            "numbers = {term: [row[term] for row in read_metrics(folder) if term in row] for term in terms}",
        ),
        **_frame(
            small,
            "Loss",
            "Two terms compete.",
            f"The loss is the reconstruction error plus the weight times {term}. If the validation error rises while "
            "the training error falls, the model is learning its examples by heart. A dashed line marks a change.",
        ),
    )


def directions(moment: Moment, small: bool = False) -> None:
    if not moment.record.config.uses("ascent_steps"):
        searching = ", ".join(row.label for row in MODELS.values() if "ascent_steps" in row.term.settings)
        st.info(f"This model does not search for directions. These do: {searching}.")
        return
    if moment.snapshot.directions is None:
        st.info("The search for directions begins with the first step.")
        return
    layout = lay_out(moment.folder, moment.step, _flat(moment))
    chart(
        "directions",
        directions_figure(moment.record, moment.snapshot, layout),
        code=moment.snapshot_recipe(
            f"plane = lay_out(folder, {moment.step}, Projection({layout.projection.method!r})).plane\n"
            "numbers = snapshot.directions @ plane",
            "from engine.latent.layout import Projection, lay_out",
        ),
        **_frame(
            small,
            "Directions found",
            "Where they differ most.",
            "The ascent seeks the directions along which codes and prior differ most. Left, they are seen in the plane "
            "of the codes, where a short one points out of the page; right, the slice along the first.",
        ),
    )


def bounds(moment: Moment, small: bool = False) -> None:
    written = tuple(last_written(moment.folder))
    if not (records := read_records(moment.folder)):
        st.info("The first preview of the bounds is on its way.")
        return
    report = report_at(records, moment.step)
    method = next(iter(report.assumptions), None)
    if method is None:
        st.info("No bound applies: this data has no bounded domain.")
        return
    claim = report.claim("generation", method)
    chart(
        "bounds",
        _marked(_bounds_figure(moment.folder, written, report.record.step, small), moment, epochs=True),
        code=run_recipe(
            moment.folder,
            "from engine.bounds import Report\nfrom engine.bounds.stored import read_records",
            "reports = map(Report, read_records(folder))\n"
            f'numbers = [report.claim("generation", {method!r}).bound.value for report in reports]',
        ),
        **_frame(
            small,
            f"Bounds: {report.standing}, at {wording.percent(claim.bound.confidence)}",
            f"W₁(data, model) ≤ {wording.upper(claim.bound.value)}",
            f"{wording.statement(report, claim)} {wording.headline(report)}",
        ),
    )


@lru_cache(maxsize=8)
def _bounds_figure(folder: Path, written: tuple[int, ...], step: int, small: bool) -> style.Figure:
    """The dearest picture of a run, made once for all who follow it."""
    records = read_records(folder)
    return time_figure(over_time(report_at(records, step), records), compact=small)


VIEWS: dict[str, tuple[str, Callable[[Moment], None]]] = {
    "overview": ("Overview", overview),
    "reconstructions": ("Reconstructions", reconstructions),
    "samples": ("Samples", samples),
    "codes": ("Codes", codes),
    "losses": ("Loss", losses),
    "directions": ("Directions", directions),
    "bounds": ("Bounds", bounds),
}


def _frame(small: bool, title: str, brief: str, full: str) -> dict[str, Any]:
    return {"title": title, "caption": brief} if small else {"caption": full}


def _flat(moment: Moment) -> Projection:
    return Projection("pca" if moment.record.config.latent_size > 2 else "axes")


def _marked(figure: style.Figure, moment: Moment, epochs: bool = False) -> style.Figure:
    now = None if moment.is_latest else moment.step
    return with_marks(figure, moment.record, read_changes(moment.folder), now, epochs)

"""A run as one HTML file that opens offline."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Template
from plotly.offline import get_plotlyjs

from app.figures import style
from app.figures.bounds.bars import terms_figure
from app.figures.latent import map_figure
from app.figures.training import loss_figure, with_marks
from app.figures.values import Group, side_by_side, values_figure
from engine.bounds import Report, wording
from engine.bounds.stored import read_records
from engine.config import RunConfig
from engine.latent.layout import Projection, lay_out
from engine.models.table import MODELS
from engine.runs.control import read_changes
from engine.runs.history import read_examples, read_metrics, read_snapshot, snapshot_steps
from engine.runs.record import RunRecord, read_record
from engine.runs.status import read_status

_TEMPLATE = Path(__file__).with_name("report.html")
_ACROSS = 8
_NOT_LISTED = ("model", "data", "selection", "steps", "epochs", "device")


class Picture(NamedTuple):
    title: str
    html: str
    caption: str


def html_report(folder: Path) -> str:
    record = read_record(folder)
    config = record.config
    return Template(_TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        plotly=get_plotlyjs(),
        record=record,
        summary=_summary(folder, record),
        pictures=list(_pictures(folder, record)),
        bounds=_bounds(folder),
        settings={
            field.title: getattr(config, name)
            for name, field in RunConfig.model_fields.items()
            if name not in _NOT_LISTED and config.uses(name)
        },
        changes=read_changes(folder),
    )


def _summary(folder: Path, record: RunRecord) -> str:
    status = read_status(folder)
    text = (
        f"{MODELS[record.config.model].label} on {record.data.name}: {status.state}, at step {status.step:,} of "
        f"{status.total_steps:,}."
    )
    errors = [row["validation_reconstruction"] for row in read_metrics(folder) if "validation_reconstruction" in row]
    if not errors:
        return text
    units = ", in standardised units" if record.data.scaling else ""
    return (
        f"{text} It trained for {status.seconds:,.0f} s on {status.device}. The summed squared error of a validation "
        f"example went from {wording.number(errors[0])} to {wording.number(errors[-1])}{units}."
    )


def _pictures(folder: Path, record: RunRecord) -> Iterator[Picture]:
    if not (steps := snapshot_steps(folder)):
        return
    spec, examples, snapshot = record.data, read_examples(folder), read_snapshot(folder, steps[-1])
    shown = f" The first 2 of {spec.features} columns are shown." if not spec.is_images and spec.features > 2 else ""
    samples = [Group("generated", snapshot.samples, style.GENERATED)]
    yield _picture(
        "Samples", values_figure(spec, samples, _ACROSS, examples.values), f"Points of the prior, decoded.{shown}"
    )
    rebuilt = snapshot.reconstructions[: 3 * _ACROSS if spec.is_images else None]
    both = side_by_side(examples.values, rebuilt, _ACROSS if spec.is_images else len(rebuilt))
    yield _picture(
        "Reconstructions", values_figure(spec, both, _ACROSS), f"Validation data, which training never saw.{shown}"
    )
    losses = with_marks(loss_figure(record, read_metrics(folder)), record, read_changes(folder))
    yield _picture("Loss", losses, "Above, the loss and its reconstruction term; below, the regulariser.")
    codes = map_figure(lay_out(folder, snapshot.step, Projection("pca")), spec, examples.labels)
    yield _picture("Codes over the prior", codes, "Where the prior has no codes, its samples come out wrong.")


def _bounds(folder: Path) -> dict[str, Any] | None:
    records = read_records(folder)
    if not records or not (report := Report(records[-1])).assumptions:
        return None
    caption = f"{wording.headline(report)} {wording.constants(report)}"
    tightest = next(iter(report.assumptions))
    return {
        "picture": _picture("Bounds", terms_figure(report), caption, height=460),
        "statements": [wording.statement(report, claim) for claim in report.claims if claim.method == tightest],
        "conditions": wording.conditions(report),
    }


def _picture(title: str, figure: style.Figure, caption: str, height: int = 380) -> Picture:
    config = {"displaylogo": False, "responsive": True}
    html = style.standalone(figure).to_html(
        config=config, include_plotlyjs=False, full_html=False, default_height=height
    )
    return Picture(title, html, caption)

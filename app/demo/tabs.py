"""The demo's four tabs. Each has a few controls, and the figures of the page that it stands for."""

import html
from collections.abc import Callable
from typing import Annotated, Any, Literal

import gradio as gr
from cachetools.func import lru_cache
from gradio.components.plot import PlotData
from pydantic import Field

from app.access.storage import DEMO_HOURS
from app.demo.asking import Components, Seed, answering, compare_uploads, run_folder, workspace
from app.figures import comparison as comparison_figures
from app.figures import style
from app.figures.bounds.bars import terms_figure
from app.figures.directions import circle_figure, sphere_figure
from app.figures.values import Group, side_by_side, values_figure
from app.services import services
from engine import bounds
from engine.bounds import Report, wording
from engine.bounds.stored import latest_record
from engine.comparison.example import compare_species
from engine.comparison.settings import Settings
from engine.directions.scatter import scatter_directions
from engine.evaluation.showcase import showcase
from engine.readers.files import SUFFIXES
from engine.readers.selection import Selection

_POWERS = (-1, 4)
_SPECIES = ("versicolor", "virginica")
_ACROSS = 8
_HEIGHT = 340

Power = Annotated[float, Field(ge=_POWERS[0], le=_POWERS[1])]


def lay_out(blocks: gr.Blocks) -> None:
    with gr.Tab("Directions") as tab:
        with gr.Row():
            where = gr.Radio([("Circle", 2), ("Sphere", 3)], value=2, label="On the")
            controls = [where, _kappa(0.7), gr.Slider(1, 12, 1, step=1, label="Mixture size k", buttons=[])]
        _follow([blocks.load, tab.select], _directions, controls, [_plot(), gr.HTML()])

    with gr.Tab("Compare two clouds") as tab:
        with gr.Row():
            beta = gr.Slider(0, 1, Settings().beta, step=0.05, label="Fused weight β", buttons=[])
            controls = [beta, _kappa(1), gr.Checkbox(label="Rescale the columns")]
        with gr.Row():
            plots = [_plot(), _plot(), _plot()]
        verdict, most = gr.HTML(), services().settings.visitor_upload_mb
        terms = f"Your own two files: up to {most} MB each, private, and deleted after {DEMO_HOURS} hour"
        with gr.Accordion(terms, open=False), gr.Row():
            files = [gr.File(label=label, file_types=list(SUFFIXES), height=120) for label in ("First", "Second")]
        _follow([tab.select], _comparison, [*controls, *files], [*plots, verdict])

    with gr.Tab("Sample and reconstruct") as tab:
        with gr.Row():
            controls = [_run_menu(tab, "mnist-preset"), gr.Slider(0, 99, 0, step=1, label="Seed", buttons=[])]
        with gr.Row():
            plots = [_plot(), _plot()]
        _follow([tab.select], _generated, controls, [*plots, gr.HTML()])

    with gr.Tab("Bounds") as tab:
        with gr.Row():
            menu, delta = _run_menu(tab, "circle-vae"), bounds.Settings().delta
            controls = [menu, gr.Slider(0.001, 0.5, delta, step=0.001, label="Chance of failure δ", buttons=[])]
        _follow([tab.select], _bounds, controls, [_plot(), gr.HTML()])


@answering
def _directions(request: gr.Request, dimension: Literal[2, 3], power: Power, components: Components) -> list[Any]:
    caption = "A slice looks along a direction. Raise κ, and the directions gather around each location ◇."
    return [_directions_plot(dimension, power, components), _caption(caption)]


@lru_cache(maxsize=64)
def _directions_plot(dimension: int, power: float, components: int) -> PlotData:
    scatter = scatter_directions(dimension, float(f"{10**power:.2g}"), components, n_samples=200)
    return _drawn(circle_figure(scatter) if dimension == 2 else sphere_figure(scatter))


@answering
def _comparison(
    request: gr.Request, beta: float, power: Power, rescale: bool, first: str | None, second: str | None
) -> list[Any]:
    settings = Settings(beta=beta, kappa=10**power, rescale=rescale)
    if first and second:
        comparison, read = compare_uploads(request, first, second, settings, Selection())
        names, notes = ("first", "second"), [comparison.on_scaling, *read]
    else:
        comparison, names = compare_species(*_SPECIES, settings), _SPECIES
        notes = ["These are two species of Anderson's and Fisher's iris flowers."]
        notes += ["Add your other file to see your own."] * bool(first or second)
    return [
        _drawn(comparison_figures.values_figure(comparison), "The six discrepancies"),
        _drawn(comparison_figures.loadings_figure(comparison), "The direction that tells them apart"),
        _drawn(comparison_figures.projections_figure(comparison, names), "Both clouds along it"),
        _caption(comparison.verdict, *notes),
    ]


@answering
def _generated(request: gr.Request, run: str, seed: Seed) -> list[Any]:
    model = workspace(request).load(run_folder(request, run))
    spec = model.data
    samples, examples, picked, rebuilt = showcase(model, 4 * _ACROSS if spec.is_images else 500, seed)
    both = side_by_side(picked, rebuilt, _ACROSS if spec.is_images else len(picked))
    return [
        _drawn(values_figure(spec, [Group("generated", samples, style.GENERATED)], _ACROSS, examples), "Samples"),
        _drawn(values_figure(spec, both, _ACROSS), "Reconstructions"),
        _caption("Samples are points of the prior, decoded. Training never saw the data that is rebuilt.", spec.credit),
    ]


@answering
def _bounds(request: gr.Request, run: str, delta: float) -> list[Any]:
    report = Report(latest_record(run_folder(request, run)), bounds.Settings(delta=delta))
    if not report.assumptions:
        return [None, _caption("This data is unbounded, so its bounds need an assumption: see the Bounds page.")]
    claim = report.claim("generation", next(iter(report.assumptions)))
    return [_drawn(terms_figure(report)), _caption(wording.statement(report, claim), wording.headline(report))]


@answering
def _runs(request: gr.Request) -> gr.Dropdown:
    return gr.Dropdown(choices=[(run.name, name) for name, run in workspace(request).runs().items() if run.record])


def _run_menu(tab: gr.Tab, default: str) -> gr.Dropdown:
    """The page's layout is the same for everyone, so a caller's runs come later, and are checked when they are used."""
    menu = gr.Dropdown([default], value=default, label="Run", allow_custom_value=True)
    tab.select(_runs, outputs=menu, api_visibility="private", show_progress="hidden")
    return menu


def _kappa(power: float) -> gr.Slider:
    return gr.Slider(*_POWERS, power, step=0.1, label="Concentration, log₁₀ κ", buttons=[])


def _plot() -> gr.Plot:
    return gr.Plot(show_label=False, min_width=260)


def _follow(opened: list[Any], draw: Callable[..., Any], controls: list[Any], shown: list[Any]) -> None:
    def draw_in_theme(request: gr.Request, is_dark: bool, *values: Any) -> list[Any]:
        return [_darkened(part) if is_dark and isinstance(part, PlotData) else part for part in draw(request, *values)]

    gr.on(
        [*opened, *(control.change for control in controls)],
        draw_in_theme,
        [gr.Checkbox(visible=False), *controls],
        shown,
        js="(_, ...values) => [document.body.classList.contains('dark'), ...values]",
        api_visibility="private",
        trigger_mode="always_last",
        show_progress="hidden",
    )


def _darkened(drawn: PlotData) -> PlotData:
    slate = gr.themes.colors.slate
    return PlotData(type="plotly", plot=drawn.plot.replace(style.INK, slate.c100).replace(style.PAPER, slate.c800))


def _drawn(figure: style.Figure, title: str = "") -> PlotData:
    drawn = style.standalone(figure).update_layout(height=_HEIGHT)
    if title:
        drawn.update_layout(title={"text": f"<b>{title}</b>", "font": {"size": 14}, "x": 0.03, "y": 0.97}, margin_t=60)
    return PlotData(type="plotly", plot=drawn.to_json())


def _caption(*sentences: str) -> str:
    return f'<p class="caption">{html.escape(" ".join(sentences))}</p>'

"""The "Your data" view of the Discrepancy page: two files, or two classes of one, and how they differ."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.figures.comparison import loadings_figure, projections_figure, values_figure
from app.panels.uploads import Upload, preview, read_upload, remember, uploader
from app.ui import Choice, Toggle, chart, panel, plain
from app.ui.controls import Control
from app.ui.messages import show_error
from app.workspace import current_workspace
from engine.comparison.compare import Comparison
from engine.comparison.example import compare_species, iris
from engine.comparison.settings import TITLES, Settings
from engine.readers.pairs import Pair, match, split_by_label
from engine.readers.reading import Reading
from engine.readers.selection import Selection

RESCALE = Toggle("rescale", "Rescale the columns", help="Divides each column by its spread over both clouds.")
STATISTIC = Choice(
    "statistic",
    "The test measures",
    {"combined": "SFG and max-SFG, with and without GW", **{name: TITLES[name] for name in ("sfg", "ssfg", "max_sfg")}},
)
_MOST_CLASSES = 200
_CHART_HEIGHT = 260
_IMPORTS = """from engine.comparison.compare import compare_clouds
from engine.comparison.example import iris
from engine.comparison.settings import Settings
from engine.readers.files import read_file
from engine.readers.pairs import match, split_by_label
from engine.readers.selection import Selection
"""


@dataclass(frozen=True)
class _Clouds:
    names: tuple[str, str]
    code: str  # Python that does what `pair` does
    pair: Callable[[], Pair]


def show(
    picture: DeltaGenerator,
    side: DeltaGenerator,
    kappa: Control[float],
    beta: Control[float],
    components: Control[int],
    seed: Control[int],
) -> None:
    with side:
        with st.container(key="aside-uploads"):
            uploads, refusals = _uploads()
        class_choice = st.container()
        panel(beta, kappa, RESCALE, more=[components, STATISTIC, seed], key="own-data")
    with picture:
        for refusal in refusals:
            show_error(refusal)
        previews = st.container(key="aside-previews")
        readings = [upload.reading for upload in uploads] or ([] if refusals else [iris()])
        for column, reading in zip(previews.columns(len(readings) or 1), readings, strict=False):
            with column:
                preview(reading, height=115)
        if refusals:
            return
        settings = Settings.model_validate(
            {"beta": beta.value, "kappa": kappa.value, "components": components.value, "seed": seed.value}
            | {"rescale": RESCALE.value, "statistic": STATISTIC.value}
        )
        try:
            clouds = _two_files(*uploads) if len(uploads) == 2 else _two_classes(uploads, class_choice)
            question = ([upload.signature for upload in uploads], clouds.code, settings)
            comparison, notes = remember("comparison", question, lambda: _compare(clouds, settings, bool(uploads)))
        except ValueError as error:
            show_error(error)
        else:
            _answers(comparison, clouds, notes)


def _uploads() -> tuple[list[Upload], list[ValueError]]:
    uploads: list[Upload] = []
    refusals = []
    for key, label in (("first-file", "First file"), ("second-file", "Second file (optional)")):
        if file := uploader(current_workspace(), key, label):
            choices = st.popover("Columns, and how to read it", width="stretch", key=f"{key}-choices")
            try:
                like = uploads[0] if uploads else None
                uploads.append(read_upload(current_workspace(), key, file, choices.container(width=520), like))
            except ValueError as error:
                refusals.append(error)
    return uploads, refusals


def _two_files(first: Upload, second: Upload) -> _Clouds:
    a, b = first.reading, second.reading
    return _Clouds((a.name, b.name), f"match({_reading_code(first)}, {_reading_code(second)})", lambda: match(a, b))


def _two_classes(uploads: list[Upload], place: DeltaGenerator) -> _Clouds:
    reading: Reading = uploads[0].reading if uploads else iris()
    names = reading.label_names[:_MOST_CLASSES]
    if len(names) < 2:
        raise ValueError("Now add a second file to compare with, or choose a label to compare two of its classes.")
    options = {str(position): name for position, name in enumerate(names)}
    choices = [
        Choice(key, label, options, str(len(names) - from_end), menu=True)
        for key, label, from_end in (("first", "Class", 2), ("second", "against", 1))
    ]
    for column, choice in zip(place.columns(2), choices, strict=True):
        with column:
            panel(choice)
    first, second = (options[choice.value] for choice in choices)
    code = f"split_by_label({_reading_code(uploads[0]) if uploads else 'iris()'}, {first!r}, {second!r})"
    return _Clouds((first, second), code, lambda: split_by_label(reading, first, second))


def _reading_code(upload: Upload) -> str:
    return f"read_file({upload.reading.name!r}, Selection({_arguments(upload.selection)}))"


def _arguments(model: Settings | Selection) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in model.model_dump(exclude_defaults=True).items())


def _compare(clouds: _Clouds, settings: Settings, is_own: bool) -> tuple[Comparison, tuple[str, ...]]:
    with st.spinner("Comparing…"):
        pair = clouds.pair()
        comparison = current_workspace().compare(pair, settings) if is_own else compare_species(*clouds.names, settings)
        return comparison, pair.notes


def _answers(comparison: Comparison, clouds: _Clouds, notes: tuple[str, ...]) -> None:
    settings = f"Settings({_arguments(comparison.settings)})"
    code = f"{_IMPORTS}\npair = {clouds.code}\nresult = compare_clouds(pair, {settings})\n"
    finding, _, detail = comparison.verdict.partition(". ")
    st.markdown(f"**{plain(finding)}.** {plain(' '.join([detail, *notes]))}")
    values, loadings, projections = st.columns(3)
    with values:
        chart(
            "own-values",
            values_figure(comparison),
            title="The six discrepancies",
            caption="± is the Monte Carlo error.",
            code=code + "numbers = [value for value, stderr in result.values.values()]\n",
            data=lambda: pd.DataFrame([{"name": name, **value._asdict()} for name, value in comparison.values.items()]),
            height=_CHART_HEIGHT,
        )
    with loadings:
        chart(
            "own-loadings",
            loadings_figure(comparison),
            title="What tells them apart",
            caption="The best direction, by column.",
            code=code + "numbers = list(result.loadings.values())[:10]\n",
            data=lambda: pd.DataFrame(comparison.loadings.items(), columns=["column", "loading"]),
            height=_CHART_HEIGHT,
        )
    with projections:
        chart(
            "own-projections",
            projections_figure(comparison, clouds.names),
            title="Along that direction",
            caption="Chosen to look unlike: p allows for that.",
            code=code + "numbers = result.histograms()[1]\n",
            height=_CHART_HEIGHT,
        )
    st.caption(plain(comparison.on_scaling))

"""The Latent page's views that ask the model itself. Each draws its controls, and returns what draws its picture."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from app.figures import style
from app.figures.latent import component_numbers, pad_figure, path_ends
from app.figures.values import Group
from app.panels.latent_map import SEED, flattened
from app.panels.moment import Moment, values_chart
from app.ui import Click, Field, Slider, Stroke, chart, gesture, panel, recipe
from app.ui.address import address
from app.ui.controls import Control
from app.ui.marks import MAX_STROKE_POINTS, read_strokes, write_strokes
from engine.latent.drawing import rasterise
from engine.latent.walks import coordinate_reach, interpolate, nearest, sample_components, traverse
from engine.runs import Run

Picture = Callable[[], None]

STOPS = Slider("stops", "Stops on the way", 3, 16, 11)
_A_THREE = read_strokes("52406a2c8c28a838ae54987078809a86b49eb2c096d870da50c4")
INK = Field("ink", "Drawing", _A_THREE, read_strokes, write_strokes)

_COORDINATES = 8  # shown at a time
_COMPONENTS = 10
_SWEEP = 9
_NEIGHBOURS = 3


def between(run: Run, moment: Moment) -> Picture:
    controls = st.container()
    shown = flattened(moment)
    points, last = moment.points, len(moment.points) - 1
    farthest = int(nearest(moment.snapshot.codes, points[0], len(points))[-1])
    start, end = Slider("a", "From point A", 0, last, 0), Slider("b", "To point B", 0, last, farthest)
    if isinstance(click := gesture("map"), Click):
        for row in shown.rows(click.trace, [click.index]):
            start.set(end.value)
            end.set(row)
    with controls:
        panel(start, end, STOPS)
    path = run.decode(interpolate(points[start.value], points[end.value], STOPS.value)).numpy()
    code = _decoding(moment, "interpolate", f"interpolate(points[{start.value}], points[{end.value}], {STOPS.value})")

    def draw() -> None:
        images = moment.data.is_images
        above, below = (st.container(), st.container()) if images else st.columns(2, gap="medium")
        with above:
            marks = [path_ends(shown.layout, start.value, end.value)]
            caption = "Click a point: it becomes B, and the old B becomes A."
            if shown.layout.plane is None:
                caption += " UMAP bends space, so the dotted line is not the way taken."
            shown.draw(run, marks, caption=caption, gestures=["click"], height=-150 if images else None)
        with below:
            values_chart(
                "between",
                moment.data,
                [Group("from A to B", path, style.GENERATED, joined=True)],
                len(path),
                moment.examples.values,
                title="From A to B",
                caption="The straight line between the two codes, decoded. In a good space each stop looks like data.",
                code=code,
                height=95 if images else None,
            )

    return draw


def coordinates(run: Run, moment: Moment) -> Picture:
    size, reach = run.config.latent_size, coordinate_reach(moment.snapshot)
    example = Slider("example", "Start from example", 0, len(moment.snapshot.codes) - 1, 0)
    if example.changed:
        address().update({f"z{index + 1}": None for index in range(size)})
    pager, shown = _page("coordinate", size, _COORDINATES)
    sliders = [
        Slider(
            f"z{index + 1}",
            f"z{index + 1}",
            float(reach[index, 0]),
            float(reach[index, 1]),
            round(float(value), 2) or 0.0,
        )
        for index, value in enumerate(moment.snapshot.codes[example.value])
    ]
    panel(example, *pager, *sliders[shown.start : shown.stop])
    z = np.array([slider.value for slider in sliders])
    sweeps = [run.decode(sweep).numpy() for sweep in traverse(z, shown, reach, _SWEEP)]
    here = Group("z, decoded", run.decode(z[None]).numpy(), style.GENERATED)
    swept = f"traverse(np.array({z.tolist()}), {shown}, coordinate_reach(snapshot), {_SWEEP}).reshape(-1, {size})"

    def draw() -> None:
        left, right = st.columns([2, 3] if moment.data.is_images else 2, gap="medium")
        with left:
            values_chart(
                "decoded",
                moment.data,
                [here],
                1,
                moment.examples.values,
                title="The code on the sliders, decoded",
                caption="Move one coordinate, and see what it means to the model.",
                code=_decoding(moment, "", f"[{z.tolist()}]"),
            )
        with right:
            values_chart(
                "sweeps",
                moment.data,
                [
                    _numbered(moment, "z", index, values, joined=True)
                    for index, values in zip(shown, sweeps, strict=True)
                ],
                _SWEEP,
                moment.examples.values,
                title="Each coordinate, from its least to its most",
                caption="The others stay as they are. One that changes nothing is not used by the model.",
                code=_decoding(moment, "coordinate_reach, traverse", swept),
            )

    return draw


def components(run: Run, moment: Moment) -> Picture:
    snapshot = moment.snapshot
    pager, shown = _page("component", len(snapshot.prior_means), _COMPONENTS)
    if pager:
        panel(*pager)
    flat = flattened(moment, seeded=True)
    across = 8 if moment.data.is_images else 80
    count = across * (8 if len(shown) == 1 else 1)
    drawn = sample_components(snapshot.prior_means, snapshot.prior_stds, count, SEED.value)[shown.start : shown.stop]
    groups = [_numbered(moment, "#", index, run.decode(z).numpy()) for index, z in zip(shown, drawn, strict=True)]
    sampled = f"sample_components(snapshot.prior_means, snapshot.prior_stds, {count}, seed={SEED.value})"

    def draw() -> None:
        left, right = st.columns([5, 4], gap="medium")
        with left:
            marks = [component_numbers(flat.layout, flat.moment.snapshot, shown)]
            flat.draw(run, marks, caption="Each number stands amid the samples of one Gaussian of the prior.")
        with right:
            values_chart(
                "components",
                moment.data,
                groups,
                across,
                moment.examples.values,
                title="Samples of each component",
                caption="With no labels to go by, each tends to settle on one kind."
                if len(snapshot.prior_means) > 1
                else "This prior is a single Gaussian, which has to cover every kind of example.",
                code=_decoding(moment, "sample_components", f"np.concatenate({sampled}[{shown.start}:{shown.stop}])"),
            )

    return draw


def drawing(run: Run, moment: Moment) -> Picture:
    if isinstance(stroke := gesture("pad"), Stroke):
        strokes = (*(() if INK.value is INK.default else INK.value), *map(tuple, stroke.lines))
        if len(write_strokes(strokes)) > 4 * MAX_STROKE_POINTS:
            address().notify("The pad is full: clear it to draw anew.")
        else:
            INK.set(strokes)
    if st.button("Clear the pad", icon=":material/ink_eraser:", width="stretch"):
        INK.set(())
    st.markdown(
        "Your strokes are centred and shrunk to the data's size, **encoded** to a code, and **decoded** again.\n\n"
        "Try a letter or a face: the model can only answer with what it has learned."
    )
    strokes = INK.value

    def draw() -> None:
        left, right = st.columns(2, gap="large")
        with left:
            chart(
                "pad",
                pad_figure(strokes),
                title="Draw here",
                caption="With a mouse, a pen or a finger.",
                code=recipe(read_strokes, "list(result)", text=write_strokes(strokes)),
                gestures=["draw"],
            )
        with right:
            if strokes:
                _answer(run, moment, [[list(point) for point in stroke] for stroke in strokes])
            else:
                st.info("Draw on the pad, and the model's copy appears here.")

    return draw


def _answer(run: Run, moment: Moment, strokes: list[list[list[float]]]) -> None:
    image = rasterise(strokes, moment.examples.values / 255)[None]
    z = run.encode(image)
    alike = moment.examples.values[nearest(moment.snapshot.codes, z.numpy()[0], _NEIGHBOURS)]
    rebuilt = run.decode(z).numpy()
    groups = [
        Group("as it is seen", image, style.DATA),
        Group("rebuilt", rebuilt, style.GENERATED),
        Group("nearest data", alike, style.DATA),
    ]
    image_line = f"image = rasterise({strokes}, examples.values / 255)[None]\n"
    values_chart(
        "answer",
        moment.data,
        groups,
        _NEIGHBOURS,
        title="What the model makes of it",
        caption="Your drawing, its reconstruction, and the examples whose codes are nearest to its code.",
        code=moment.snapshot_recipe(
            f"run = load_run(folder)\n{image_line}numbers = run.decode(run.encode(image))",
            "from engine.latent.drawing import rasterise\nfrom engine.runs import load_run",
        ),
    )


def _page(key: str, total: int, at_a_time: int) -> tuple[list[Control[int]], range]:
    """Which of many to show, and the slider that chooses them, if there are too many for one picture."""
    if total <= at_a_time:
        return [], range(total)
    first = Slider(key, f"Show from {key}", 1, total - at_a_time + 1, 1)
    return [first], range(first.value - 1, first.value - 1 + at_a_time)


def _numbered(moment: Moment, prefix: str, index: int, values: np.ndarray, joined: bool = False) -> Group:
    """Images are told apart by their row, and points by their colour."""
    colour = style.GENERATED if moment.data.is_images else style.LABELS[index % len(style.LABELS)]
    return Group(f"{prefix}{index + 1}", values, colour, joined)


def _decoding(moment: Moment, walks: str, z: str) -> str:
    imports = "import numpy as np\nfrom engine.runs import load_run"
    points = "points = np.concatenate([snapshot.codes, snapshot.prior_samples])\n" if "points" in z else ""
    return moment.snapshot_recipe(
        f"{points}z = {z}\nnumbers = load_run(folder).decode(z)",
        imports + (f"\nfrom engine.latent.walks import {walks}" if walks else ""),
    )

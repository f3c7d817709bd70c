"""The map of the Latent page: how it is flattened, and what lies under the pointer or in a lasso."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from cachetools.func import lru_cache

from app.figures import style
from app.figures.latent import map_figure, map_table, prior_outlines, trace_members
from app.figures.values import Group, thumbnails
from app.panels.moment import Moment, moment_at, values_chart
from app.services import services
from app.ui import Choice, Field, Lasso, Seed, Slider, chart, gesture, panel, plain
from app.ui.marks import read_indices, write_indices
from app.ui.runs import follow
from engine.latent.layout import MAX_NEIGHBOURS, Layout, Projection, lay_out
from engine.latent.walks import holes
from engine.runs import Run
from engine.runs.history import read_examples, read_snapshot

METHOD = Choice("method", "Flatten by", {"umap": "UMAP", "pca": "PCA", "axes": "Two axes"})
NEIGHBOURS = Slider(
    "neighbours", "Neighbours", 2, MAX_NEIGHBOURS, Projection.neighbours, log=True, ends=("detail", "overall shape")
)
MIN_DIST = Slider(
    "min_dist", "Minimum distance", 0.0, 1.0, Projection.min_dist, step=0.05, ends=("tight", "spread out")
)
SEED = Seed()
LASSO = Field[tuple[int, ...]]("lasso", "Lasso", (), read_indices, write_indices)

_PATIENCE_SECONDS = 0.4
_MOST_IMAGES = 100
_HOLES = 25


@dataclass(frozen=True)
class Map:
    """A layout and the moment that it is of. While UMAP is on its way, that is not yet the one asked for."""

    moment: Moment
    layout: Layout
    title: str

    def rows(self, trace: int, indices: Sequence[int]) -> list[int]:
        """From the points of a trace to rows of the layout."""
        members = trace_members(self.moment.examples.labels, self.layout.n_codes, len(self.layout.points))
        return [int(members[trace][i]) for i in indices if trace < len(members) and i < len(members[trace])]

    def draw(self, run: Run, marks: Sequence[style.Trace] = (), selected: Sequence[int] = (), **settings: Any) -> None:
        moment, layout, labels = self.moment, self.layout, self.moment.examples.labels
        outlines = [] if layout.plane is None else [prior_outlines(layout, moment.snapshot)]
        images = _thumbnails(moment.folder) + _prior_thumbnails(run, moment.step) if moment.data.is_images else []
        chart(
            "map",
            map_figure(layout, moment.data, labels, [*outlines, *marks], selected),
            title=self.title,
            code=moment.layout_recipe(layout.projection),
            data=lambda: map_table(layout, moment.data, labels, moment.snapshot),
            hover_images=images,
            **settings,
        )


def flattened(moment: Moment, seeded: bool = False) -> Map:
    """Draws the controls of the projection, and gives the best map that there is without waiting.

    A view that is `seeded` has a use for the seed even where the projection has none.
    """
    seed = [SEED] if seeded else []
    size = moment.record.config.latent_size
    if METHOD.value == "axes":
        axes = [
            Slider(key, label, 1, max(size, 2), first) for key, label, first in (("x", "Across", 1), ("y", "Up", 2))
        ]
        panel(METHOD, *axes, *seed)
        projection = Projection("axes", axes=(axes[0].value - 1, axes[1].value - 1))
        return Map(moment, lay_out(moment.folder, moment.step, projection), f"Two of the {size} latent coordinates")
    if METHOD.value == "pca":
        panel(METHOD, *seed)
        return _pca(moment, "")
    panel(METHOD, NEIGHBOURS, MIN_DIST, SEED)
    return _umap(moment, Projection("umap", NEIGHBOURS.value, MIN_DIST.value, SEED.value))


def _pca(moment: Moment, note: str) -> Map:
    return Map(moment, lay_out(moment.folder, moment.step, Projection("pca")), f"PCA of step {moment.step:,}{note}")


def _umap(moment: Moment, projection: Projection) -> Map:
    umap = services().umap
    answers = umap.answers
    try:
        layout = umap.latest(moment.folder, moment.step, projection, _PATIENCE_SECONDS)
    except ValueError as error:
        st.warning(plain(error))
        return _pca(moment, ", as UMAP failed")
    if layout and (layout.step, layout.projection) == (moment.step, projection):
        return Map(moment, layout, f"UMAP of step {moment.step:,}")
    follow(lambda: umap.answers, 0.3, seen=answers, key="umap")
    earlier = layout and moment_at(moment.folder, layout.step)
    if not layout or not earlier or earlier.step != layout.step:
        wait = "is on its way" if umap.is_compiled else "is getting ready (about a minute, the first time)"
        return _pca(moment, f", while UMAP {wait}")
    settings = "" if layout.projection == projection else ", with the earlier settings"
    return Map(earlier, layout, f"UMAP of step {layout.step:,}{settings}: the new one is on its way…")


def explore(run: Run, moment: Moment) -> Callable[[], None]:
    """The map, beside what is in the lasso or, with no lasso, in the prior's holes."""
    shown = flattened(moment)
    if isinstance(lasso := gesture("map"), Lasso):
        rows = [row for trace, indices in enumerate(lasso.indices) for row in shown.rows(trace, indices)]
        LASSO.set(tuple(rows) or None)
    if LASSO.value and st.button("Clear the lasso"):
        LASSO.set(None)
        st.rerun()
    selected = [row for row in LASSO.value if row < len(shown.layout.points)]

    def draw() -> None:
        left, right = st.columns([5, 3], gap="medium")
        with left:
            look = "Hover to see a point; drag" if moment.data.is_images else "Drag"
            caption = (
                f"Dots are data, crosses the prior. Crosses with no dots near them are holes. {look} to lasso some."
            )
            shown.draw(run, selected=selected, caption=caption, gestures=["lasso"])
        with right:
            _inside(run, shown.moment, selected)

    return draw


def _inside(run: Run, moment: Moment, selected: Sequence[int]) -> None:
    n_codes, decoded = len(moment.snapshot.codes), _decoded_prior(run, moment.step)
    rows = np.array(selected, dtype=int) if selected else n_codes + holes(moment.snapshot, _HOLES, among=len(decoded))
    examples, drawn = rows[rows < n_codes], rows[rows >= n_codes] - n_codes
    title = f"In the lasso: {len(examples)} of the data, {len(drawn)} of the prior" if selected else "The prior's holes"
    caption = (
        "Blue is data. Orange is what the crosses decode to."
        if selected
        else "The crosses farthest from any dot, decoded."
    )
    if not (drawn < len(decoded)).all():
        caption += " An earlier step keeps the pictures of only a few crosses."
    drawn = drawn[drawn < len(decoded)]
    if moment.data.is_images and len(examples) + len(drawn) > _MOST_IMAGES:
        share = _MOST_IMAGES / (len(examples) + len(drawn))
        examples, drawn = examples[: math.ceil(share * len(examples))], drawn[: math.ceil(share * len(drawn))]
        caption += " Not all fit."
    if not len(examples) + len(drawn):
        st.info(f"{title}. An earlier step keeps the pictures of only a few crosses: go to the last step to see these.")
        return
    groups = [
        Group("data", moment.examples.values[examples], style.DATA),
        Group("prior", decoded[drawn], style.GENERATED),
    ]
    values_chart(
        "inside",
        moment.data,
        groups,
        across=max(4, math.ceil(math.sqrt(0.8 * (len(examples) + len(drawn))))),
        backdrop=moment.examples.values,
        title=title,
        caption=caption,
        code=_inside_recipe(run, moment, examples.tolist(), drawn.tolist()),
    )


def _inside_recipe(run: Run, moment: Moment, examples: list[int], drawn: list[int]) -> str:
    decoded = "load_run(folder).decode(snapshot.prior_samples)" if run.step == moment.step else "snapshot.samples"
    return moment.snapshot_recipe(
        f"numbers = [examples.values[{examples}], {decoded}[{drawn}]]", "from engine.runs import load_run"
    )


_by_weights = st.cache_resource(max_entries=4, show_spinner=False, hash_funcs={Run: lambda run: (run.folder, run.step)})


@_by_weights
def _decoded_prior(run: Run, step: int) -> np.ndarray:
    """Only the latest weights are kept, so an earlier step has just the samples that its snapshot holds."""
    snapshot = read_snapshot(run.folder, step)
    return run.decode(snapshot.prior_samples).numpy() if run.step == step else snapshot.samples


@_by_weights
def _prior_thumbnails(run: Run, step: int) -> list[str]:
    return thumbnails(_decoded_prior(run, step), style.GENERATED)


@lru_cache(maxsize=4)
def _thumbnails(folder: Path) -> list[str]:
    return thumbnails(read_examples(folder).values, style.DATA)

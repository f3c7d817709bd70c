"""A run at the step that the time slider names, as the Train and Latent pages show it."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cachetools.func import lru_cache

from app.figures.values import Group, values_figure, values_table
from app.ui import Slider, chart, panel
from app.ui.runs import run_recipe
from engine.data.spec import DataSpec
from engine.latent.layout import Projection
from engine.runs.files import reading
from engine.runs.history import Examples, Snapshot, read_examples, read_snapshot, snapshot_path, snapshot_steps
from engine.runs.record import RunRecord, read_record

STEP = "step"


@dataclass(frozen=True)
class Moment:
    folder: Path
    record: RunRecord
    examples: Examples
    snapshot: Snapshot
    is_latest: bool

    @property
    def data(self) -> DataSpec:
        return self.record.data

    @property
    def step(self) -> int:
        return self.snapshot.step

    @property
    def points(self) -> np.ndarray:
        """The codes and then the prior's samples, in the order of a layout's rows."""
        return np.concatenate([self.snapshot.codes, self.snapshot.prior_samples])

    def snapshot_recipe(self, numbers: str, imports: str = "") -> str:
        """Python that takes the expression `numbers` from `snapshot` and `examples`."""
        return run_recipe(
            self.folder,
            f"from engine.runs.history import read_examples, read_snapshot\n{imports}",
            f"examples, snapshot = read_examples(folder), read_snapshot(folder, {self.step})\n{numbers}",
        )

    def layout_recipe(self, projection: Projection, numbers: str = "layout.points") -> str:
        settings = ", ".join(
            f"{name}={value!r}" for name, value in vars(projection).items() if value != getattr(Projection, name)
        )
        return run_recipe(
            self.folder,
            "from engine.latent.layout import Projection, lay_out",
            f"layout = lay_out(folder, {self.step}, Projection({settings}))\nnumbers = {numbers}",
        )


def moment_at(folder: Path, step: int | None = None) -> Moment | None:
    """The last snapshot up to `step`, or the newest. None for a run that has not begun."""
    if not (steps := snapshot_steps(folder)):
        return None
    shown = steps[-1] if step is None else steps[max(0, bisect.bisect_right(steps, step) - 1)]
    with reading(snapshot_path(folder, shown)) as path:
        written = path.stat().st_mtime_ns
    return Moment(folder, read_record(folder), _examples(folder), _snapshot(folder, shown, written), shown == steps[-1])


def time_slider(folder: Path) -> int | None:
    """Draws the slider over a run's snapshots. At its end it gives None, and so follows a run that goes on."""
    steps = snapshot_steps(folder)
    if len(steps) < 2:
        return None
    slider = Slider(STEP, "Replay: step", steps[0], steps[-1], steps[-1], stops=steps, play=True)
    if (step := slider.value) == steps[-1]:
        slider.set(None)
    panel(slider)
    return None if step == steps[-1] else step


def values_chart(
    key: str,
    data: DataSpec,
    groups: Sequence[Group],
    across: int = 8,
    backdrop: np.ndarray | None = None,
    *,
    caption: str,
    **settings: Any,
) -> None:
    """A `chart` of images or points."""
    if not data.is_images and data.features > 2:
        caption += f" The first 2 of {data.features} columns."
    figure = values_figure(data, groups, across, backdrop)
    chart(key, figure, caption=caption, data=lambda: values_table(data, groups), **settings)


_examples = lru_cache(maxsize=8)(read_examples)


@lru_cache(maxsize=16)
def _snapshot(folder: Path, step: int, written: int) -> Snapshot:
    return read_snapshot(folder, step)

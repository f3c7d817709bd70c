"""What the user did on a chart, in the coordinates of its data."""

from dataclasses import dataclass

from app.ui.address import address

Point = tuple[float, float]


@dataclass(frozen=True)
class Click:
    """A click on a plotted point. On a grid, `index` is its [row, column]."""

    trace: int
    index: int
    point: tuple[float, ...]


@dataclass(frozen=True)
class Lasso:
    """The indices inside the lasso, a list for each trace of the figure. All are empty when the lasso is cleared."""

    indices: list[list[int]]


@dataclass(frozen=True)
class Drag:
    """One step of a drag, from `previous` to `point`; the steps join up. A tap is a step of no length.

    `trace` and `index` name the marker that was nearest when the drag began.
    """

    previous: Point
    point: Point
    trace: int | None
    index: int | None
    shift: bool
    done: bool


@dataclass(frozen=True)
class Stroke:
    """The lines drawn since the last report, each a list of points."""

    lines: list[list[Point]]


_KINDS = {"click": Click, "lasso": Lasso, "drag": Drag, "draw": Stroke}


def gesture(chart: str) -> Click | Lasso | Drag | Stroke | None:
    """The gesture just made on the chart with this key. Ask before computing the figure; it is handed out once."""
    event = address().take_event(chart, *_KINDS)
    return _KINDS[event["kind"]](**event["detail"]) if event else None

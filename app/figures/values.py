"""Examples, reconstructions and samples: images as a grid, and points over the cloud of the data."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from PIL import Image

from app.figures import style
from engine.data.spec import DataSpec
from engine.readers.names import numbered

_TILE = np.array([27, 32, 48])  # what black is drawn as


@dataclass(frozen=True)
class Group:
    """Values with one meaning, in the data's own units. Images are uint8, or floats in [0, 1]."""

    name: str
    values: np.ndarray
    colour: str
    joined: bool = False  # points in order along a path


def side_by_side(data: np.ndarray, rebuilt: np.ndarray, across: int) -> list[Group]:
    """Each `across` examples, and then their reconstructions."""
    kinds = (("data", data[: len(rebuilt)], style.DATA), ("rebuilt", rebuilt, style.GENERATED))
    starts = range(0, len(rebuilt), across)
    return [Group(name, values[start : start + across], colour) for start in starts for name, values, colour in kinds]


def values_figure(
    spec: DataSpec, groups: Sequence[Group], across: int = 8, backdrop: np.ndarray | None = None
) -> style.Figure:
    """Each group of images begins a row of `across`. Points show their first two columns, over `backdrop`."""
    return _grid(groups, across) if spec.is_images else _cloud(spec, groups, backdrop)


def values_table(spec: DataSpec, groups: Sequence[Group]) -> pd.DataFrame:
    """A row for each point or image, with all its columns or pixels."""
    names = spec.columns or numbered(spec.features)
    table = pd.DataFrame(np.concatenate([g.values.reshape(-1, spec.features) for g in groups]), columns=names)
    series = [group.name for group in groups for _ in group.values]
    table.insert(0, "series", series, allow_duplicates=True)
    return table


def thumbnails(images: np.ndarray, colour: str) -> list[str]:
    """A data URI for each image. Large colour images go as JPEG, which is several times smaller."""
    photos = images.shape[1] == 3 and images.shape[2] > 16
    return [_data_uri(pixels, "jpeg" if photos else "png") for pixels in _tinted(images, colour)]


def _grid(groups: Sequence[Group], across: int) -> style.Figure:
    rows: list[np.ndarray] = []
    labels: dict[int, str] = {}
    for group in groups:
        if len(group.values):
            labels[len(rows)] = style.literal(group.name)
            rows += np.split(_tinted(group.values, group.colour), range(across, len(group.values), across))
    height, width = rows[0].shape[1:3]
    zoom, gap = max(1, 32 // height), 2
    sheet = np.zeros((len(rows), height * zoom + gap, across, width * zoom + gap, 4), np.uint8)
    for line, row in zip(sheet, rows, strict=True):
        tiles = line[1:-1, : len(row), 1:-1]
        tiles[..., :3], tiles[..., 3] = row.repeat(zoom, 1).repeat(zoom, 2).swapaxes(0, 1), 255
    source = _data_uri(sheet.reshape(len(rows) * sheet.shape[1], -1, 4), "png")
    place = {"xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": across, "sizey": len(rows), "sizing": "stretch"}
    bare = {"showgrid": False, "fixedrange": True, "constrain": "domain", "linecolor": style.CLEAR}
    square = {"scaleanchor": "x", "scaleratio": height / width, "constraintoward": "top"}
    return style.figure(
        [],
        images=[{"source": source, **place}],
        xaxis={**bare, "range": [0, across], "showticklabels": False},
        yaxis={**bare, "range": [len(rows), 0], **square, **_names(labels)},
        margin={"l": 2, "r": 2, "t": 4, "b": 4},
    )


def _names(labels: Mapping[int, str]) -> dict[str, object]:
    if len(labels) == 1:
        return {"showticklabels": False}
    return {"tickvals": [row + 0.5 for row in labels], "ticktext": list(labels.values()), "ticklabelstandoff": 4}


def _cloud(spec: DataSpec, groups: Sequence[Group], backdrop: np.ndarray | None) -> style.Figure:
    columns = [style.literal(name) for name in (spec.columns or numbered(spec.features))[:2]]
    faint = [] if backdrop is None else [Group("data", backdrop, style.DATA)]
    traces = []
    for group in (*faint, *groups):
        few = len(group.values) <= 30
        opacity = 0.3 if faint and group is faint[0] else 1 if few else 0.75
        # A single column is spread out upwards, in no order, so that its density shows.
        heights = group.values[:, 1] if len(columns) > 1 else np.arange(len(group.values)) * 0.618 % 1
        traces.append(
            {
                "type": "scatter",
                "name": style.literal(group.name),
                "x": group.values[:, 0],
                "y": heights,
                "mode": "lines+markers" if group.joined else "markers",
                "marker": {
                    "color": group.colour,
                    "size": 9 if few else 4 if len(group.values) <= 300 else 6,
                    "opacity": opacity,
                },
            }
        )
    upright = style.axis(columns[1]) if len(columns) > 1 else {"visible": False}
    return style.figure(
        traces,
        xaxis=style.axis(columns[0]),
        # A table's columns each have their own unit.
        yaxis=upright if spec.scaling else {**upright, "scaleanchor": "x"},
        legend={"itemsizing": "constant"},
        showlegend=True,
    )


def _tinted(images: np.ndarray, colour: str) -> np.ndarray:
    """(n, height, width, 3) bytes. Grey images take a pale shade of the colour of their meaning."""
    shares = np.moveaxis(images / 255 if images.dtype == np.uint8 else images, 1, -1)
    if shares.shape[-1] == 3:
        return np.rint(255 * shares).astype(np.uint8)
    ink = 0.6 * np.array(list(bytes.fromhex(colour[1:]))) + 0.4 * 255
    return np.rint(_TILE + shares * (ink - _TILE)).astype(np.uint8)


def _data_uri(pixels: np.ndarray, file_format: str) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, file_format, compress_level=2)
    return f"data:image/{file_format};base64,{base64.b64encode(file.getvalue()).decode()}"

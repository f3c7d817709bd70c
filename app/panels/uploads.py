"""One uploaded file: the choice of its columns, and a preview of what was read."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.ui import plain
from app.workspace import Workspace
from engine.errors import explain
from engine.export.pictures import image_sheet
from engine.readers.files import SUFFIXES, open_file, sheet_names, take
from engine.readers.reading import Reading
from engine.readers.selection import Selection
from engine.readers.table import Table

T = TypeVar("T")

FORMATS = "A table (CSV, TSV, xlsx, Parquet), an array (.npy, .npz), or a zip of PNG, JPEG or WebP images."
_AUTOMATIC = "As the file shows"
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_IMAGES = 50, 100, 32


@dataclass(frozen=True)
class Upload:
    file: UploadedFile
    selection: Selection
    reading: Reading

    @property
    def signature(self) -> tuple[str, Selection]:
        return self.file.file_id, self.selection


def uploader(key: str, label: str) -> UploadedFile | None:
    file = st.file_uploader(label, type=list(SUFFIXES), key=key, help=FORMATS)
    if file is None:
        for slot in [slot for slot in st.session_state if str(slot).startswith(f"kept-{key}-")]:
            del st.session_state[slot]
    return file


def read_upload(workspace: Workspace, key: str, file: UploadedFile, like: Upload | None = None) -> Upload:
    """Draws the choices about a file, and reads it by them. It follows the columns and image size of `like`."""

    def from_disk(read: Callable[[Path], T]) -> T:
        with on_disk(workspace, file) as path, st.spinner("Reading…"):
            return read(path)

    roles, form = st.container(), st.container()
    sheets = remember(f"{key}-sheets", file.file_id, lambda: from_disk(sheet_names))
    with form:
        given = _ask_how_to_read(file, sheets)
    if like and like.reading.is_images:
        given["image_size"] = like.reading.values.shape[-1]
    how = Selection(**given)
    opened = remember(f"{key}-opened", (file.file_id, how), lambda: from_disk(lambda path: open_file(path, how)))
    if isinstance(opened, Table):
        with roles:
            given |= _ask_roles(f"{file.file_id}-{hash(tuple(opened.names))}", opened)
        if like and opened.has_header and not (given["columns"] or given["ignore"]):
            given["columns"] = like.selection.columns
    selection = Selection(**given)
    reading = remember(f"{key}-reading", (file.file_id, selection), lambda: take(name_of(file), opened, selection))
    return Upload(file, selection, reading)


def preview(reading: Reading, height: int) -> None:
    st.caption(f"**{plain(reading.name)}** {plain(' '.join(reading.notes))}")
    if reading.is_images:
        shown = reading.values[:: max(1, len(reading.values) // _PREVIEW_IMAGES)][:_PREVIEW_IMAGES]
        st.image(image_sheet(shown / 255, across=min(16, len(shown))), output_format="PNG")
        return
    rows, columns = slice(_PREVIEW_ROWS), slice(_PREVIEW_COLUMNS)
    table = pd.DataFrame(reading.values[rows, columns], columns=reading.columns[columns])
    if reading.weights is not None:
        table.insert(0, "(weight)", reading.weights[rows], allow_duplicates=True)
    if reading.labels is not None:
        table.insert(0, "(label)", [reading.label_names[label] for label in reading.labels[rows]], True)
    st.dataframe(table, height=height, row_height=25, hide_index=True)


def remember(slot: str, signature: object, compute: Callable[[], T]) -> T:
    """The last answer in this slot, if it was to the same question. A refusal is remembered too."""
    slot = f"kept-{slot}"
    if slot not in st.session_state or st.session_state[slot][0] != signature:
        st.session_state.pop(slot, None)  # frees its memory first
        try:
            st.session_state[slot] = signature, compute(), None
        except ValueError as error:
            st.session_state[slot] = signature, None, explain(error)
    _, answer, refusal = st.session_state[slot]
    if refusal:
        raise ValueError(refusal)
    return answer


def name_of(file: UploadedFile) -> str:
    """The browser may send any name, so only its last part is used."""
    return PureWindowsPath(file.name).name


@contextmanager
def on_disk(workspace: Workspace, file: UploadedFile) -> Iterator[Path]:
    workspace.uploads.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=workspace.uploads) as folder:
        path = Path(folder, name_of(file))
        path.write_bytes(file.getvalue())
        yield path


def _ask_how_to_read(file: UploadedFile, sheets: list[str]) -> dict[str, Any]:
    suffix, key = Path(file.name).suffix.lower(), file.file_id
    given: dict[str, Any] = {}
    if len(sheets) > 1:
        given["sheet"] = st.selectbox("Sheet or array", sheets, None, key=f"sheet-{key}", placeholder=_AUTOMATIC)
    if suffix in (".zip", ".npy", ".npz"):
        meaning = "For images: an attribute of CelebA, or another array of an .npz. Sub-folders are labels anyway."
        given["image_size"] = st.selectbox("Image size", (8, 28, 64), None, key=f"size-{key}", placeholder=_AUTOMATIC)
        given["label"] = st.text_input("Label of the images", key=f"attribute-{key}", help=meaning) or None
    elif suffix != ".parquet":
        left, right = st.columns(2)
        given["header_row"] = left.number_input(
            "Header row", 0, value=None, key=f"header-{key}", placeholder=_AUTOMATIC, help="0 if there is none."
        )
        marks = {".": "Point: 1.5", ",": "Comma: 1,5"}
        given["decimal"] = right.selectbox(
            "Decimal mark", marks, None, marks.__getitem__, key=f"decimal-{key}", placeholder=_AUTOMATIC
        )
    return given


def _ask_roles(key: str, table: Table) -> dict[str, Any]:
    names = list(dict.fromkeys(table.names))
    left, right = st.columns(2)
    columns = left.multiselect("Columns", names, key=f"columns-{key}", placeholder="All that hold numbers")
    ignore = right.multiselect("Leave out", names, key=f"ignore-{key}", placeholder="Ids and text")
    label = left.selectbox(
        "Label", ["", *names], None, lambda name: name or "(none)", key=f"label-{key}", placeholder=_AUTOMATIC
    )
    weight = right.selectbox("Weight", names, None, key=f"weight-{key}", placeholder="Equal weights")
    return {"columns": columns or None, "ignore": ignore or None, "label": label, "weight": weight}

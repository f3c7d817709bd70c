"""One uploaded file: the choice of its columns, and a preview of what was read."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.ui import plain
from app.workspace import Workspace
from engine.errors import explain
from engine.export.pictures import image_sheet
from engine.home import home
from engine.readers.files import SUFFIXES, open_file, sheet_names, take
from engine.readers.reading import Reading
from engine.readers.selection import Selection
from engine.readers.table import Table

T = TypeVar("T")

FORMATS = "A table (CSV, TSV, xlsx, Parquet), an array (.npy, .npz), or a zip of PNG, JPEG or WebP images."
_FLAG = re.compile(r" \(--[a-z-]+\)")  # a refusal names a choice in words, and then for the command line
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_IMAGES = 50, 100, 32


@dataclass(frozen=True)
class ServerFile:
    """A file or folder that the owner has named. It is read where it is."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def file_id(self) -> str:
        return f"{hash((self.path, self.path.stat().st_mtime_ns)):x}"


File = UploadedFile | ServerFile


@dataclass(frozen=True)
class Upload:
    file: File
    selection: Selection
    reading: Reading

    @property
    def signature(self) -> tuple[str, Selection]:
        return self.file.file_id, self.selection


def uploader(workspace: Workspace, key: str, label: str) -> File | None:
    """Streamlit empties an uploader that goes out of sight, so the file is kept here until it is removed."""

    def forget() -> None:
        for slot in [slot for slot in st.session_state if str(slot).startswith(f"kept-{key}-")]:
            del st.session_state[slot]

    kept = f"kept-{key}-upload"
    most = workspace.upload_mb
    if file := st.file_uploader(label, list(SUFFIXES), key=key, help=FORMATS, on_change=forget, max_upload_size=most):
        st.session_state[kept] = file
    elif file := st.session_state.get(kept):
        st.button(f"Remove {plain(name_of(file))}", f"{key}-remove", on_click=forget, type="tertiary")
    elif workspace.is_owner:
        return _server_file(key, label)
    return file


def _server_file(key: str, label: str) -> ServerFile | None:
    """The path is never in the URL, so that no link can make the owner's server read one."""
    text = st.text_input(
        f"{label}: a path on the server",
        key=f"{key}-path",
        placeholder="Or a path on the server",
        label_visibility="collapsed",
        persist_state="session",
    ).strip()
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111, as Path's own fails on an unknown ~user
    if text and not path.exists():
        st.warning(f"There is nothing at {plain(path)}")
    return ServerFile(path) if text and path.exists() else None


def read_upload(
    workspace: Workspace, key: str, file: File, place: DeltaGenerator, like: Upload | None = None
) -> Upload:
    """Reads a file by the choices that it draws in `place`. It follows the columns and image size of `like`."""

    def from_disk(read: Callable[[Path], T]) -> T:
        with on_disk(file) as path, workspace.limits(), st.spinner("Reading…"):
            return read(path)

    roles, form = place.container(), place.container()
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
    st.caption(f"**{plain(reading.name)}** · {plain(' '.join(reading.notes))}")
    if reading.is_images:
        shown = reading.values[:: max(1, len(reading.values) // _PREVIEW_IMAGES)][:_PREVIEW_IMAGES]
        st.image(image_sheet(shown / 255, across=_PREVIEW_IMAGES // 2), output_format="PNG", width="stretch")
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
            st.session_state[slot] = signature, None, _FLAG.sub("", explain(error))
    _, answer, refusal = st.session_state[slot]
    if refusal:
        raise ValueError(refusal)
    return answer


def name_of(file: File) -> str:
    """The browser may send any name, so only its last part is used."""
    return PureWindowsPath(file.name).name


@contextmanager
def on_disk(file: File) -> Iterator[Path]:
    if isinstance(file, ServerFile):
        yield file.path
        return
    (scratch := home() / "cache").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, name_of(file))
        path.write_bytes(file.getvalue())
        yield path


def _ask_how_to_read(file: File, sheets: list[str]) -> dict[str, Any]:
    suffix, key = Path(file.name).suffix.lower(), file.file_id
    given: dict[str, Any] = {}
    if len(sheets) > 1:
        given["sheet"] = st.selectbox("Sheet or array", sheets, None, **_widget("sheet", key))
    left, right = st.columns(2)
    if suffix in (".zip", ".npy", ".npz") or (isinstance(file, ServerFile) and file.path.is_dir()):
        meaning = "An attribute of CelebA, or another array of an .npz. Sub-folders are labels anyway."
        given["image_size"] = left.selectbox("Image size", (8, 28, 64), None, **_widget("size", key))
        given["label"] = right.text_input("Label of images", help=meaning, **_widget("attribute", key)) or None
    elif suffix != ".parquet":
        meaning = "The row that holds the column names, or 0 if there is none."
        marks = {".": "Point: 1.5", ",": "Comma: 1,5"}
        given["header_row"] = left.number_input("Header row", 0, value=None, help=meaning, **_widget("header", key))
        given["decimal"] = right.selectbox("Decimal mark", marks, None, marks.__getitem__, **_widget("decimal", key))
    return given


def _ask_roles(key: str, table: Table) -> dict[str, Any]:
    names = list(dict.fromkeys(table.names))
    left, right = st.columns(2)
    return {
        "columns": left.multiselect("Columns", names, **_widget("columns", key, "All that hold numbers")) or None,
        "ignore": right.multiselect("Leave out", names, **_widget("ignore", key, "Ids and text")) or None,
        "label": left.selectbox("Label", ["", *names], None, lambda name: name or "(none)", **_widget("label", key)),
        "weight": right.selectbox("Weight", names, None, **_widget("weight", key, "Equal weights")),
    }


def _widget(name: str, key: str, unanswered: str = "As the file shows") -> dict[str, Any]:
    return {"key": f"{name}-{key}", "placeholder": unanswered, "persist_state": "session"}

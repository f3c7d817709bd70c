"""A user's file as the data to train on."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import streamlit as st

from app.panels.uploads import ServerFile, Upload, name_of, preview, read_upload, remember, uploader
from app.ui.messages import show_error
from app.workspace import Workspace
from engine.data.dataset import Dataset
from engine.data.idx import is_idx_folder
from engine.data.loading import from_reading, load_dataset
from engine.readers.reading import Reading

_KEY = "training-file"
_PREVIEW_HEIGHT = 165


@dataclass(frozen=True)
class TrainingData:
    upload: Upload
    path: Path

    @property
    def shape(self) -> tuple[int, ...]:
        return self.upload.reading.values.shape[1:]

    @property
    def settings(self) -> dict[str, Any]:
        """The fields of a `RunConfig` that say where the data is from."""
        return {"data": str(self.path), "selection": self.upload.selection}

    def for_run(self, data_seed: int) -> Dataset:
        return from_reading(self.upload.reading, data_seed)

    @property
    def file(self) -> BytesIO | None:
        """What the workspace may have to keep. A file on the server stays where it is."""
        return None if isinstance(self.upload.file, ServerFile) else self.upload.file


@dataclass(frozen=True)
class IdxData:
    """A folder of IDX files on the server, which is taken as it is."""

    shape: tuple[int, ...]
    settings: dict[str, Any]
    file = None

    def for_run(self, data_seed: int) -> Dataset:
        return load_dataset(**self.settings, seed=data_seed)


def upload_panel(workspace: Workspace) -> TrainingData | IdxData | None:
    """The uploader, the choice of columns and the preview. Gives the data once it has been read."""
    file = uploader(workspace, _KEY, "Your table, array or zip of images")
    if file is None:
        st.caption(
            "A table needs one row for each example; its columns may differ in scale, and samples come back in their "
            "own units. In a zip, the sub-folders are the labels."
            + " A path may also name a folder of images, or of IDX files."
            * workspace.is_owner
        )
        return None
    if isinstance(file, ServerFile) and is_idx_folder(file.path):
        reading = remember(f"{_KEY}-idx", file.file_id, lambda: _idx_reading(file.path))
        preview(reading, _PREVIEW_HEIGHT)
        return IdxData(reading.values.shape[1:], {"data": str(file.path)})
    outcome = st.container()
    try:
        upload = read_upload(workspace, _KEY, file, st.container())
    except ValueError as error:
        with outcome:
            show_error(error)
        return None
    with outcome:
        preview(upload.reading, _PREVIEW_HEIGHT)
    path = file.path if isinstance(file, ServerFile) else workspace.upload_path(file.file_id, name_of(file))
    return TrainingData(upload, path)


def _idx_reading(folder: Path) -> Reading:
    dataset = load_dataset(str(folder))
    sizes = dataset.spec.sizes
    note = f"Read IDX files: {sizes.train:,} images to train on, and {sizes.held_out:,} test images to hold out."
    return Reading(dataset.spec.name, dataset.values.numpy(), notes=(note,))

"""A user's file as the data to train on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from app.panels.uploads import Upload, name_of, preview, read_upload, uploader
from app.ui.messages import show_error
from app.workspace import Workspace
from engine.data.dataset import Dataset
from engine.data.loading import from_reading
from engine.export.files import new_file
from engine.runs.run import MAX_COPIED_BYTES

_KEY = "training-file"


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
        """A run keeps its own copy of small data, so only a large file is put where the settings say."""
        dataset = from_reading(self.upload.reading, data_seed)
        if dataset.values.nbytes > MAX_COPIED_BYTES and not self.path.exists():
            with new_file(self.path) as kept:
                kept.write(self.upload.file.getvalue())
        return dataset


def upload_panel(workspace: Workspace) -> TrainingData | None:
    """The uploader, the choice of columns and the preview. Gives the data once it has been read."""
    file = uploader(_KEY, "Your table, array or zip of images")
    if file is None:
        st.caption(
            "A table needs one row for each example; its columns may differ in scale, and samples come back in their "
            "own units. In a zip, the sub-folders are the labels."
        )
        return None
    outcome = st.container()
    try:
        upload = read_upload(workspace, _KEY, file, st.container())
    except ValueError as error:
        with outcome:
            show_error(error)
        return None
    with outcome:
        preview(upload.reading, height=165)
    return TrainingData(upload, workspace.uploads / file.file_id / name_of(file))

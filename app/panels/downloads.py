"""Taking a run and its results away, and taking in a run from elsewhere."""

import io
import re
from pathlib import Path
from typing import Literal

import streamlit as st
import torch

from app.panels.uploads import remember
from app.report import html_report
from app.ui.messages import show_error
from app.workspace import Workspace
from engine.data.catalogue import DATASETS
from engine.export.archive import pack_run
from engine.export.results import Rows, Values, results
from engine.export.values import FORMATS, encode_values
from engine.runs import files
from engine.runs.record import RunRecord, read_record
from engine.runs.status import read_status

# A download is made in memory. The command line goes further.
MOST_VALUES = 10_000_000
_MOST_SAMPLES = 100_000
_WHAT: tuple[Literal["samples", "reconstructions", "codes"], ...] = ("samples", "reconstructions", "codes")


def download_panel(workspace: Workspace, folder: Path) -> None:
    """Each file is made when its button is pressed, from the newest weights."""
    record = read_record(folder)
    stem = re.sub(r"[^\w]+", "-", record.name).strip("-") or "run"
    _values(workspace, folder, record, stem)
    has_copy = workspace.has_data_of(folder) and (folder / files.DATA).exists()
    with_data = has_copy and st.checkbox(
        "Put all my data in the zip",
        help="It is needed only to resume or evaluate the run. The validation examples are in the zip anyway.",
    )

    def packed() -> bytes:
        pack_run(folder, file := io.BytesIO(), with_data)
        return file.getvalue()

    with st.container(horizontal=True):
        st.download_button("The run as a zip", packed, f"{stem}.zip", "application/zip", on_click="ignore")
        st.download_button("Report", lambda: html_report(folder), f"{stem}.html", "text/html", on_click="ignore")


def import_panel(workspace: Workspace) -> Path | None:
    """Gives the new run's folder once, right after it was imported."""
    label = "Import a run from its zip"
    file = st.file_uploader(label, type=[".zip"], key="import-file", max_upload_size=workspace.upload_mb)
    if file is None:
        return None
    fresh = workspace.new_folder()

    def imported() -> Path:
        workspace.unpack(file, fresh)
        return fresh

    try:
        folder = remember("import-file", file.file_id, imported)
    except ValueError as error:
        show_error(error)
        return None
    st.success("The run is imported.")
    return folder if folder == fresh else None


def _values(workspace: Workspace, folder: Path, record: RunRecord, stem: str) -> None:
    what = st.radio("Download", _WHAT, format_func=str.capitalize, horizontal=True)
    count, rows = 0, "validation"
    if what == "samples":
        most = min(_MOST_SAMPLES, MOST_VALUES // max(record.data.features, record.config.latent_size))
        count = st.number_input("How many", 1, most, 100 if record.data.is_images else min(most, 1000))
    else:
        width = record.config.latent_size if what == "codes" else record.data.features
        options = _row_choices(workspace, folder, record, width)
        rows = st.radio("Of", options, format_func=options.__getitem__)

    def made() -> Values:
        run = workspace.load(folder)
        if what == "samples":
            return Values(run.sample(count, torch.Generator().manual_seed(0)).numpy(), run.data.columns)
        return results(run, what, "all" if rows == "all" else "validation")

    def button(file_format: str) -> None:
        def encoded() -> bytes:
            values = made()
            return encode_values(values.array, file_format, values.columns)

        label = ".npy" if file_format == "npy" else file_format.upper()
        st.download_button(label, encoded, f"{stem}-{what}.{file_format}", on_click="ignore", width="stretch")

    with st.container(horizontal=True):
        for file_format in FORMATS:
            button(file_format)


def _row_choices(workspace: Workspace, folder: Path, record: RunRecord, width: int) -> dict[Rows, str]:
    """All rows are offered only where they can be had at once."""
    count, source = sum(dict(record.data.sizes).values()), record.config.data
    at_hand = (folder / files.DATA).exists() or (
        DATASETS[source].offline if source in DATASETS else Path(source).is_absolute() and Path(source).exists()
    )
    choices: dict[Rows, str] = {"validation": "The validation examples"}
    is_open = workspace.has_data_of(folder) and read_status(folder).state == "finished"
    if at_hand and is_open and count * width <= MOST_VALUES:
        return {"all": f"All {count:,} rows, in the data's order", **choices}
    return choices

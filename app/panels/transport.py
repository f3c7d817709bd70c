"""Steering a run: play, pause, step and stop; the settings that may change; its name, its files and its end."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from app.access.callers import told
from app.figures.training import describe_settings
from app.panels.downloads import download_panel
from app.panels.hosting import publish_panel
from app.panels.moment import STEP
from app.panels.run_form import LIVE, control, form_like
from app.ui import link, panel, plain, presenting
from app.ui.address import address
from app.ui.messages import current_caller, plain_cause
from app.ui.runs import open_run
from app.workspace import Workspace
from engine.errors import explain
from engine.jobs.progress import Progress
from engine.runs.control import current_config
from engine.runs.folders import Listed
from engine.runs.record import MAX_NAME_LENGTH, read_record


def buttons(workspace: Workspace, folder: Path, progress: Progress) -> bool:
    """Whether one was pressed, and so the page is out of date."""
    phase, row = progress.phase, st.container(horizontal=True, gap="xsmall", wrap=False)
    go = "Play" if phase in ("created", "paused") or progress.is_moving else "Resume"
    # Play and Pause have keys of their own, so that a click on one is never taken for the other.
    first = ("Pause", "pause", workspace.pause) if progress.playing else (go, "play_arrow", workspace.play)
    for label, icon, act in (first, ("Step", "skip_next", workspace.step), ("Stop", "stop", workspace.stop)):
        if row.button(
            label,
            key=icon,
            icon=None if presenting() else f":material/{icon}:",  # large type leaves no room for it
            type="primary" if label == first[0] else "secondary",
            width="stretch",
            disabled=label == "Stop" and not (progress.is_moving or phase == "paused"),
        ):
            with attempt():
                act(folder)
            return True
    return False


@contextmanager
def attempt() -> Iterator[None]:
    """A refusal, such as that of a full queue, is a notice: the run and its page stay."""
    try:
        yield
    except ValueError as error:
        address().notify(f"That did not work: {told(current_caller(), explain(error))}.")


def status_line(progress: Progress) -> None:
    status = progress.status
    headline = {
        "created": "Not started",
        "waiting": f"Waiting for a worker: number {progress.place} in the queue",
        "starting": "Starting",
        "running": "Training",
    }.get(progress.phase, progress.phase.capitalize())
    with st.container(key="status", gap="xxsmall"):
        st.markdown(f"**{headline}** · step {status.step:,} of {status.total_steps:,}")
        if progress.phase != "finished":
            st.progress(min(1.0, status.step / status.total_steps))
        device = plain(status.device or "no device yet")
        st.caption(f"Epoch {status.epoch:,.1f} · {status.seconds:,.0f} s · {device}")
    if progress.phase == "failed":
        st.error(
            f"It ended because {plain_cause(status.reason)}. "
            "The last good weights are kept, and Resume goes on from there."
        )


def live_settings(workspace: Workspace, folder: Path) -> None:
    """The run holds these, not the URL: opening a link never changes a run."""
    config = current_config(folder)
    names = [name for name in LIVE if config.uses(name)]
    sliders = [control(name, config) for name in names]
    if moved := {slider.key: slider.value for slider in sliders if slider.changed}:
        with attempt():
            workspace.change(folder, **moved)
    for slider in sliders:
        slider.set(None)
    panel(*(control(name, config.replace(**moved)) for name in names), key="live")


def final_settings(folder: Path) -> None:
    config = current_config(folder)
    st.caption(
        f"It ended with {describe_settings({name: getattr(config, name) for name in LIVE if config.uses(name)})}."
    )
    if st.button("New run like this…", type="primary", icon=":material/add:", width="stretch"):
        open_run(None, resets=[STEP])
        address().update(form_like(read_record(folder).config))
        st.rerun()


def onward(run: Listed) -> None:
    if not presenting():
        with st.container(horizontal=True, gap="small"):
            link("latent", "Its latent space →", run=run.folder.name)
            link("bounds", "Its bounds →", run=run.folder.name)


def housekeeping(workspace: Workspace, run: Listed) -> None:
    if presenting():
        return
    row, key = st.container(horizontal=True, gap="xsmall"), run.folder.name
    if run.record:
        with row.popover("Download", key=f"download-{key}"):
            download_panel(workspace, run.folder)
    if not workspace.can_change(run.folder):
        return
    if run.record:
        with row.popover("Rename", key=f"rename-{key}"), st.form(f"name-{key}", border=False):
            name = st.text_input("Name", run.name, max_chars=MAX_NAME_LENGTH)
            if st.form_submit_button("Save"):
                workspace.rename(run.folder, name)
                st.rerun()
    if run.record and workspace.is_owner:
        with row.popover("Published" if workspace.is_published(run.folder) else "Publish", key=f"publish-{key}"):
            publish_panel(workspace, run.folder)
    with row.popover("Delete", key=f"delete-{key}"):
        st.markdown(f"Delete “{plain(run.name)}”, with its weights and its history? This cannot be undone.")
        if st.button("Delete for good", type="primary", key=f"delete-for-good-{key}"):
            workspace.delete(run.folder)
            open_run(None, resets=[STEP])
            st.rerun()

"""What happens while an autoencoder learns?"""

from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.panels import hosting, new_run, transport
from app.panels.downloads import import_panel
from app.panels.moment import STEP, moment_at, time_slider
from app.panels.training_views import VIEWS
from app.ui import Tabs, presenting, stage
from app.ui.address import address
from app.ui.messages import plain_cause
from app.ui.runs import RUN, follow, open_run, pick_run
from app.workspace import Workspace, current_workspace
from engine.jobs.progress import Progress
from engine.runs.folders import Listed
from engine.runs.history import snapshot_steps

NEW = "new"
VIEW = Tabs("view", "View", {view: label for view, (label, _) in VIEWS.items()})


def show() -> None:
    workspace = current_workspace()
    _find_run_under_way(workspace)
    is_new = address().query.get(RUN, NEW) == NEW
    picture, side = stage("What happens while an autoencoder learns?", None if is_new else VIEW)
    with side:
        run = pick_run(NEW, others={NEW: "New run"}, resets=[STEP], damaged_too=True)
    if run is None:
        new_run.show(workspace, picture, side)
        with side:
            hosting.published_links(workspace)
            _import(workspace)
        return
    if run.error:
        picture.warning(plain_cause(run.error))
    else:
        _show_run(workspace, run, picture, side)
    with side:
        transport.housekeeping(workspace, run)


def _show_run(workspace: Workspace, run: Listed, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    folder, progress = run.folder, workspace.progress(run.folder)
    steerable = progress.phase != "finished" and workspace.can_change(folder)
    if progress.phase != "finished":
        # The first pictures are looked for eagerly, and a run at rest only in case another tab steers it.
        pace = 1.0 if not progress.is_moving or progress.phase == "waiting" else 0.75 if progress.status.step else 0.1
        follow(lambda: _news(workspace.progress(folder), folder), pace, _news(progress, folder), key="run")
    with side:
        if steerable and transport.buttons(workspace, folder, progress):
            address().update({STEP: None})
            st.rerun()
        if progress.phase != "finished" or not presenting():
            transport.status_line(progress)
        if steerable and progress.phase == "stopped" and not workspace.is_owner:
            hosting.limit_reached(folder)
        if steerable:
            transport.live_settings(workspace, folder)
        with st.container():  # keeps the place, so that what follows is not drawn anew at each pause
            step = None if progress.is_moving else time_slider(folder)
        if not steerable and not presenting():
            transport.final_settings(folder)
        transport.onward(run)
    with picture:
        if moment := moment_at(folder, step):
            VIEWS[VIEW.value][1](moment)
        else:
            st.info(
                "The first pictures come as soon as it has a worker." if progress.is_moving else "Press Play to begin."
            )


def _news(progress: Progress, folder: Path) -> object:
    """Between two snapshots, the step count alone is worth a repaint only now and then."""
    count = progress.status.seconds // 2 if progress.phase == "running" else progress.status.step
    return progress.phase, progress.place, progress.playing, count, snapshot_steps(folder)[-1:]


def _find_run_under_way(workspace: Workspace) -> None:
    """Someone who closed the tab comes back to their run, unless the link sets up a new one."""
    if not address().query.keys() & {RUN, *new_run.FORM}:
        unfinished = (run.folder for run in workspace.runs().values() if run.status and run.status.state != "finished")
        for folder in filter(workspace.can_change, unfinished):
            if (progress := workspace.progress(folder)).is_moving or progress.phase == "paused":
                open_run(folder)
                return


def _import(workspace: Workspace) -> None:
    if not presenting():
        with st.popover("Import a run", type="tertiary"):
            if folder := import_panel(workspace):
                open_run(folder, resets=new_run.FORM)
                st.rerun()

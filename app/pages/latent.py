"""Where does the data go, and what does the prior generate?"""

import functools

import streamlit as st

from app.panels import latent_map, latent_walks
from app.panels.moment import STEP, moment_at, time_slider
from app.ui import Tabs, link, presenting, stage
from app.ui.address import address
from app.ui.runs import follow, pick_run
from app.workspace import current_workspace
from engine.gallery import GALLERY
from engine.runs.history import snapshot_steps

VIEWS = {
    "map": ("Map", latent_map.explore),
    "between": ("Between two points", latent_walks.between),
    "coordinates": ("Coordinates", latent_walks.coordinates),
    "components": ("The prior's components", latent_walks.components),
    "draw": ("Draw", latent_walks.drawing),
}
VIEW = Tabs("view", "View", {view: label for view, (label, _) in VIEWS.items()})
_OF_ONE_RUN = (STEP, "lasso", "a", "b", "x", "y", "example", "coordinate", "component")


def show() -> None:
    workspace = current_workspace()
    picture, side = stage("Where does the data go, and what does the prior generate?", VIEW)
    with side:
        run = pick_run("digits-s-drae", resets=[*_OF_ONE_RUN, *(key for key in address().query if key.startswith("z"))])
    if run is None:
        with picture:
            _say("There is no run to look into yet.", "Train one →")
        return
    folder = run.folder

    def news() -> tuple[bool, list[int]]:
        return workspace.progress(folder).is_moving, snapshot_steps(folder)[-1:]

    is_moving, _ = seen = news()
    if run.status and run.status.state != "finished":
        follow(news, 1.0, seen, key="snapshots")

    draw: latent_walks.Picture
    with side:
        # Only the latest weights are kept, so only the map can go back in time.
        moment = moment_at(folder, time_slider(folder) if VIEW.value == "map" and not is_moving else None)
        if moment is None:
            draw = functools.partial(_say, "This run has not begun.", "Go to its Train page →", run=folder.name)
        elif VIEW.value == "draw" and not moment.data.is_images:
            draw = functools.partial(_say, "Drawing needs a run on images.", "Train one on digits →", run="new")
        else:
            draw = VIEWS[VIEW.value][1](workspace.load(folder), moment)
        if not workspace.can_change(folder) and not presenting():
            origin = "came with the app" if folder.parent == GALLERY else "is published by the owner"
            link("train", f"This run {origin}. Train your own →", run="new")
    with picture:
        draw()


def _say(text: str, label: str, **query: str) -> None:
    st.info(text)
    link("train", label, **query)

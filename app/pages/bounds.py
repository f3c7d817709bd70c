"""What can be guaranteed, and which term is in the way?"""

import streamlit as st

from app.panels.bounds import family, views
from app.panels.bounds.controls import KEYS_OF_A_RUN, read_controls
from app.ui import Tabs, link, stage
from app.ui.runs import follow, pick_run
from engine.bounds.stored import last_written, read_records

VIEWS = {
    "terms": ("The bounds", views.terms),
    "lambda": ("Over λ", views.over_lambda),
    "n": ("Over n", views.over_n),
    "time": ("Over training", views.over_time),
    "triangle": ("The triangle", views.triangle),
    "assumption": ("The assumption", views.assumption),
    "family": ("The trade-off", family.trade_off),
}
VIEW = Tabs("view", "View", {word: label for word, (label, _) in VIEWS.items()})


def show() -> None:
    picture, side = stage("What can be guaranteed about a model, and which term is in the way?", VIEW)
    with side:
        run = pick_run(default="circle-vae", resets=KEYS_OF_A_RUN)
    if run and run.status and run.status.state != "finished":
        follow(lambda: last_written(run.folder), 0.5, last_written(run.folder), key="records")
    records = read_records(run.folder) if run else []
    if run is None or not records:
        with picture:
            st.info("The bounds appear as soon as a run has begun to train.", icon=":material/hourglass_top:")
            link("train", "Go to the Train page", **({"run": run.folder.name} if run else {}))
        return
    _, draw = VIEWS[VIEW.value]
    draw(read_controls(run, records), picture, side)

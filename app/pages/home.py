"""What is this, and where do I start?"""

import streamlit as st

from app.figures.discrepancy.clouds import clouds_figure
from app.figures.discrepancy.landscape import landscape_figure
from app.lessons import lessons
from app.panels.discrepancy.recipes import clouds_recipe, scene_recipe
from app.ui import Slider, chart, link, panel, presenting, stage
from app.ui.navigation import PAGES
from engine.explore.curves import MOST_KAPPA
from engine.explore.landscape import landscape
from engine.explore.scene import Scene

KAPPA = Slider("kappa", "Aim the slices: κ", 0.0, MOST_KAPPA, 20.0, log=True, play=True, ends=("every way", "one way"))

_QUESTIONS = {
    "directions": "How does κ gather random directions?",
    "discrepancy": "How different are two clouds? Try yours.",
    "train": "What happens while an autoencoder learns?",
    "latent": "Where does the data go, and what comes out?",
    "bounds": "What can be guaranteed about a model?",
    "compare": "Which model is better, and is that real?",
}
_ABOVE_CARDS = -55


def show() -> None:
    picture, side = stage("See how slicing compares two clouds of points, and trains a generative model.")
    with picture:
        _pictures(height=None if presenting() else _ABOVE_CARDS)
    with side:
        panel(KAPPA)
    if presenting():
        return
    cards = picture.container(key="cards").columns(len(_QUESTIONS))
    for card, (page, question) in zip(cards, _QUESTIONS.items(), strict=True):
        with card:
            link(page, f"**{PAGES[page]}**  \n{question}")
    with side.container(key="lessons", gap=None):
        st.markdown("**New here? Take a lesson.** You predict, and the picture answers. Two minutes each.")
        for number, (name, lesson) in enumerate(lessons().items(), start=1):
            first = lesson.steps[0]
            link(first.page, f"{number}\\. {lesson.title}", **first.before, lesson=f"{name}.1")


def _pictures(height: int | None) -> None:
    land = landscape(Scene(), kappa=KAPPA.value)
    dots = "result.slices * result.slice_costs[:, None] / result.max_sfg.value"
    left, right = st.columns(2)
    with left:
        chart(
            "clouds",
            clouds_figure(Scene(), land.slices),
            title="Two clouds, and the lines that slice them",
            caption="Comparing clouds is slow, but comparing their shadows on a line takes only a sort.",
            code=clouds_recipe(Scene()),
            height=height,
        )
    with right:
        chart(
            "landscape",
            landscape_figure(land),
            title="How much the shadows differ, in each direction",
            caption="Some directions see nothing. Press Play: κ gathers the slices where they see most.",
            code=scene_recipe(landscape, dots, Scene(), kappa=KAPPA.value),
            height=height,
        )

"""The common layout of a page: its question, its tabs, the picture, and the controls beside it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.ui.component import mount
from app.ui.controls import Tabs, described
from app.ui.teaching import lesson_card


def stage(question: str, tabs: Tabs | None = None) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Heads the page, and returns the containers for the picture and for the controls."""
    mount("heading", "heading", {"question": question, "controls": described([tabs] if tabs else [])})
    both = st.container(key="stage", horizontal=True, wrap=False, gap="medium")
    picture, side = both.container(key="picture"), both.container(key="side", width=300)
    with side:
        lesson_card()
    return picture, side

"""What Streamlit runs at every change: the navigation, then the open page."""

import streamlit as st

from app.ui.address import address, answer, listen
from app.ui.messages import show_error
from app.ui.navigation import PAGES, streamlit_page
from app.ui.settings import ASSETS
from app.ui.teaching import steer_lesson

_ICON = (ASSETS / "icon.svg").read_text()


def main() -> None:
    page = st.navigation([streamlit_page(name) for name in PAGES], position="top")
    st.set_page_config(page_title=f"{page.title} · SliceScope", page_icon=_ICON, layout="wide")
    listen(page.url_path or "home")
    with st.container(key="page"):
        try:
            if not address().destination:
                steer_lesson()
                page.run()
        except Exception as error:
            show_error(error)
    answer()

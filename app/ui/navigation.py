"""The pages, and ways to get from one to another."""

import functools
import importlib
import threading
from collections.abc import Mapping
from types import ModuleType
from urllib.parse import urlencode

import streamlit as st

from app.ui.address import address

# A page's module, which is its path too, and its title. No icons: Streamlit would fetch them from another host.
PAGES = {
    "home": "Home",
    "directions": "Directions",
    "discrepancy": "Discrepancy",
    "train": "Train",
    "latent": "Latent space",
    "bounds": "Bounds",
    "compare": "Compare",
}

# Two threads that import torch's circular modules at once can each see the other's half done.
_importing = threading.Lock()


@functools.cache
def page_module(name: str) -> ModuleType:
    with _importing:
        return importlib.import_module(f"app.pages.{name}")


def streamlit_page(name: str) -> st.Page:
    return st.Page(lambda: page_module(name).show(), title=PAGES[name], url_path=name, default=name == "home")


def link(page: str, label: str, **query: object) -> None:
    """A link to another page, with its controls set. The label is Markdown."""
    st.page_link(streamlit_page(page), label=label, query_params=_as_text(query))


def go_to(page: str, **query: object) -> None:
    """Opens a page, this one too, with just these controls set."""
    current = address()
    if page == current.page:
        current.query = _as_text(query)
    else:
        # The browser goes there itself: st.switch_page would leave a stray entry for the Back button.
        path = "" if page == "home" else page
        current.destination = f"./{path}?{urlencode(_as_text(query))}".rstrip("?")
    st.rerun()


def _as_text(query: Mapping[str, object]) -> dict[str, str]:
    return {key: str(value) for key, value in query.items()}

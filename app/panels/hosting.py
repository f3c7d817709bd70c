"""What a shared server adds to a page: publishing a run, finding a published one, and the terms for visitors."""

from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from app.services import services
from app.ui import link, plain
from app.ui.runs import RUN
from app.workspace import Workspace

_MOST_LINKS = 3


def publish_panel(workspace: Workspace, folder: Path) -> None:
    is_published = workspace.is_published(folder)
    st.markdown(
        "Visitors can follow a published run live, see its validation examples and download its weights. "
        "They cannot change it, nor get the rest of its data."
    )
    if is_published:
        st.code(f"{st.context.url}?{urlencode({RUN: folder.name})}", language=None, wrap_lines=True)
    label = "Make it private again" if is_published else "Publish it"
    if st.button(label, type="secondary" if is_published else "primary", key=f"{label}-{folder.name}"):
        workspace.publish(folder, not is_published)
        st.rerun()


def published_links(workspace: Workspace) -> None:
    for run in [] if workspace.is_owner else workspace.published()[:_MOST_LINKS]:
        link("train", f"Follow “{plain(run.name)}” →", run=run.folder.name)


def terms(workspace: Workspace) -> None:
    """Stands wherever a visitor can make a run, so that none is ever deleted or stopped unannounced."""
    if not workspace.is_owner:
        settings = services().settings
        kept = f", and deleted {settings.keep_days} days after your last visit" if settings.keep_days else ""
        st.caption(
            f"Your runs and uploads are private to this browser{kept}. "
            f"A run may train for {settings.visitor_run_minutes:g} minutes."
        )


def limit_reached(folder: Path) -> None:
    if limit := services().storage.why_held(folder):
        st.warning(plain(f"It cannot go on, as {limit}."), icon=":material/info:")

"""Choosing a run, and following one that changes."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import streamlit as st

from app.ui.address import address
from app.ui.component import mount
from app.ui.controls import Choice, panel
from app.workspace import Workspace, current_workspace
from engine.gallery import GALLERY
from engine.runs.folders import Listed

RUN = "run"


def pick_run(
    default: str = "", others: Mapping[str, str] | None = None, resets: Sequence[str] = (), damaged_too: bool = False
) -> Listed | None:
    """Draws the menu of runs, and returns the one that `?run=` names.

    A run that cannot be read raises `ValueError`, unless `damaged_too`.
    With no `?run=`, it is one's newest run, or failing that the gallery's `default`; the URL is then pinned to it.
    `others` are further entries, which give None; one of them as the `default` comes before any run. Choosing another
    run takes the keys `resets` out of the URL.
    """
    workspace, others = current_workspace(), others or {}
    runs = workspace.runs()
    if not runs and not others:
        return None
    own = [name for name, run in runs.items() if run.record and workspace.can_change(run.folder)]
    options = {**others, **{name: run_label(workspace, run) for name, run in runs.items()}}
    first = default if default in others else next(name for name in (*own, default, *options) if name in options)
    choice = Choice(RUN, "Run", options, first, menu=True)
    if choice.changed:
        address().update(dict.fromkeys(resets))
    chosen = choice.value
    choice.set(chosen)
    panel(choice)
    if chosen in others:
        return None
    if runs[chosen].error and not damaged_too:
        raise ValueError(runs[chosen].error)
    return runs[chosen]


def open_run(folder: Path | None, resets: Sequence[str] = ()) -> None:
    """Chooses a run from code, or with None goes back to the default. If the menu is drawn, `st.rerun()` next."""
    address().update({**dict.fromkeys(resets), RUN: folder.name if folder else None})


def run_recipe(folder: Path, imports: str, lines: str) -> str:
    """Python for a chart's `code`. `lines` find the run in `folder`, and leave `numbers`. It names no server path."""
    finder, path = folder_code(folder)
    head = "\n".join(sorted([*imports.splitlines(), finder]))
    return f"{head}\n\nfolder = {path}\n{lines}\nprint(numbers)\n"


def folder_code(folder: Path) -> tuple[str, str]:
    """An import, and the Python that then gives a run's folder."""
    module, parent = ("gallery", "GALLERY") if folder.parent == GALLERY else ("runs.folders", "own_runs()")
    return f"from engine.{module} import {parent.removesuffix('()')}", f"{parent} / {folder.name!r}"


def follow(look: Callable[[], object], seconds: float, seen: object, key: str) -> None:
    """Runs the page again once `look()` gives something other than `seen`, which the page is about to show."""
    drawing, workspace, drawn_at = [True], current_workspace(), time.time()

    @st.fragment(run_every=workspace.pace(seconds))
    def watch() -> None:
        workspace.pace(seconds)  # still watching
        browser = mount("watch", f"watch-{key}", {"drawn": drawn_at}, on_behind_change=lambda: None)
        with suppress(ValueError, OSError):  # such as a run that has been deleted: the page will say so
            if drawing or browser.get("behind") or look() == seen:
                return
        st.rerun()

    with st.container(key=f"address-{key}"):
        watch()
    drawing.clear()


def run_label(workspace: Workspace, run: Listed) -> str:
    if run.record is None:
        return f"{run.name} (cannot be read)"
    if not workspace.can_change(run.folder):
        return f"{'Gallery' if run.folder.parent == GALLERY else 'Published'}: {run.name}"
    return f"{run.name} · {run.record.created.astimezone():%d %b %H:%M:%S}"

"""Choosing what to compare: a sweep, or runs one by one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from cachetools.func import lru_cache

from app.ui import Choice, Field, panel, presenting
from app.ui.address import address
from app.ui.runs import folder_code, follow, run_label
from app.workspace import Workspace, current_workspace
from engine.evaluation.quality import PAIRED_SAMPLES
from engine.gallery import GALLERY
from engine.runs.files import WEIGHTS
from engine.runs.folders import Listed
from engine.sweeps.chosen import MOST_RUNS, compare_runs, outcome_of, share_data
from engine.sweeps.listing import SHIPPED
from engine.sweeps.outcomes import measure_outcome
from engine.sweeps.results import RESULTS, Outcome
from engine.sweeps.table import Table

CHOSEN = "runs"
_FIRST_CHOSEN = 13


@dataclass(frozen=True)
class Source:
    table: Table
    imports: str
    making: str  # Python that gives the table, and names no path of the server

    def code(self, numbers: str) -> str:
        return f"{self.imports}\n\ntable = {self.making}\nnumbers = {numbers}\nprint(numbers)\n"


def pick_source(suits: Callable[[Table], bool]) -> Source | None:
    """Draws the menu. By default it shows the first sweep that `suits` the view, and one's own come first."""
    workspace = current_workspace()
    folders = workspace.sweeps()
    options, suitable = {}, []
    for name, folder in folders.items():
        options[name] = f"{folder.name} (cannot be read)"
        with suppress(ValueError, OSError):
            table = _read(folder, _written(folder))
            shipped = folder.parent == SHIPPED
            options[name] = f"Gallery: {table.results.name}" if shipped else f"{table.results.name} · {folder.name}"
            suitable += [name] * suits(table)
    options[CHOSEN] = "Runs of my choice…"
    choice = Choice("sweep", "Compare", options, next(iter(suitable), CHOSEN), menu=True)
    if choice.changed:
        choice.set(choice.value)
        address().update(dict.fromkeys(("measure", "baseline")))
    panel(choice)
    return _chosen_runs(workspace) if choice.value == CHOSEN else _sweep(choice.value, folders[choice.value])


def _sweep(name: str, folder: Path) -> Source:
    table = _read(folder, written := _written(folder))
    done, planned = table.results.done, table.results.planned
    if done < planned:
        st.progress(done / planned, f"{done:,} of {planned:,} runs are done")
        follow(lambda: _written(folder), 2, written, key="sweep")
    finder = "shipped_sweeps" if folder.parent == SHIPPED else "own_sweeps"
    imports = f"from engine.sweeps.listing import {finder}\nfrom engine.sweeps.table import Table"
    return Source(table, imports, f"Table.read({finder}()[{name!r}])")


def _chosen_runs(workspace: Workspace) -> Source | None:
    runs = {name: run for name, run in workspace.runs().items() if run.status and run.status.state == "finished"}

    def read(text: str) -> list[str]:
        names = list(dict.fromkeys(filter(None, text.split("/"))))
        if len(names) > MOST_RUNS or not runs.keys() >= set(names):
            raise ValueError(f"it must name up to {MOST_RUNS} finished runs")
        return names

    chosen = Field("runs", "Runs", _at_first(workspace, runs), read, lambda names: "/".join(names) or "/")
    if not presenting():
        st.session_state["chosen-runs"] = chosen.value if "chose-runs" not in st.session_state else _just_chosen(runs)
        names = st.multiselect(
            "Finished runs on the same data",
            list(runs),
            format_func=lambda name: run_label(workspace, runs[name]),
            max_selections=MOST_RUNS,
            key="chosen-runs",
            on_change=lambda: st.session_state.update({"chose-runs": True}),
        )
        chosen.set(names)
    if not (folders := [runs[name].folder for name in chosen.value]):
        return None
    with st.spinner("Measuring the runs…"):
        table = compare_runs(folders, lambda folder: _measured(workspace, folder))
    imports, paths = zip(*map(folder_code, folders), strict=True)
    listed = "".join(f"    {path},\n" for path in paths)
    heads = "\n".join(sorted({*imports, "from engine.sweeps.chosen import compare_runs"}))
    return Source(table, heads, f"compare_runs([\n{listed}])")


def _just_chosen(runs: dict[str, Listed]) -> list[str]:
    del st.session_state["chose-runs"]
    return [name for name in st.session_state["chosen-runs"] if name in runs]


def _at_first(workspace: Workspace, runs: dict[str, Listed]) -> list[str]:
    """One's newest run, or else one of the gallery's on MNIST, with the others on its data."""
    records = {name: run.record for name, run in runs.items() if run.record}
    own = (name for name in records if workspace.can_change(runs[name].folder))
    first = records.get(next(own, "mnist-s-drae"))
    return [name for name, record in records.items() if first and share_data(record, first)][:_FIRST_CHOSEN]


def _measured(workspace: Workspace, folder: Path) -> Outcome:
    if folder.parent == GALLERY:
        return outcome_of(folder)
    return _measure(workspace, folder, (folder / WEIGHTS).stat().st_mtime_ns)


@lru_cache(maxsize=512)
def _measure(workspace: Workspace, folder: Path, written: int) -> Outcome:
    run = workspace.load(folder)
    with workspace.comparing(2 * min(run.data.sizes.held_out, PAIRED_SAMPLES), run.data.features):
        return measure_outcome(run, workspace.dataset(folder))


def _written(folder: Path) -> int:
    return (folder / RESULTS).stat().st_mtime_ns


@lru_cache(maxsize=32)
def _read(folder: Path, written: int) -> Table:
    return Table.read(folder)

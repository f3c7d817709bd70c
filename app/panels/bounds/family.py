"""The view that trains a small family of runs, and plots what a tighter bound costs."""

from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.figures.bounds.curves import KNOBS, family_figure
from app.panels.bounds.controls import DELTA, QUANTITY, Chosen
from app.panels.bounds.views import SENTENCE, say
from app.panels.hosting import terms
from app.panels.transport import attempt
from app.ui import Choice, chart, panel
from app.ui.messages import plain_cause
from app.ui.runs import follow, run_recipe
from app.workspace import Workspace, current_workspace
from engine.bounds.family import Knob, Member, find_family
from engine.bounds.stored import last_written

KNOB = Choice("knob", "Vary the", KNOBS)

_CAPTIONS = {
    "reg_weight": "A heavier regulariser brings the posteriors nearer the prior, and blurs the model.",
    "lipschitz": "A small constant tightens the published bounds, but such a model cannot follow the data.",
}


def trade_off(chosen: Chosen, picture: DeltaGenerator, side: DeltaGenerator) -> None:
    workspace, knob = current_workspace(), cast(Knob, KNOB.value)
    members = find_family(chosen.run, knob, workspace.runs().values(), DELTA.value)
    unfinished = [member for member in members if not member.is_finished]
    folders = [member.run.folder for member in unfinished if member.run]

    def look() -> object:
        return [(last_written(folder), workspace.progress(folder).phase) for folder in folders if folder.exists()]

    seen = look()
    idle = [member for member in unfinished if not (member.run and workspace.progress(member.run.folder).is_moving)]
    with side:
        panel(QUANTITY, KNOB, DELTA, key="bounds")
        label = (
            f"Train {len(idle)} run{'s' * (len(idle) > 1)}" if idle else "Training…" if unfinished else "All trained"
        )
        if st.button(label, key="train-family", type="primary", icon=":material/play_arrow:", disabled=not idle):
            with attempt():
                _train(workspace, chosen, knob, idle)
            st.rerun()
        st.caption("  \n".join(f"{member.value:g}: {plain_cause(_state(workspace, member))}" for member in members))
        terms(workspace)
        if folders:
            follow(look, 1.0, seen, key="family")
    with picture:
        _say(members)
        chart(
            "family",
            family_figure(members, knob, chosen.quantity),
            caption=f"{_CAPTIONS[knob]} ★ is a guarantee, ○ a preview.",
            code=lambda: _recipe(chosen, knob),
            height=-SENTENCE,
        )


def _train(workspace: Workspace, chosen: Chosen, knob: Knob, members: list[Member]) -> None:
    dataset = workspace.dataset(chosen.run.folder)
    for member in members:
        name = f"{chosen.run.name[:80]}, {KNOBS[knob]} {member.value:g}"
        workspace.play(member.run.folder if member.run else workspace.create(member.config, name, dataset))


def _state(workspace: Workspace, member: Member) -> str:
    if member.run is None:
        return "not trained yet"
    progress = workspace.progress(member.run.folder)
    detail = {
        "running": f", {progress.status.step / progress.status.total_steps:.0%}",
        "failed": f": {progress.status.reason}",
    }
    return progress.phase + detail.get(progress.phase, "")


def _say(members: list[Member]) -> None:
    reports = [member.report for member in members if member.report]
    if len(reports) < 2:
        text = "**Train a family** to fill this in: the same model, data and seed, with one setting varied."
    else:
        count = reports[0].settings.best_of
        text = f"**You may pick the best of these runs**: each bound uses δ/{count}, for both families' {count} runs."
    say(text)


def _recipe(chosen: Chosen, knob: Knob) -> str:
    return run_recipe(
        chosen.run.folder,
        "from engine.bounds.family import find_family\nfrom engine.runs.folders import describe, list_runs, own_runs",
        "origin = describe(folder)\n"
        f"family = find_family(origin, {knob!r}, [*list_runs(own_runs()), origin], delta={DELTA.value})\n"
        f"numbers = [member.report.claim({chosen.quantity!r}, {chosen.published!r}).bound.value\n"
        "           for member in family if member.report]",
    )

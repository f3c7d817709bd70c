"""How does κ carry SFG to max-SFG, and what does β see?"""

from typing import Any

import streamlit as st

from app.panels import own_data
from app.panels.discrepancy import controls as c
from app.panels.discrepancy import views
from app.ui import Click, Tabs, gesture, panel, stage
from app.ui.controls import Control

_CLOUDS = (c.PRESET, c.DIMENSION)
# For each view: its label, what draws it, the widths of its two pictures, its controls, and those folded away.
_VIEWS = {
    "slice": ("One slice", views.one_slice, (4, 5), (c.ANGLE, c.BETA, *_CLOUDS, c.TOOL), ()),
    "directions": (
        "All directions",
        views.all_directions,
        (1, 1),
        (c.KAPPA, c.BETA, c.FAMILY, *_CLOUDS, c.TOOL),
        (c.SLICES,),
    ),
    "kappa": (
        "Over κ",
        views.along_kappa,
        (2, 3),
        (c.KAPPA, c.BETA, c.MIXTURES, c.COMPONENTS, c.INEQUALITY, *_CLOUDS),
        (c.FAMILY, c.SLICES),
    ),
    "beta": (
        "Over β",
        views.along_beta,
        (2, 3),
        (c.BETA, c.KAPPA, c.MIXTURES, *_CLOUDS, c.TOOL),
        (c.COMPONENTS, c.SLICES),
    ),
    "map": ("κ × β", views.kappa_and_beta, (2, 3), (c.KAPPA, c.BETA, c.FAMILY, *_CLOUDS), (c.SLICES,)),
    "ascent": ("Ascent", views.ascent, (3, 2), (c.STEP, c.COMPONENTS, c.KAPPA, c.FAMILY, *_CLOUDS), (c.BETA,)),
    "flow": ("Race", views.race, (3, 2), (c.TIME, c.KAPPA, c.BETA, *_CLOUDS, c.SEED), (c.COMPONENTS, c.SLICES)),
    "rates": ("Sample size", views.sample_size, (1, 1), (c.SLICED, c.SOURCE, c.KAPPA, c.BETA, c.SEED), ()),
}
VIEW = Tabs("view", "View", {**{name: view[0] for name, view in _VIEWS.items()}, "own": "Your data"}, "directions")


def show() -> None:
    picture, side = stage("How different are two clouds? See how κ carries SFG to max-SFG, and what β sees.", VIEW)
    if VIEW.value == "own":
        own_data.show(picture, side, c.KAPPA, c.BETA, c.COMPONENTS, c.SEED)
        return
    c.take_edits()
    if isinstance(click := gesture("map"), Click):
        c.KAPPA.set(float(f"{click.point[0]:.3g}"))
        c.BETA.set(round(click.point[1], 2))

    _, draw, widths, controls, folded = _VIEWS[VIEW.value]
    scene = c.current_scene()
    of_clouds: list[Any] = [c.POINTS, c.SEED, *c.POSES.values()] if c.PRESET in controls else []
    more = [control for control in (*folded, *of_clouds) if control not in controls]
    with side:
        panel(*filter(_has_effect, controls), more=list(filter(_has_effect, more)))
        c.undo_button()
    with picture:
        draw(scene, *st.columns(widths))


def _has_effect(control: Control[Any]) -> bool:
    if control is c.TOOL or control in c.POSES.values():
        return c.DIMENSION.value == 2
    if control is c.KAPPA and VIEW.value == "rates":
        return c.SLICED.value == "ssfg"
    if control is c.COMPONENTS and VIEW.value in ("kappa", "beta"):
        return c.MIXTURES.value
    return True

"""The page's controls, and the scene that they describe."""

from typing import Any

import streamlit as st

from app.figures.style import FAMILY_NAMES
from app.panels.discrepancy.edits import read_drawing, read_pose
from app.ui import Choice, Drag, Field, Seed, Slider, Stroke, Toggle, gesture, presenting
from app.ui.lists import write_numbers, write_places
from engine.explore import climbing, flow
from engine.explore.curves import MOST_KAPPA
from engine.explore.presets import PRESETS
from engine.explore.scene import AT_REST, MOST_DIMENSIONS, MOST_POINTS, Drawing, Scene, drawn_on, moved, swung

KAPPA = Slider(
    "kappa", "Concentration κ", 0.0, MOST_KAPPA, 20.0, log=True, play=True, ends=("all directions", "the best one")
)
BETA = Slider("beta", "Fused weight β", 0.0, 1.0, 0.1, play=True, ends=("W: positions", "GW: inner distances"))
FAMILY = Choice("family", "Directions from", FAMILY_NAMES)
COMPONENTS = Slider("k", "Mixture size k", 1, 50, 5, help="How many locations climb, each from a random start.")
SLICES = Slider("slices", "Slices in an estimate", 10, 500, 50, log=True)
ANGLE = Slider("angle", "Direction θ, in degrees", 0, 180, 10, play=True)
MIXTURES = Toggle("mixtures", "Mixtures, after ten steps of ascent", True)
INEQUALITY = Toggle("inequality", "The paper's inequality", help="exp(−κ)·c·SFG ≤ SSFG ≤ exp(κ)·c·SFG")
STEP = Slider("step", "Step of the ascent", 0, climbing.STEPS, climbing.STEPS, play=True)
TIME = Slider("time", "Step of the flow", 0, flow.STEPS, flow.STEPS // 5, step=flow.STEPS_A_FRAME, play=True)
SLICED = Choice("sliced", "Discrepancy", {"sfg": "SFG", "ssfg": "SSFG", "max_sfg": "max-SFG"}, "ssfg")
SOURCE = Choice("source", "Both samples come from", {"gaussian": "a Gaussian", "cube": "a cube"})

PRESET = Choice("preset", "Clouds", {name: preset.label for name, preset in PRESETS.items()})
DIMENSION = Slider("d", "Dimension", 2, MOST_DIMENSIONS, 2, stops=(3, 4, 8, 16, 32, 64))
POINTS = Slider("n", "Points in each cloud", 4, MOST_POINTS, 100, log=True)
SEED = Seed()
TOOL = Choice("tool", "On the picture", {"move": "move", "turn": "turn", "x": "draw x", "y": "draw y"})
POSES = {
    name: Field(f"{name}_pose", f"Move {name}: right, up, turn in degrees", AT_REST, read_pose, write_numbers)
    for name in "xy"
}
DRAWINGS: dict[str, Field[Drawing]] = {
    name: Field(f"{name}_drawing", name, (), read_drawing, write_places) for name in "xy"
}
_EDITS: tuple[Field[Any], ...] = (*POSES.values(), *DRAWINGS.values())

HIDDEN_DIMENSION = 64


def current_scene() -> Scene:
    flat = DIMENSION.value == 2
    edits = (*(POSES[name].value for name in "xy"), *(DRAWINGS[name].value for name in "xy")) if flat else ()
    return Scene(PRESET.value, DIMENSION.value, POINTS.value, SEED.value, *edits)  # type: ignore[arg-type]


def take_edits() -> None:
    """Applies a new preset, or what the user has just done on the picture of the clouds."""
    if PRESET.changed:
        _undo_edits()
        if PRESET.value == "hidden" and DIMENSION.value == 2:
            DIMENSION.set(HIDDEN_DIMENSION)
    match gesture("clouds"):
        case Drag(previous=start, point=end, done=done):
            _drag(start, end, done)
        case Stroke(lines=lines) if TOOL.value in DRAWINGS:
            DRAWINGS[TOOL.value].set(drawn_on(DRAWINGS[TOOL.value].value, lines))
            POSES[TOOL.value].set(None)


def undo_button() -> None:
    edited = any(control.value != control.default for control in _EDITS)
    if edited and DIMENSION.value == 2 and not presenting() and st.button("Put the clouds back", type="tertiary"):
        _undo_edits()
        st.rerun()


def _drag(start: tuple[float, float], end: tuple[float, float], done: bool) -> None:
    scene = current_scene()
    # The cloud that was picked up stays in hand, also while it passes over the other.
    name = st.session_state.pop("cloud-in-hand", None) or scene.nearer_cloud(start)
    if not done:
        st.session_state["cloud-in-hand"] = name
    pose, cloud = POSES[name], scene.clouds()["xy".index(name)]
    pose.set(swung(pose.value, cloud, start, end) if TOOL.value == "turn" else moved(pose.value, start, end))


def _undo_edits() -> None:
    for control in _EDITS:
        control.set(None)

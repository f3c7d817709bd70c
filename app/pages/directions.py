"""How do vMF and power spherical spread their directions as κ and the mixture change?"""

from typing import Any

import streamlit as st
from cachetools.func import lru_cache

from app.figures.cosines import cosine_figure
from app.figures.directions import circle_figure, sphere_figure
from app.figures.samplers import timing_figure
from app.ui import Choice, Click, Drag, Field, Seed, Slider, Tabs, Toggle, chart, gesture, panel, recipe, stage
from app.ui.lists import read_places, read_weights, write_numbers, write_places
from engine.directions.cosines import sample_cosines
from engine.directions.places import Place, locations, move_nearest
from engine.directions.scatter import scatter_directions
from engine.directions.timing import time_samplers

VIEW = Tabs("view", "View", {"circle": "Circle", "sphere": "Sphere", "cosine": "Any dimension", "speed": "Speed"})
KAPPA = Slider("kappa", "Concentration κ", 0.0, 1e5, 5.0, log=True, play=True, ends=("uniform", "a point"))
COMPONENTS = Slider("k", "Mixture size k", 1, 50, 1, help="How many locations the directions gather around.")
MATCH = Choice(
    "match",
    "Compare the two at the",
    {"kappa": "same κ", "spread": "same spread"},
    help="Same spread gives power spherical the κ at which its mean cosine equals that of vMF.",
)
SAMPLES = Slider("n", "Samples", 10, 2000, 200, log=True)
DIMENSION = Slider("d", "Dimension", 2, 1024, 16, log=True, play=True)
ZOOM = Toggle("zoom", "Zoom to the samples")
WEIGHTS: Field[tuple[float, ...]] = Field(
    "weights", "Weights", (), read_weights, write_numbers, placeholder="equal; or such as 3, 1, 1"
)
PLACES: Field[tuple[Place, ...]] = Field(
    "locations",
    "Locations, in degrees",
    (),
    read_places,
    write_places,
    placeholder="evenly apart; or such as 90, 200:-30",
    help="An angle for each component. On the sphere, longitude:latitude.",
)
SEED = Seed()

_EACH = "{{name: family.{} for name, family in result.families.items()}}"
# A class asks the same questions.
_scatter, _cosines = lru_cache(maxsize=64)(scatter_directions), lru_cache(maxsize=64)(sample_cosines)


def show() -> None:
    picture, side = stage("A slice looks along a direction. How does κ gather the directions around a location?", VIEW)
    controls, draw = {
        "circle": ((KAPPA, COMPONENTS, MATCH, SAMPLES, WEIGHTS, PLACES, SEED), _circle),
        "sphere": ((KAPPA, COMPONENTS, MATCH, SAMPLES, WEIGHTS, PLACES, SEED), _sphere),
        "cosine": ((KAPPA, DIMENSION, MATCH, SAMPLES, ZOOM, SEED), _cosine),
        "speed": ((KAPPA, DIMENSION, SAMPLES), _speed),
    }[VIEW.value]
    _move_location()
    with side:
        panel(*controls)
    with picture:
        draw()


def sampling() -> dict[str, Any]:
    same_spread = MATCH.value == "spread"
    return {"kappa": KAPPA.value, "n_samples": SAMPLES.value, "same_spread": same_spread, "seed": SEED.value}


def mixture() -> dict[str, Any]:
    return {"n_components": COMPONENTS.value, "places": PLACES.value, "weights": WEIGHTS.value, **sampling()}


def _move_location() -> None:
    match gesture(VIEW.value):
        case Drag(previous=near, point=to) | Click(point=near as to):
            PLACES.set(tuple(move_nearest(locations(COMPONENTS.value, len(to), PLACES.value), near, to)))


def _circle() -> None:
    chart(
        "circle",
        circle_figure(_scatter(2, **mixture())),
        caption=f"Each ray is a direction θ, and the rim is their density. {_comparison()} Drag the location ε (◇).",
        code=recipe(scatter_directions, _EACH.format("samples"), dimension=2, **mixture()),
        gestures=["drag"],
    )


def _sphere() -> None:
    chart(
        "sphere",
        sphere_figure(_scatter(3, **mixture())),
        caption="Each dot is a sampled direction θ, and the colour is deep where they are likely. "
        "Drag to turn the globes; click to move the nearest location ε.",
        code=recipe(scatter_directions, _EACH.format("samples"), dimension=3, **mixture()),
        gestures=["click"],
    )


def _cosine() -> None:
    chart(
        "cosine",
        cosine_figure(_cosines(DIMENSION.value, **sampling()), ZOOM.value),
        caption="In many dimensions nearly every direction is at right angles to ε (cosine 0), "
        "so the same κ pulls them less: it must grow with the dimension.",
        code=recipe(sample_cosines, _EACH.format("histogram"), dimension=DIMENSION.value, **sampling()),
    )


def _speed() -> None:
    settings: dict[str, Any] = {"dimension": DIMENSION.value, "kappa": KAPPA.value, "n_samples": SAMPLES.value}
    method = "draws and rejects until it has enough" if DIMENSION.value > 3 else "has a shortcut in 2 and 3 dimensions"
    chart(
        "speed",
        timing_figure(time_samplers(**settings)),
        caption=f"Measured just now on the server. SciPy's vMF {method}; "
        "a table of the angle serves both families at the same cost.",
        code=recipe(time_samplers, "{name: 1000 * seconds for name, seconds in result.items()}", **settings),
    )
    st.button("Measure again")


def _comparison() -> str:
    if KAPPA.value == 0:
        return "At κ = 0 both are uniform."
    if MATCH.value == "spread":
        return "At the same spread the two are nearly alike."
    return "At the same κ, power spherical is the wider."

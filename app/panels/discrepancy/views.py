"""The page's views. Each draws a picture on the left and one on the right."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Box

from app.figures import style
from app.figures.discrepancy.clouds import clouds_figure, pairing_figure, projection_figure
from app.figures.discrepancy.curves import beta_figure, kappa_figure, map_figure, rates_figure
from app.figures.discrepancy.landscape import LEAST_SCALE, gauge_figure, landscape_figure
from app.figures.discrepancy.motion import climbers_figure, heights_figure, racers_figure, score_figure
from app.figures.style import Figure
from app.panels.discrepancy import controls as c
from app.panels.discrepancy.recipes import clouds_recipe, scene_recipe
from app.ui import chart, recipe
from engine.explore.climbing import climb
from engine.explore.curves import kappa_beta_map, mixtures_over_beta, mixtures_over_kappa, over_beta, over_kappa
from engine.explore.flow import STEPS_A_FRAME, flow
from engine.explore.full import full_fgw
from engine.explore.landscape import SINGLE_NAMES, Landscape, has_grid, landscape
from engine.explore.opened import open_slice
from engine.explore.presets import PRESETS
from engine.explore.rates import full_rates, sliced_rates
from engine.explore.scene import Scene

_STRIP = 72
_ABOVE_STRIP = -(_STRIP + 50)


def all_directions(scene: Scene, left: Box, right: Box) -> None:
    land = landscape(scene, **_slicing())
    with left:
        _clouds(scene, clouds_figure(scene, land.slices, land.family), height=_ABOVE_STRIP)
    with right:
        _landscape(scene, land, height=_ABOVE_STRIP)
    name = style.DISCREPANCY_NAMES[SINGLE_NAMES[land.family]]
    chart(
        "gauge",
        gauge_figure(land),
        caption=f"SFG averages f over all directions and max-SFG takes its peak. {name} averages near the peak: "
        "raise κ and it travels from the one to the other.",
        code=scene_recipe(
            landscape, "[result.sfg.value, result.spherical.value, result.max_sfg.value]", scene, **_slicing()
        ),
        height=_STRIP,
    )


def one_slice(scene: Scene, left: Box, right: Box) -> None:
    settings = {"degrees": c.ANGLE.value, "beta": c.BETA.value}
    opened = open_slice(scene, **settings)
    with left:
        _clouds(
            scene,
            projection_figure(scene, opened),
            "A slice drops every point onto one line.",
            in_plane=True,
            height=-70,
        )
    with right:
        order = (
            "the reversed order is cheaper, as it keeps inner distances better"
            if opened.reversed
            else "first goes with first"
        )
        chart(
            "pairing",
            pairing_figure(opened),
            title="Pair by rank, and pay",
            caption=f"Here {order}. W pays for each pair's gap, and GW for distances that differ between the rails.",
            code=scene_recipe(open_slice, "[result.a, result.b, result.w_parts, result.gw_parts]", scene, **settings),
            height=-70,
        )
    beta, w, gw = opened.beta, opened.w[int(opened.reversed)], opened.gw[int(opened.reversed)]
    st.container(key="formula-slice").latex(
        rf"f(\theta) = (1-\beta)\,\mathbb{{E}}(a-b)^2 + \beta\,\mathbb{{E}}\big((a-a')^2-(b-b')^2\big)^2"
        rf" = {1 - beta:.3g} \cdot {w:.3f} + {beta:.3g} \cdot {gw:.3f} = \mathbf{{{opened.cost:.3f}}}"
    )


def along_kappa(scene: Scene, left: Box, right: Box) -> None:
    settings: dict[str, Any] = {"beta": c.BETA.value, "n_projections": c.SLICES.value}
    land = landscape(scene, **_slicing())
    mixtures = mixtures_over_kappa(scene, c.BETA.value, **_mixing()) if c.MIXTURES.value else {}
    with left:
        _landscape(scene, land)
    with right:
        dots = "Solid lines are exact; dots are" if has_grid(scene) else "Dots are"
        lag = " Mixtures lag where components climb lower peaks." if mixtures else ""
        chart(
            "kappa",
            kappa_figure(over_kappa(scene, **settings), mixtures, land, c.KAPPA.value, c.INEQUALITY.value),
            title="From SFG to max-SFG",
            caption=f"{dots} estimates from {c.SLICES.value} slices, ± one standard error.{lag}",
            code=scene_recipe(
                over_kappa, "{name: curve.values for name, curve in result.maxima.items()}", scene, **settings
            ),
        )


def along_beta(scene: Scene, left: Box, right: Box) -> None:
    curves = over_beta(scene, c.KAPPA.value)
    if c.MIXTURES.value:
        curves = curves | mixtures_over_beta(scene, c.KAPPA.value, **_mixing())
    with left:
        _clouds(scene, clouds_figure(scene))
    with right:
        chart(
            "beta",
            beta_figure(curves, full_fgw(scene), c.BETA.value),
            title="What β sees",
            caption="At β = 1 only distances within each cloud count. Full FGW pairs the points without slicing; "
            "try the shift and the rotation.",
            code=scene_recipe(
                over_beta, "{name: curve.values for name, curve in result.items()}", scene, kappa=c.KAPPA.value
            ),
        )


def kappa_and_beta(scene: Scene, left: Box, right: Box) -> None:
    with left:
        _landscape(scene, landscape(scene, **_slicing()))
    with right:
        chart(
            "map",
            map_figure(kappa_beta_map(scene, c.FAMILY.value), c.KAPPA.value, c.BETA.value),
            title="κ and β together",
            caption="β shapes the cost, and κ only decides how close to its peak the average comes. Click to go there.",
            code=scene_recipe(kappa_beta_map, "result.values", scene, family=c.FAMILY.value),
            gestures=["click"],
        )


def ascent(scene: Scene, left: Box, right: Box) -> None:
    settings: dict[str, Any] = {
        "beta": c.BETA.value,
        "kappa": c.KAPPA.value,
        "family": c.FAMILY.value,
        "n_components": c.COMPONENTS.value,
    }
    climbed, step = climb(scene, **settings), c.STEP.value
    with left:
        chart(
            "climbers",
            climbers_figure(climbed, step),
            title="Each component climbs the hill that it starts on",
            caption="A small κ blurs the hills into one; a large κ keeps them apart.",
            code=scene_recipe(
                climb, "result.terrain" if scene.dimension == 3 else f"result.heights[{step}]", scene, **settings
            ),
        )
    with right:
        chart(
            "heights",
            heights_figure(climbed, step),
            title="The mixture is their mean",
            caption="More components visit more peaks, but never beat one component on the highest.",
            code=scene_recipe(climb, f"result.mixture[:{step + 1}]", scene, **settings),
        )


def race(scene: Scene, left: Box, right: Box) -> None:
    settings = {"beta": c.BETA.value, "kappa": c.KAPPA.value, **_mixing()}
    flowed, frame = flow(scene, **settings), c.TIME.value // STEPS_A_FRAME
    with left:
        chart(
            "racers",
            racers_figure(flowed, frame),
            title="Each discrepancy pulls x towards y",
            caption="All six move the points equally far at each step, so only their aim differs.",
            code=scene_recipe(
                flow, f"{{name: frames[{frame}] for name, frames in result.frames.items()}}", scene, **settings
            ),
        )
    with right:
        chart(
            "score",
            score_figure(flowed, frame),
            title="The score: lower is closer",
            caption="This is one race. Change the seed before you crown a winner.",
            code=scene_recipe(flow, "result.distances", scene, **settings),
        )


def sample_size(scene: Scene, left: Box, right: Box) -> None:
    name = c.SLICED.value
    samples: dict[str, Any] = {"source": c.SOURCE.value, "seed": scene.seed}
    settings: dict[str, Any] = {"name": name, "beta": c.BETA.value, **samples}
    if name == "ssfg":
        settings["kappa"] = c.KAPPA.value
    numbers = "{dimension: rate.relative.values for dimension, rate in result.items()}"
    with left:
        chart(
            "sliced-rates",
            rates_figure(sliced_rates(**settings), style.DISCREPANCY_NAMES[name], style.DISCREPANCIES[name]),
            title="Sliced: as fast in every dimension",
            caption="Both samples come from one distribution, so the true value is 0, and more points should show it.",
            code=recipe(sliced_rates, numbers, **settings),
        )
    with right:
        chart(
            "full-rates",
            rates_figure(full_rates(**samples), "squared Wasserstein distance", style.W_PART),
            title="Unsliced: the curse of dimensionality",
            caption="In many dimensions, more points hardly help. Bars are ± one standard error over four pairs.",
            code=recipe(full_rates, numbers, **samples),
        )


def _clouds(scene: Scene, figure: Figure, caption: str = "", in_plane: bool = False, height: int | None = None) -> None:
    flat, own = scene.dimension == 2, scene.x_drawing or scene.y_drawing
    shown = "scene.plane()[1:]" if in_plane or scene.dimension > 3 else "scene.clouds()"
    chart(
        "clouds",
        figure,
        title="Two clouds" if flat else f"Two clouds in {scene.dimension} dimensions",
        caption=caption or ("Your own drawing." if own else PRESETS[scene.preset].point),
        code=clouds_recipe(scene, shown),
        gestures=(["draw"] if c.TOOL.value in c.DRAWINGS else ["drag"]) if flat else [],
        height=height,
    )


def _landscape(scene: Scene, land: Landscape, height: int | None = None) -> None:
    caption, numbers = {
        2: (
            "The farther out, the more the clouds differ that way. Slices (dots) fall where the rim is thick.",
            f"result.slices * result.slice_costs[:, None] / max(result.max_sfg.value, {LEAST_SCALE})",
        ),
        3: ("The brighter, the more the clouds differ that way. Slices gather about the location ◇.", "result.costs"),
    }.get(
        scene.dimension,
        ("Uniform directions nearly all miss the difference. A large κ pulls the slices towards it.", "result.costs"),
    )
    code = scene_recipe(landscape, numbers, scene, **_slicing())
    chart(
        "landscape",
        landscape_figure(land),
        title="The cost f(θ) of each direction",
        caption=caption,
        code=code,
        height=height,
    )


def _slicing() -> dict[str, Any]:
    return {"beta": c.BETA.value, "kappa": c.KAPPA.value, "family": c.FAMILY.value, "n_projections": c.SLICES.value}


def _mixing() -> dict[str, Any]:
    return {"n_components": c.COMPONENTS.value, "n_projections": c.SLICES.value}

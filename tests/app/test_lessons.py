"""Each lesson's claim against the engine, with the settings read by the pages' own controls."""

import math

import numpy as np
import pytest
import streamlit as st
from pydantic import ValidationError

from app.lessons import Step, lessons
from app.pages import directions
from app.panels.bounds.controls import read_controls
from app.panels.discrepancy import controls as c
from app.panels.moment import moment_at
from app.ui.address import Address
from engine.bounds.stored import read_records
from engine.directions.cosines import sample_cosines
from engine.directions.scatter import scatter_directions
from engine.discrepancy import sfg
from engine.explore.climbing import climb
from engine.explore.full import full_fgw
from engine.explore.landscape import landscape
from engine.explore.opened import open_slice
from engine.gallery import GALLERY
from engine.randomness import stream
from engine.runs.history import read_metrics
from tests.app.headless import show_page

STEPS = {f"{name}.{n}": step for name, lesson in lessons().items() for n, step in enumerate(lesson.steps, start=1)}


def chosen_bounds(query):
    return read_controls(None, read_records(GALLERY / query["run"]))


def moment(query):
    return moment_at(GALLERY / query["run"], query.get("step"))


def validation_error(query):
    rows = {row["step"]: row for row in read_metrics(GALLERY / query["run"])}
    return rows[moment(query).snapshot.step]["validation_reconstruction"]


def prior_mismatch(query):
    snapshot = moment(query).snapshot
    return sfg(snapshot.codes, snapshot.prior_samples, n_projections=500, generator=stream(0, "test")).value


# What a claim may ask of `before` and `after`.
FACTS = {
    "circle": lambda _: scatter_directions(2, **directions.mixture()).families,
    "cosines": lambda _: sample_cosines(directions.DIMENSION.value, **directions.sampling()).families,
    "slice": lambda _: open_slice(c.current_scene(), c.ANGLE.value, c.BETA.value),
    "landscape": lambda _: landscape(c.current_scene(), c.BETA.value, c.KAPPA.value, c.FAMILY.value),
    "climb": lambda _: climb(c.current_scene(), c.BETA.value, c.KAPPA.value, c.FAMILY.value, c.COMPONENTS.value),
    "full_fgw": lambda _: np.interp(c.BETA.value, (full := full_fgw(c.current_scene())).at, full.values),
    "reconstruction_error": validation_error,
    "prior_mismatch": prior_mismatch,
    "report": lambda query: chosen_bounds(query).report,
    "bound": lambda query: chosen_bounds(query).claim().bound,
    "measured": lambda query: chosen_bounds(query).claim().measured,
    "published": lambda query: (chosen := chosen_bounds(query)).claim(chosen.published).bound,
}


class Facts:
    def __init__(self, page, query):
        self.page, self.query = page, query

    def __getattr__(self, name):
        st.session_state["address"] = Address(self.page, {key: str(value) for key, value in self.query.items()})
        return FACTS[name](self.query)


def holds(step, before, after):
    names = {"before": Facts(step.page, before), "after": Facts(step.page, after)}
    return eval(step.claim, names | {"near": lambda a, b: math.isclose(a, b, rel_tol=0.05)})


@pytest.mark.parametrize("name", STEPS)
def test_the_claim_holds(name):
    step = STEPS[name]
    assert holds(step, step.before, step.after)


@pytest.mark.parametrize("name", STEPS)
def test_the_page_takes_the_settings_and_shows_the_change(name):
    step = STEPS[name]
    before, after = show_page(step.page, step.before), show_page(step.page, step.after)
    assert not before.texts("notice") + after.texts("notice")
    assert step.before.keys() | step.change.keys() <= before.controls.keys()
    assert all(before.controls[key]["value"] != after.controls[key]["value"] for key in step.change)
    assert before.charts != after.charts


def test_a_claim_fails_without_its_change():
    step = STEPS["slice.1"]
    assert not holds(step, step.before, step.before)


def test_the_course_runs_from_slices_to_bounds():
    assert len(lessons()) >= 6
    assert {step.page for step in STEPS.values()} == {"directions", "discrepancy", "train", "latent", "bounds"}


def test_an_answer_must_be_a_choice():
    with pytest.raises(ValidationError, match="not one of the choices"):
        Step(**STEPS["slice.1"].model_dump() | {"answer": "Purple"})

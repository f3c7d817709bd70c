import math
import re

import numpy as np
import pytest

from app.figures import style
from app.figures.bounds.bars import method_of, terms_figure
from app.figures.bounds.curves import family_figure, lambda_figure, sample_size_figure, time_figure
from app.figures.bounds.formula import formula
from app.figures.bounds.geometry import assumption_figure, triangle_figure
from engine.bounds import Manifold, Report
from engine.bounds.curves import over_time
from engine.bounds.family import find_family
from engine.bounds.report import QUANTITIES
from engine.bounds.stored import read_records
from engine.gallery import GALLERY
from engine.runs.folders import describe

RECORDS = read_records(GALLERY / "circle-vae")
GUARANTEE = Report(RECORDS[-1])
ALL_NINE = GUARANTEE.changed(manifold=Manifold(lipschitz=3, dimension=2), n=70_000_000, best_of=3)


def named(figure, name):
    return [trace for trace in figure["data"] if trace["name"] == name]


@pytest.mark.parametrize("run", ["circle-vae", "manifold-vae", "digits-s-drae"])
def test_plotly_accepts_every_figure(run):
    records, origin = read_records(GALLERY / run), describe(GALLERY / run)
    report = Report(records[-1]).changed(lam=50, n=1000)
    published = list(report.assumptions)[-1]
    for figure in (
        terms_figure(report),
        lambda_figure(report, "generation", published),
        sample_size_figure(report, "reconstruction"),
        time_figure(over_time(Report(records[0]), records[:1]), compact=True),
        triangle_figure(report, published, [np.zeros((4, 1, 8, 8), np.uint8)] * 3),
        assumption_figure(report),
        family_figure(find_family(origin, "reg_weight", [origin]), "reg_weight", "generation"),
    ):
        assert style.standalone(figure).data


def test_the_bars_add_up_to_the_bounds():
    bars = [trace for trace in terms_figure(ALL_NINE)["data"] if trace.get("type") == "bar"]
    for method in ALL_NINE.assumptions:
        lengths = np.sum([bar["x"] for bar in bars if method_of(bar, ALL_NINE) == method], axis=0)
        assert lengths == pytest.approx([ALL_NINE.claim(quantity, method).bound.value for quantity in QUANTITIES])


def test_a_downloaded_picture_still_tells_guarantee_preview_and_projection_apart():
    figures = {report.standing: terms_figure(report) for report in (GUARANTEE, Report(RECORDS[-2]), ALL_NINE)}
    assert all(figure["layout"]["title"]["text"].startswith(name.upper()) for name, figure in figures.items())
    assert len({figure["data"][0]["marker"]["pattern"]["shape"] for figure in figures.values()}) == 3


def test_the_best_lambda_is_marked_at_the_foot_of_the_curve():
    figure = lambda_figure(GUARANTEE.changed(lam=100), "generation", "pac-bayes-bounded")
    total = np.sum([trace["y"] for trace in figure["data"] if "stackgroup" in trace], axis=0)
    (best,), (chosen,) = named(figure, "best λ"), named(figure, "your λ")
    assert (best["x"][0], best["y"][0]) == pytest.approx((figure["data"][0]["x"][total.argmin()], total.min()))
    assert chosen["x"][0] == pytest.approx(100 / GUARANTEE.n, rel=0.1)


def test_only_a_finished_run_has_stars_on_its_curves():
    assert len(named(time_figure(over_time(GUARANTEE, RECORDS)), "guarantee")) == 2
    assert not named(time_figure(over_time(Report(RECORDS[-2]), RECORDS[:-1])), "guarantee")


def test_every_pair_lies_under_the_line_of_the_proven_constant():
    _, line, _, pairs = assumption_figure(GUARANTEE)["data"]
    assert (np.array(pairs["y"]) <= np.array(pairs["x"]) * line["y"][1] / line["x"][1]).all()


def as_python(latex):
    for pattern, replacement in [
        (r"\{,\}", ""),
        (r"\{\\times\}10\^\{(-?\d+)\}", r"e\1"),
        (r"\{\\cdot\}", "*"),
        (r"\\dfrac", ""),
        (r"\}\{", ")/("),
        (r"(?<=[\d}])(?=\\sqrt|\\ln|\()", "*"),
        (r"\\", ""),
        (r"\^", "**"),
    ]:
        latex = re.sub(pattern, replacement, latex)
    return latex.translate(str.maketrans("{}", "()"))


@pytest.mark.parametrize("claim", ALL_NINE.claims, ids=lambda claim: f"{claim.method} {claim.quantity}")
def test_the_typeset_numbers_work_out_to_the_terms(claim):
    with_numbers = formula(claim).split(r"\\[0.9em]")[1].split("&")[2::2]
    worked = [eval(as_python(cell), {"ln": math.log, "sqrt": math.sqrt}) for cell in with_numbers]
    assert worked == pytest.approx(list(claim.bound.terms.values()), rel=0.01)

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.bounds import Manifold, Report, Settings, wording
from engine.bounds.curves import over_lambda, over_n, over_time
from engine.bounds.stored import latest_record, read_records
from engine.gallery import GALLERY

RECORDS = read_records(GALLERY / "circle-vae")
PREVIEW, GUARANTEE = Report(RECORDS[-2]), Report(RECORDS[-1])
UNBOUNDED = Report(latest_record(GALLERY / "manifold-vae"))
ASSUMED = GUARANTEE.changed(manifold=Manifold(lipschitz=0.1, dimension=1))


@pytest.mark.parametrize(
    ("report", "standing"),
    [
        (GUARANTEE, "guarantee"),
        (GUARANTEE.changed(n=20_000, delta=0.01, lam=5000), "guarantee"),
        (GUARANTEE.changed(n=20_001), "projection"),
        (PREVIEW, "preview"),
        (PREVIEW.changed(n=20_000), "projection"),
    ],
)
def test_only_held_out_data_at_its_own_size_is_called_a_guarantee(report, standing):
    assert report.standing == standing
    assert wording.headline(report).startswith(standing.capitalize())
    for claim in report.claims:
        assert ("not a guarantee" in wording.statement(report, claim)) == (standing != "guarantee")


@given(delta=st.floats(1e-9, 0.9), runs=st.integers(1, 1000), n=st.none() | st.integers(2, 10**9))
def test_the_best_of_m_runs_costs_delta_over_m_and_keeps_the_confidence(delta, runs, n):
    picked, alone = ASSUMED.changed(delta=delta, best_of=runs, n=n), ASSUMED.changed(delta=delta / runs, n=n)
    assert [claim.bound.value for claim in picked.claims] == [claim.bound.value for claim in alone.claims]
    assert [claim.bound.confidence for claim in picked.claims] == pytest.approx([1 - delta] * 9)


def test_the_manifold_forms_need_constants_that_are_known_or_stated():
    assert list(GUARANTEE.assumptions) == ["held-out", "pac-bayes-bounded"]
    assert list(UNBOUNDED.assumptions) == ["pac-bayes-manifold"]
    assert wording.statement(ASSUMED, ASSUMED.claim("regeneration", "pac-bayes-manifold")).startswith(
        "If your K* and d*"
    )
    assert UNBOUNDED.changed(manifold=ASSUMED.settings.manifold).claims == UNBOUNDED.claims
    with pytest.raises(ValueError, match="no pac-bayes-manifold bound"):
        GUARANTEE.claim("generation", "pac-bayes-manifold")


def test_unbounded_data_gets_no_certificate_and_no_verdict():
    found = json.loads(json.dumps(wording.as_json(UNBOUNDED), allow_nan=False))
    assert found["diameter"] is None
    assert [(bound["method"], bound["vacuous"]) for bound in found["bounds"]] == [("pac-bayes-manifold", None)] * 3


def test_a_vacuous_bound_names_the_term_at_fault():
    claim = GUARANTEE.claim("reconstruction", "pac-bayes-bounded")
    assert "is vacuous" in wording.statement(GUARANTEE, claim)
    assert "Lipschitz term alone is 15.2" in wording.statement(GUARANTEE, claim)


def test_an_a_that_leaves_no_confidence_promises_nothing():
    report = UNBOUNDED.changed(a=2)
    assert "says nothing" in wording.statement(report, report.claim("reconstruction", "pac-bayes-manifold"))


@given(value=st.floats(1e-9, 1e15), confidence=st.floats(0, 1))
def test_what_is_printed_never_promises_more_than_was_computed(value, confidence):
    assert value <= float(wording.upper(value).replace(",", "")) <= 1.01 * value * (1 + 1e-9)
    assert confidence - 2e-5 <= float(wording.percent(confidence)[:-1]) / 100 <= min(confidence + 1e-9, 0.99999 + 1e-12)


def test_a_baseline_is_the_certificate_with_another_score():
    assert GUARANTEE.baselines("reconstruction") == pytest.approx({"mean": 1.5}, abs=0.02)
    baselines = GUARANTEE.baselines("generation")
    assert (
        baselines["real"]
        < GUARANTEE.claim("generation", "held-out").bound.value
        < baselines["noise"]
        < baselines["mean"]
    )


def test_the_curve_over_lambda_is_lowest_at_the_default():
    values = [
        each.claim("generation", "pac-bayes-bounded").bound.value
        for each in over_lambda(GUARANTEE, "pac-bayes-bounded")
    ]
    assert (
        min(values) == GUARANTEE.claim("generation", "pac-bayes-bounded").bound.value < min(values[0], values[-1]) / 2
    )


def test_the_curve_over_n_has_one_guarantee_and_keeps_lambda_in_proportion():
    reports = over_n(GUARANTEE.changed(lam=10_000))
    assert [each.n for each in reports if each.standing == "guarantee"] == [20_000]
    assert {each.settings.lam / each.n for each in reports} == {0.5}


def test_the_curve_over_time_ends_in_the_guarantee_unless_it_is_projected():
    assert [each.standing for each in over_time(GUARANTEE, RECORDS)] == ["preview"] * (len(RECORDS) - 1) + ["guarantee"]
    assert {each.standing for each in over_time(GUARANTEE.changed(n=500), RECORDS)} == {"projection"}


@pytest.mark.parametrize("settings", [{"delta": 0}, {"delta": 1}, {"n": 1}, {"lam": 0}, {"a": -1}, {"best_of": 0}])
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Settings(**settings)


def test_stored_bounds_need_no_torch():
    code = "import sys, engine.bounds.stored, engine.bounds.wording; sys.exit(bool({'torch', 'ot'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

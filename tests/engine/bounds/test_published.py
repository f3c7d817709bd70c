import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.bounds import (
    Bounded,
    Manifold,
    VaeSummary,
    bounded_moment,
    conditional_bound,
    generation_bound,
    lambda_grid,
    manifold_moment,
    reconstruction_bound,
    regeneration_bound,
)

VAE = VaeSummary(n=100, loss=0.5, mean_kl=0.3, prior_distance=0.7, max_std=0.25, encoder_constant=2, decoder_constant=3)
BOUNDED, MANIFOLD = Bounded(diameter=4), Manifold(lipschitz=1.5, dimension=2)
FORMS = [reconstruction_bound, regeneration_bound, generation_bound]

sizes = st.floats(0.01, 10)
summaries = st.builds(VaeSummary, n=st.integers(10, 5000), **dict.fromkeys(set(VaeSummary.model_fields) - {"n"}, sizes))
domains = st.builds(Bounded, diameter=sizes) | st.builds(Manifold, lipschitz=sizes, dimension=st.integers(1, 50))
deltas = st.floats(1e-6, 0.5)

# With λ = 20 and a share of e⁻² for each risk: KL/λ = 1.5 and log(1/δ)/λ = 0.1. Bounded: the slack is
# 4·√(2/200) = 0.4 and the moment 20·16/800 = 0.4. On the manifold: 3·0.25·√(4/100) = 0.15 and 20·2.25/200 = 0.225.
BOUNDED_CORE = {"loss": 0.5, "sampling": 0.4, "kl": 1.5, "confidence": 0.1, "moment": 0.4}
MANIFOLD_CORE = {"loss": 0.5, "sampling": 0.15, "kl": 1.5, "confidence": 0.1, "moment": 0.225}


@pytest.mark.parametrize(
    ("form", "data", "terms"),
    [
        (regeneration_bound, BOUNDED, BOUNDED_CORE),
        (generation_bound, BOUNDED, BOUNDED_CORE | {"prior": 2.1}),
        (reconstruction_bound, BOUNDED, BOUNDED_CORE | {"lipschitz": 24}),
        (regeneration_bound, MANIFOLD, MANIFOLD_CORE),
        (generation_bound, MANIFOLD, MANIFOLD_CORE | {"prior": 2.1}),
    ],
)
def test_forms_worked_by_hand(form, data, terms):
    bound = form(VAE, data, delta=2 * math.exp(-2), grid=[20])
    assert bound.terms == pytest.approx(terms)
    assert bound.confidence == pytest.approx(1 - 2 * math.exp(-2))


def test_manifold_reconstruction_worked_by_hand():
    bound = reconstruction_bound(VAE, MANIFOLD, delta=3 * math.exp(-2), grid=[20], a=7)
    assert bound.terms == pytest.approx(MANIFOLD_CORE | {"lipschitz": 2 * 3 * 1.5 * 10})
    assert bound.risks["tail"] == pytest.approx(100 * math.exp(-24.5))
    assert bound.vacuous is None


@pytest.mark.parametrize("form", FORMS)
@given(vae=summaries, data=domains, delta=deltas, lam=st.floats(1, 1e5))
def test_the_six_forms_are_the_general_theorem(form, vae, data, delta, lam):
    bound = form(vae, data, delta=delta, lam=lam)
    lam = bound.symbols["lam"]
    if isinstance(data, Bounded):
        moment, distance = bounded_moment(lam, vae.n, data.diameter), data.diameter
    else:
        moment = manifold_moment(lam, vae.n, data.lipschitz)
        distance = data.lipschitz * math.sqrt((1 + bound.symbols.get("a", 0) ** 2) * data.dimension)
    general = conditional_bound(
        np.full(vae.n, vae.loss + bound.terms["sampling"]),
        np.full(vae.n, vae.mean_kl),
        constant=vae.encoder_constant * vae.decoder_constant if form is reconstruction_bound else 0,
        distance=distance,
        moment=moment,
        lam=lam,
        delta=bound.risks["theorem"] / len(lambda_grid(vae.n, data)),
    )
    to_prior = vae.decoder_constant * vae.prior_distance if form is generation_bound else 0
    assert bound.value == pytest.approx(general.value + to_prior)
    assert bound.confidence == pytest.approx(1 - delta, abs=1e-12)


@given(vae=summaries, data=domains, lam=st.floats(1e-3, 1e9))
def test_lambda_stays_on_the_grid_and_the_default_is_the_best(vae, data, lam):
    moved = regeneration_bound(vae, data, lam=lam)
    assert moved.symbols["lam"] in lambda_grid(vae.n, data)
    assert regeneration_bound(vae, data).value <= moved.value * (1 + 1e-12)


@pytest.mark.parametrize("mean_kl", [1e-4, 0.3, 2.1, 500])
def test_more_data_leaves_the_gap_that_kl_sets(mean_kl):
    bound = regeneration_bound(VAE.model_copy(update={"n": 10**14, "mean_kl": mean_kl}), BOUNDED)
    assert bound.value - VAE.loss == pytest.approx(4 * math.sqrt(mean_kl / 2), rel=0.004)
    assert bound.vacuous is (mean_kl > 2)


@given(a=st.floats(0.01, 9))
def test_a_moves_only_its_own_term_and_pays_at_least_the_true_tail(a):
    default, moved = (reconstruction_bound(VAE, MANIFOLD, a=value) for value in (None, a))
    assert {**moved.terms, "lipschitz": 0} == {**default.terms, "lipschitz": 0}
    assert moved.risks["tail"] >= 200 * 2 * stats.norm.sf(a) * (1 - 1e-12)
    assert (moved.confidence >= 0.95) == (a >= default.symbols["a"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"delta": 1.2}, "delta"),
        ({"lam": -1}, "lam"),
        ({"grid": []}, "grid"),
        ({"grid": [0, 1]}, "grid"),
        ({"a": 0}, "a"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=f"{cause} must"):
        reconstruction_bound(VAE, MANIFOLD, **arguments)

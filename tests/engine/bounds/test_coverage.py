"""Where the truth is known, no bound may fail on more than δ of many fresh samples.

The data is 1-D, the encoder is q(z|x) = N(slope·x, σ²) and the decoder is gain·z + shift, clipped to the domain if
there is one. The truths come from quadrature on quantile grids, and share no code with the engine.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
import torch
from scipy import stats

from engine.bounds import Manifold, Settings, claims
from engine.bounds.measure import Vae, measure

DELTA, SAMPLES, N = 0.2, 300, 100
# The most failures that a bound which fails with probability δ would show, but for one time in a thousand.
ALLOWED = stats.binom.ppf(0.999, SAMPLES, DELTA)
LEVELS = (np.arange(1000) + 0.5) / 1000
NORMAL = stats.norm.ppf(LEVELS)


@dataclass(frozen=True)
class Linear:
    bounded: bool
    slope: float
    std: float
    gain: float
    shift: float

    def data(self, levels):
        return levels if self.bounded else stats.norm.ppf(levels)

    def decode(self, z):
        x = self.gain * z + self.shift
        return x.clip(0, 1) if self.bounded else x

    def rebuilt(self, x, noise=NORMAL):
        return self.decode(self.slope * x[:, None] + self.std * noise)

    def distance_from_data(self, points):
        return np.abs(np.quantile(points, LEVELS) - self.data(LEVELS)).mean()


MODELS = {
    # A model that is far from the data, so that a block's W1 has no upward bias to hide behind.
    "bounded, poor": Linear(bounded=True, slope=0.05, std=1, gain=0.02, shift=1),
    "bounded, good": Linear(bounded=True, slope=2, std=0.3, gain=0.5, shift=0),
    "manifold, poor": Linear(bounded=False, slope=0.02, std=1, gain=0.1, shift=5),
    "manifold, good": Linear(bounded=False, slope=0.9, std=0.4, gain=1, shift=0),
}


@cache
def trials(name):
    """Each claim on each of the fresh samples, with the truth that it claims to bound."""
    model, rng, generator = MODELS[name], np.random.default_rng(1), torch.Generator().manual_seed(2)
    vae = Vae(lambda x: (model.slope * x, torch.full_like(x, model.std)), model.decode, model.slope, model.gain)
    x, training = model.data(LEVELS), model.data(rng.random(30))
    truths = {
        "reconstruction": np.abs(x[:, None] - model.rebuilt(x)).mean(),
        "generation": model.distance_from_data(model.decode(NORMAL)),
        "regeneration": model.distance_from_data(model.rebuilt(training)),
    }
    found = []
    for _ in range(SAMPLES):
        sample = model.data(rng.random(N))
        statistics = measure(
            vae,
            torch.tensor(sample)[:, None],
            diameter=1 if model.bounded else None,
            manifold=None if model.bounded else Manifold(lipschitz=1, dimension=1),
            training=torch.tensor(rng.choice(training, N))[:, None],
            generator=generator,
        )
        own_regeneration = model.distance_from_data(model.rebuilt(sample, NORMAL[12::25]))
        for claim in claims(statistics, Settings(delta=DELTA)):
            decodes_the_sample = claim.quantity == "regeneration" and claim.method != "held-out"
            found.append((claim, own_regeneration if decodes_the_sample else truths[claim.quantity]))
    return found


def failures(name, value):
    counts = Counter()
    for claim, truth in trials(name):
        counts[claim.method, claim.quantity] += bool(value(claim) < truth)
    return counts


@pytest.mark.parametrize("name", MODELS)
def test_no_bound_fails_more_often_than_delta_allows(name):
    counts = failures(name, lambda claim: claim.bound.value)
    assert len(counts) == (6 if MODELS[name].bounded else 3)
    assert max(counts.values()) <= DELTA * SAMPLES, counts


@pytest.mark.parametrize("quantity", ["reconstruction", "regeneration", "generation"])
def test_the_same_count_catches_a_certificate_without_its_slack(quantity):
    assert failures("bounded, poor", lambda claim: claim.measured)["held-out", quantity] > ALLOWED


@pytest.mark.parametrize("name", ["bounded, poor", "manifold, poor"])
def test_the_same_count_catches_a_published_bound_cut_down_to_its_loss(name):
    counts = failures(name, lambda claim: claim.bound.terms.get("loss", np.inf))
    assert counts[f"pac-bayes-{name.split(',')[0]}", "reconstruction"] > ALLOWED

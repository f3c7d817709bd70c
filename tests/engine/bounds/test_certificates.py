import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engine.bounds import reconstruction_certificate, wasserstein_certificate
from engine.bounds.certificates import equal_blocks


def test_bernstein_worked_by_hand():
    # The mean is 1, the unbiased variance 4/3, and log(2/δ) = 6.
    bound = reconstruction_certificate([0, 2, 0, 2], diameter=3, delta=2 * math.exp(-6))
    assert bound.terms == pytest.approx({"loss": 1, "sampling": 2, "confidence": 14})
    assert bound.vacuous


def test_transport_worked_by_hand():
    # The blocks cost (3 + 0)/2 and (5 + 5)/2. Across blocks the match would be cheaper.
    data = [[0, 0], [10, 0], [0, 3], [0, 3]]
    generated = [[10, 0], [0, 3], [4, 0], [4, 0]]
    bound = wasserstein_certificate(data, generated, diameter=12, delta=math.exp(-1), block_size=2)
    assert bound.terms == pytest.approx({"transport": 3.25, "sampling": 6})
    assert bound.confidence == pytest.approx(1 - math.exp(-1))


@pytest.mark.parametrize("shift", [0, 1e9])
def test_a_block_is_the_exact_distance_even_far_from_the_origin(shift):
    x, y = np.random.default_rng(0).random((2, 200))
    bound = wasserstein_certificate(x + shift, y**2 + shift, diameter=1)
    assert bound.terms["transport"] == pytest.approx(stats.wasserstein_distance(x, y**2), rel=1e-5)


def test_takes_tensors_of_images(generator):
    images = torch.rand(10, 1, 4, 4, generator=generator)
    assert wasserstein_certificate(images, images.flip(0), diameter=4).terms["transport"] == pytest.approx(0, abs=1e-6)


@given(n=st.integers(1, 30_000), most=st.integers(1, 2000))
def test_blocks_are_equal_and_disjoint_and_waste_little(n, most):
    blocks = [range(n)[block] for block in equal_blocks(n, most)]
    (size,) = set(map(len, blocks))
    assert size <= most
    assert [block.start for block in blocks] == list(range(0, size * len(blocks), size))
    assert n - size * len(blocks) < len(blocks)


def test_the_slack_counts_only_the_points_that_were_used():
    bound = wasserstein_certificate(np.zeros(7), np.zeros(7), diameter=1, delta=math.exp(-6), block_size=3)
    assert bound.value == pytest.approx(1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: reconstruction_certificate([0.5, 1.5], 1), "more than the diameter"),
        (lambda: reconstruction_certificate([0.5, -0.1], 1), "not negative"),
        (lambda: reconstruction_certificate([0.5, math.nan], 1), "finite"),
        (lambda: reconstruction_certificate([0.5], 1), "at least 2"),
        (lambda: reconstruction_certificate([0.5, 0.5], math.inf), "diameter"),
        (lambda: reconstruction_certificate([0.5, 0.5], 1, delta=0), "delta"),
        (lambda: wasserstein_certificate([0, 1], [0, 3], 1), "more than the diameter"),
        (lambda: wasserstein_certificate([0, 1], [0, math.nan], 1), "finite"),
        (lambda: wasserstein_certificate([0, 1], [0, 1, 1], 1), "same shape"),
        (lambda: wasserstein_certificate([], [], 1), "points"),
        (lambda: wasserstein_certificate([0], [0], 1, block_size=0), "block_size"),
    ],
)
def test_what_would_void_a_certificate_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

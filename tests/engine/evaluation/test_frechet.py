import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm
from scipy.spatial import KDTree

from engine.evaluation.frechet import frechet_distance, precision_and_recall


def cloud(n, d, seed):
    random = np.random.default_rng(seed)
    return torch.from_numpy(random.normal(size=(n, d)) @ random.normal(size=(d, d)) + random.normal(size=d))


def test_the_distance_is_that_of_the_matrix_root():
    a, b = cloud(200, 6, 0), cloud(150, 6, 1)
    spread_a, spread_b = np.cov(a.numpy().T), np.cov(b.numpy().T)
    spread = np.trace(spread_a + spread_b - 2 * sqrtm(spread_a @ spread_b))
    assert frechet_distance(a, b) == pytest.approx(float((a.mean(0) - b.mean(0)).square().sum()) + spread.real)


@given(st.integers(2, 12), st.integers(2, 12), st.integers(1, 40), st.integers(0, 99))
def test_few_samples_give_a_real_symmetric_distance_that_is_zero_on_itself(n, m, d, seed):
    a, b = cloud(n, d, seed), cloud(m, d, seed + 100)
    a[:, 0] = 0  # a feature that never fires
    assert frechet_distance(a, b) == pytest.approx(frechet_distance(b, a))
    assert frechet_distance(a, b) >= float((a.mean(0) - b.mean(0)).square().sum())
    assert 0 <= frechet_distance(a, a) < 1e-9
    assert frechet_distance(a, a + 2) == pytest.approx(4 * d)


def test_precision_and_recall_are_those_of_the_definition():
    real, generated = cloud(120, 2, 0), cloud(90, 2, 0) * 0.8

    def covered(centres, points):
        radii = KDTree(centres).query(centres, k=4)[0][:, 3]
        return np.mean([(np.linalg.norm(centres - point, axis=1) <= radii).any() for point in points])

    expected = covered(real.numpy(), generated.numpy()), covered(generated.numpy(), real.numpy())
    assert precision_and_recall(real, generated) == pytest.approx(expected)
    assert 0 < min(expected) < max(expected) < 1


def test_a_dropped_mode_costs_recall_and_an_invented_one_precision():
    one, two = cloud(300, 2, 0)[:150], torch.cat([cloud(300, 2, 0)[150:], cloud(150, 2, 0) + 100])
    precision, recall = precision_and_recall(two, one)
    assert precision > 0.9 and 0.4 < recall <= 0.5
    assert precision_and_recall(one, two) == (recall, precision)


@pytest.mark.parametrize("bad", [torch.zeros(1, 3), torch.zeros(9, 2), torch.zeros(9), torch.full((9, 3), torch.nan)])
@pytest.mark.parametrize("measure", [frechet_distance, precision_and_recall])
def test_bad_features_are_refused(measure, bad):
    with pytest.raises(ValueError, match="features"):
        measure(cloud(9, 3, 0), bad)

import pytest
import torch
from scipy import stats

from engine.data.loading import load_dataset
from engine.data.manifold import MANIFOLD_DIMENSION, MANIFOLD_LIPSCHITZ, wave


def test_the_constant_is_the_greatest_speed_along_the_wave():
    w = torch.linspace(-10, 10, 200_001, dtype=torch.float64)[:, None]
    speeds = wave(w).diff(dim=0).norm(dim=1) / w.diff(dim=0).flatten()
    assert MANIFOLD_LIPSCHITZ * (1 - 1e-6) < speeds.max() <= MANIFOLD_LIPSCHITZ


def test_the_points_that_the_bounds_see_are_the_wave_of_a_standard_gaussian():
    dataset = load_dataset("manifold")
    points = dataset.held_out[:]
    torch.testing.assert_close(points, wave(points[:, :MANIFOLD_DIMENSION]))
    assert stats.kstest(points[:, 0], "norm").pvalue > 0.01
    assert dataset.spec.diameter is None
    assert dataset.spec.manifold.lipschitz == pytest.approx(2**0.5)

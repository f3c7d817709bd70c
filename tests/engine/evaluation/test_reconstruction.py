import numpy as np
import pytest
import torch
from scipy import stats

from engine.evaluation.reconstruction import weighted_mean


def test_equal_weights_give_the_usual_mean_and_error(generator):
    values = torch.rand(30, generator=generator)
    expected = float(values.mean()), stats.sem(values.numpy())
    assert weighted_mean(values) == pytest.approx(expected, rel=1e-5)
    assert weighted_mean(values, torch.full((30,), 1e300, dtype=torch.float64)) == pytest.approx(expected, rel=1e-5)


def test_the_weighted_error_is_the_spread_of_the_weighted_mean(generator):
    weights = torch.rand(200, generator=generator).double() ** 3
    means, errors = zip(
        *(weighted_mean(torch.randn(200, generator=generator), weights) for _ in range(500)), strict=True
    )
    assert np.mean(errors) == pytest.approx(np.std(means), rel=0.1)

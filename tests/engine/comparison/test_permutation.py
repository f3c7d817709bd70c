from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.datasets import load_wine

from engine.comparison import permutation
from engine.comparison.permutation import permutation_test
from engine.comparison.settings import Settings
from engine.discrepancy import slice_costs
from engine.readers.pairs import Pair

# Nine shuffles are enough for an exact test at this level, at which a wrong rate shows in few trials.
SHUFFLES, LEVEL, TRIALS = 9, 0.2, 120


def p_value(x, y, x_weights=None, y_weights=None, **settings):
    return permutation_test(Pair(x, y, (), x_weights, y_weights), Settings(**settings)).p_value


def alike(rng):
    return rng.exponential(size=(22, 3)), rng.exponential(size=(30, 3))


def alike_once_weighted(rng):
    """x is drawn too far to the right, and its weights undo that."""
    x = np.sqrt(rng.random((120, 1)) * 0.96 + 0.04)
    return x, rng.uniform(0.2, 1, (120, 1)), 1 / x[:, 0]


def has_the_right_rate(draw, statistic):
    p_values = [
        p_value(*draw(np.random.default_rng([1, seed])), statistic=statistic, permutations=SHUFFLES, seed=seed)
        for seed in range(TRIALS)
    ]
    low, high = binom.interval(0.998, TRIALS, LEVEL)
    return low <= sum(p <= LEVEL for p in p_values) <= high


@pytest.mark.parametrize("statistic", ["combined", "sfg", "ssfg"])
def test_the_false_positive_rate_is_the_level(statistic):
    assert has_the_right_rate(alike, statistic)


def test_so_it_is_when_half_of_the_rows_choose_the_direction(monkeypatch):
    monkeypatch.setattr(permutation, "SEARCHED_ROWS", 50)
    assert permutation_test(Pair(*alike(np.random.default_rng(0)), ()), Settings(permutations=1)).rows == (11, 15)
    assert has_the_right_rate(alike, "max_sfg")


def test_so_it_is_for_weighted_rows_and_not_without_their_weights():
    assert has_the_right_rate(alike_once_weighted, "sfg")
    assert not has_the_right_rate(lambda rng: alike_once_weighted(rng)[:2], "sfg")


def test_the_p_value_is_that_of_all_splits():
    points = np.array([[0.0], [1], [2.5], [7], [3], [6], [8], [12]])
    costs = [
        slice_costs(points[list(rows)], np.delete(points, rows, axis=0), [[1]]).item()
        for rows in combinations(range(8), 4)
    ]
    exact = np.mean(np.array(costs) >= costs[0] - 1e-9)
    assert p_value(points[:4], points[4:], statistic="sfg", permutations=1500) == pytest.approx(exact, abs=0.04)


def test_clouds_of_one_repeated_point_give_one():
    assert p_value(np.full((5, 2), 0.1), np.full((7, 2), 0.1), permutations=19) == 1


def test_a_shift_in_large_units_is_found_although_gw_drowns_it():
    wine, kind = load_wine(return_X_y=True)
    assert p_value(wine[kind == 0], wine[kind == 1], permutations=39) == 1 / 40
    assert p_value(wine[kind == 0], wine[kind == 1], permutations=39, statistic="max_sfg") > 0.3


def test_many_rows_show_a_difference_that_a_few_thousand_would_hide():
    x, y = np.random.default_rng(0).standard_normal((2, 30_000, 4))
    y[:, 2] += 0.06
    assert p_value(x, y, permutations=19) == 1 / 20

import json

import numpy as np
import pytest
import torch

from engine import discrepancy
from engine.comparison.compare import compare_clouds
from engine.comparison.settings import Settings
from engine.readers.pairs import Pair

X, Y = np.random.default_rng(0).standard_normal((2, 80, 3))
Y = Y * [1, 1.5, 1] + [0, 0, 1]


def compare(x, y, x_weights=None, **settings):
    columns = tuple("abc"[: x.shape[1]])
    return compare_clouds(Pair(x, y, columns, x_weights), Settings(**{"permutations": 0, **settings}))


def values(comparison):
    return [value for value, _ in comparison.values.values()]


def test_the_six_values_are_the_library_s_within_their_errors(generator):
    for name, (value, stderr) in compare(X, Y, beta=0.3, kappa=4).values.items():
        options = {} if name == "max_sfg" else {"n_projections": 5000} | ({} if name == "sfg" else {"kappa": 4})
        expected = getattr(discrepancy, name)(X, Y, beta=0.3, generator=generator, **options).value.item()
        assert value == pytest.approx(expected, abs=4 * stderr + 0.01 * expected)
        assert 0 < stderr < 0.05 * value or name == "max_sfg"


@pytest.mark.parametrize("sign", [1, -1])
def test_the_loadings_name_a_planted_shift(sign):
    loadings = compare(X, X + sign * np.array([0, -3, 4])).loadings
    assert list(loadings) == ["c", "b", "a"]
    assert list(loadings.values()) == pytest.approx([0.8 * sign, -0.6 * sign, 0], abs=0.01)


def test_weights_count_as_repeats():
    counts = np.arange(80) % 3
    repeated = compare(X.repeat(counts, axis=0), Y)
    assert values(compare(X, Y, counts.astype(float))) == pytest.approx(values(repeated), rel=0.1)
    assert repeated.values["sfg"] == pytest.approx(compare(X, Y, counts.astype(float)).values["sfg"])


def test_units_count_unless_rescaling_is_asked_for():
    small = np.array(values(compare(X, Y, beta=0)))
    assert values(compare(10 * X, 10 * Y, beta=0)) == pytest.approx(100 * small, rel=0.05)
    units = np.array([1e-3, 1, 1e4])
    rescaled = values(compare(X, Y, rescale=True))
    assert values(compare(X * units, Y * units, rescale=True)) == pytest.approx(rescaled, rel=0.05)


def test_rescaling_keeps_a_difference_of_spread_and_leaves_a_constant_column():
    x = np.column_stack([X[:, 0], np.full(80, 0.1)])
    comparison = compare(x, x * [3, 1], rescale=True)
    assert comparison.scaling.spreads == pytest.approx(
        [np.concatenate([x[:, 0], 3 * x[:, 0]]).std(), 0], rel=1e-9, abs=0
    )
    assert comparison.values["max_sfg"].value > 0.5 and abs(comparison.loadings["a"]) > 0.99


def test_the_offer_says_what_rescaling_does_to_beta():
    # On these points W is 1 and GW is 256/9, and the pooled variance is 35/12.
    comparison = compare(np.array([[0.0], [1], [4]]), np.array([[-1.0], [2], [3]]))
    assert comparison.scaling.gw_share == pytest.approx(25.6 / 9 / (0.9 + 25.6 / 9))
    assert "Nothing was rescaled" in comparison.on_scaling and "76% of SFG" in comparison.on_scaling
    assert "in 'c', so the wide columns decide" in compare(X * [1, 1, 99], Y).on_scaling


@pytest.mark.parametrize(("x", "y"), [(X, X), (X[:1], Y[:1]), (X[:, :1], Y[:3, :1]), (0 * X, 0 * Y)])
def test_edge_cases_give_strict_json(x, y):
    state = torch.get_rng_state()
    answer = json.loads(json.dumps(compare(x, y, permutations=9, rescale=True).as_json(), allow_nan=False))
    assert 0.1 <= answer["p_value"] <= 1 and answer["rows"] == [len(x), len(y)]
    assert torch.equal(state, torch.get_rng_state())

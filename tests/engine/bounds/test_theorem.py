import math

import pytest

from engine.bounds import bounded_moment, conditional_bound, manifold_moment

WORKED = {"losses": [1, 2, 3], "kl": [0.5, 1.5, 2], "constant": 3, "distance": 0.5, "moment": 6, "lam": 8}


def test_the_theorem_on_a_case_worked_by_hand():
    bound = conditional_bound(**WORKED, delta=math.exp(-2))
    assert bound.terms == pytest.approx({"loss": 2, "kl": 0.5, "confidence": 0.25, "moment": 0.75, "lipschitz": 1.5})
    assert bound.value == pytest.approx(5)
    assert bound.confidence == pytest.approx(1 - math.exp(-2))


def test_the_moments_worked_by_hand():
    assert bounded_moment(lam=10, n=50, diameter=2) == 1
    assert manifold_moment(lam=10, n=50, lipschitz=2) == 4


@pytest.mark.parametrize(("diameter", "vacuous"), [(None, None), (4, True), (6, False)])
def test_only_a_diameter_gives_a_verdict(diameter, vacuous):
    assert conditional_bound(**WORKED, diameter=diameter).vacuous is vacuous


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("losses", [1, math.nan, 3]),
        ("losses", []),
        ("kl", [1, 2]),
        ("kl", [1, -2, 3]),
        ("constant", -1),
        ("distance", math.inf),
        ("moment", math.nan),
        ("lam", 0),
        ("delta", 0),
        ("delta", 1),
    ],
)
def test_bad_input_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        conditional_bound(**WORKED | {name: value})

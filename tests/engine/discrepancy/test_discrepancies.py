"""The six functions: what they take, what they return, and what they refuse."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from benchmarks.definition import quadratic_costs
from engine.discrepancy import Ascent, Search, max_sfg, mpssfg, mssfg, pssfg, sfg, ssfg

each_discrepancy = pytest.mark.parametrize("discrepancy", [sfg, max_sfg, ssfg, pssfg, mssfg, mpssfg])


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@each_discrepancy
@pytest.mark.usefixtures("either_library")
def test_value_and_gradients_are_the_definitions_on_the_reported_directions(discrepancy, pair):
    x, y = (cloud.requires_grad_() for cloud in pair)
    estimate = discrepancy(x, y, beta=0.3, generator=seeded())
    slow = quadratic_costs(x, y, estimate.directions, 0.3).mean()
    assert_close(estimate.value, slow)
    assert_close(torch.autograd.grad(estimate.value, (x, y)), torch.autograd.grad(slow, (x, y)))
    if discrepancy is sfg:
        assert estimate.locations is None
    else:
        assert_close(estimate.locations.norm(dim=1), torch.ones(5 if discrepancy in (mssfg, mpssfg) else 1).double())


@each_discrepancy
def test_a_generator_fixes_the_result_and_spares_the_global_state(discrepancy, pair):
    before = torch.get_rng_state()
    assert discrepancy(*pair, generator=seeded()).value == discrepancy(*pair, generator=seeded()).value
    assert torch.equal(before, torch.get_rng_state())


@each_discrepancy
def test_on_a_line_all_are_the_one_slice(discrepancy):
    estimate = discrepancy([[0], [2]], [[0], [1], [5]], beta=0.25)
    assert (estimate.value.item(), estimate.stderr.item()) == pytest.approx((38.611111, 0), abs=1e-6)


@each_discrepancy
def test_single_points_and_constant_clouds(discrepancy):
    assert 0 < discrepancy([[0, 0]], [[3, 4]] * 5, beta=0, generator=seeded()).value <= 25 + 1e-9
    assert discrepancy([[1, 1]], [[1, 1]] * 5).value == 0


@each_discrepancy
def test_weights_reach_the_search_and_the_value(discrepancy, pair):
    x, y = pair
    padded, weights = torch.cat([x, 50 * y]), [1] * 40 + [0] * 40
    weighted = discrepancy(padded, y, x_weights=weights, y_weights=[2] * 40, generator=seeded())
    assert_close(weighted.value, discrepancy(x, y, generator=seeded()).value, rtol=0.02, atol=0)


POINTS = np.array([[0, 1], [3, 1], [4, 7]])


@pytest.mark.parametrize(
    ("x", "y", "dtype"),
    [
        (POINTS.tolist(), POINTS.tolist(), torch.float64),
        (POINTS.astype(np.uint8), torch.tensor(POINTS), torch.float64),
        (POINTS.astype(np.float32), POINTS, torch.float32),
        (POINTS.astype(np.float32), POINTS.astype(np.float64), torch.float64),
        (torch.tensor(POINTS).bfloat16(), torch.tensor(POINTS).half(), torch.float32),
        (POINTS[::-1], np.broadcast_to(np.asfortranarray(POINTS), (3, 2)), torch.float64),
    ],
)
def test_kinds_of_input(x, y, dtype):
    value = max_sfg(x, y[:2], generator=seeded()).value
    assert value.dtype == dtype
    assert value.item() == pytest.approx(max_sfg(POINTS * 1.0, POINTS[:2] * 1.0).value.item(), rel=1e-3)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_search_does_not_mind_the_units(pair, scale):
    x, y = (cloud.float() for cloud in pair)
    for beta, power in ((0, 2), (1, 4)):
        scaled = max_sfg(scale * x, scale * y, beta=beta, generator=seeded()).value.item() / scale**power
        assert scaled == pytest.approx(max_sfg(x, y, beta=beta, generator=seeded()).value.item(), rel=5e-3)


def test_a_mixture_is_estimated_by_component(pair):
    estimate = mssfg(*pair, kappa=[1, 30, 900], mixture_weights=[1, 2, 5], n_projections=20, generator=seeded())
    parts = [estimate.costs[component::3] for component in range(3)]
    assert [len(part) for part in parts] == [7, 7, 6]
    assert_close(estimate.value, (parts[0].mean() + 2 * parts[1].mean() + 5 * parts[2].mean()) / 8)
    assert len(mssfg(*pair, n_components=50, n_projections=10, search=Ascent(1)).costs) == 100


@pytest.mark.parametrize("options", [None, {"kappa": [1, 100], "mixture_weights": [1, 3]}])
def test_stderr_is_the_spread_over_seeds(pair, options):
    fixed = Ascent(0, start=torch.eye(3)[:2])
    estimates = [
        mssfg(*pair, search=fixed, generator=seeded(seed), **options) if options else sfg(*pair, generator=seeded(seed))
        for seed in range(300)
    ]
    values, errors = (torch.stack([getattr(each, name) for each in estimates]) for name in ("value", "stderr"))
    assert errors.square().mean().sqrt().item() == pytest.approx(values.std().item(), rel=0.12)


def test_the_search_does_not_flatter_the_value(pair):
    """At κ = 0 all locations are equal, so any excess over SFG would come from reusing the search's directions."""
    values = torch.stack(
        [ssfg(*pair, kappa=0, n_projections=4, search=Ascent(), generator=seeded(s)).value for s in range(150)]
    )
    truth = sfg(*pair, n_projections=20_000, generator=seeded()).value
    assert abs(values.mean() - truth) < 3 * values.std() / 150**0.5


@each_discrepancy
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": []}, "^x is empty"),
        ({"y": np.empty((0, 2))}, "^y is empty"),
        ({"x": [[math.nan, 0], [1, 1]]}, "^x holds NaN"),
        ({"y": [[0, 0], [1, math.inf]]}, "^y holds NaN or infinite"),
        ({"x": [[0, 0], [1]]}, "^x must be a rectangular"),
        ({"x": [["a", "b"]]}, "^x must be a rectangular"),
        ({"y": [[1j, 0]]}, "^y must be real"),
        ({"x": np.ones((2, 2, 2))}, "^x must have shape"),
        ({"y": [[0, 0, 0]]}, "^x and y must have the same dimension"),
        ({"x": np.float32([[0, 0], [1e12, 1]]), "y": np.float32([[0, 0]])}, "^x and y are so large"),
        ({"beta": -0.1}, "^beta"),
        ({"beta": 1.1}, "^beta"),
        ({"beta": math.nan}, "^beta"),
        ({"x_weights": [1]}, "^x_weights must have shape"),
        ({"y_weights": [2, -1]}, "^y_weights"),
        ({"x_weights": [0, 0]}, "^x_weights"),
        ({"x_weights": [1, math.nan]}, "^x_weights"),
        ({"x_weights": torch.ones(2, requires_grad=True)}, "^x_weights requires a gradient"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_arguments_are_named(discrepancy, change, message):
    with pytest.raises(ValueError, match=message):
        discrepancy(**{"x": [[0, 0], [1, 2]], "y": [[1, 0], [2, 2]], **change})


@pytest.mark.parametrize(
    ("discrepancy", "options", "name"),
    [
        (ssfg, {"kappa": -1}, "kappa"),
        (pssfg, {"kappa": [1, 2]}, "kappa"),
        (ssfg, {"kappa": torch.tensor(1.0, requires_grad=True)}, "kappa"),
        (mssfg, {"kappa": [1, -2]}, "kappa"),
        (mssfg, {"kappa": [1, 2], "n_components": 3}, "kappa"),
        (mpssfg, {"n_components": 0}, "n_components"),
        (mssfg, {"n_components": 3, "mixture_weights": [1, 1]}, "mixture_weights"),
        (mssfg, {"mixture_weights": [1, -1]}, "mixture_weights"),
        (sfg, {"n_projections": 0}, "n_projections"),
        (ssfg, {"n_projections": 2.5}, "n_projections"),
        (max_sfg, {"search": 10}, "search"),
        (mssfg, {"search": Ascent(start=[1, 0, 0])}, "start"),
    ],
)
def test_bad_options_are_named(pair, discrepancy, options, name):
    with pytest.raises(ValueError, match=f"^{name}"):
        discrepancy(*pair, **options)


@pytest.mark.parametrize(
    ("kind", "name"), [(Search, "starts"), (Search, "tolerance"), (Ascent, "steps"), (Ascent, "stride")]
)
def test_bad_search_settings_are_named(kind, name):
    with pytest.raises(ValueError, match=f"^{name}"):
        kind(**{name: -1})


@each_discrepancy
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_data_with_a_cpu_generator_gives_the_cpus_value(discrepancy, pair):
    x, y = pair
    on_gpu = discrepancy(x.cuda(), y.cuda(), generator=seeded()).value
    assert on_gpu.is_cuda
    assert_close(on_gpu.cpu(), discrepancy(x, y, generator=seeded()).value, rtol=0.02, atol=0)

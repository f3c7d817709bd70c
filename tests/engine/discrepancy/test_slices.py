import subprocess
import sys

import numpy as np
import ot
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize
from torch.testing import assert_close

from benchmarks.definition import quadratic_costs
from engine.discrepancy import arrays, clouds, pairing, slice_costs, slice_pairs, slice_terms, sweep

both_libraries = pytest.mark.usefixtures("either_library")


def normal(generator, *shape):
    return torch.randn(*shape, generator=generator, dtype=torch.float64)


def weighted_definition(x, y, direction, beta, p, q):
    """The O(n²) cost over the coupling that POT finds."""
    a, b, values = x @ direction, y @ direction, []
    for sign in (1, -1):
        plan = torch.as_tensor(ot.emd_1d(a.detach().numpy(), sign * b.detach().numpy(), p / p.sum(), q / q.sum()))
        i, j = plan.nonzero().T
        mass, a_pairs, b_pairs = plan[i, j], a[i], b[j]
        distortion = ((a_pairs[:, None] - a_pairs) ** 2 - (b_pairs[:, None] - b_pairs) ** 2) ** 2
        values.append((1 - beta) * mass @ (a_pairs - b_pairs) ** 2 + beta * mass @ distortion @ mass)
    return min(values)


@both_libraries
@pytest.mark.parametrize(
    ("a", "b", "beta", "expected"),
    [
        ([0, 1, 4], [-1, 2, 3], 0, 1),
        ([0, 1, 4], [-1, 2, 3], 0.1, 3.744444),
        ([0, 1, 4], [-1, 2, 3], 0.5, 5.833333),
        ([0, 1, 4], [-1, 2, 3], 1, 0),
        ([0, 2], [0, 1, 5], 0.25, 38.611111),
        ([3], [1], 0.25, 3),
    ],
)
def test_worked_examples(a, b, beta, expected):
    assert slice_costs(a, b, [[1], [-1]], beta).tolist() == pytest.approx([expected] * 2, abs=1e-6)


@both_libraries
@pytest.mark.parametrize("beta", [0, 0.1, 0.9, 1])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 2e-4)])
def test_values_and_gradients_match_the_definition(pair, generator, beta, dtype, tolerance):
    inputs = [part.requires_grad_() for part in (*pair, normalize(normal(generator, 30, 3)))]
    upstream = normal(generator, 30)
    ours, slow = slice_costs(*(part.to(dtype) for part in inputs), beta), quadratic_costs(*inputs, beta)
    assert ours.dtype == dtype
    assert_close(ours.double(), slow, rtol=tolerance, atol=0)
    gradients = [torch.autograd.grad(each.double() @ upstream, inputs) for each in (ours, slow)]
    assert_close(*gradients, rtol=tolerance, atol=tolerance)


@given(
    st.integers(0, 10**6), st.integers(1, 9), st.integers(1, 9), st.integers(1, 4), st.floats(0, 1), st.integers(0, 3)
)
def test_any_sizes_and_weights_match_the_definition(seed, n, m, d, beta, weighted):
    generator, random = torch.Generator().manual_seed(seed), np.random.default_rng(seed)
    x, y, directions = normal(generator, n, d), 2 * normal(generator, m, d), normalize(normal(generator, 3, d))
    p, q = (random.random(size) if weighted & bit else np.ones(size) for size, bit in ((n, 1), (m, 2)))
    ours = slice_costs(
        x, y, directions, beta, x_weights=p if weighted & 1 else None, y_weights=q if weighted & 2 else None
    )
    assert_close(ours, torch.stack([weighted_definition(x, y, each, beta, p, q) for each in directions]))


@both_libraries
@pytest.mark.parametrize(("m", "weighted"), [(6, ""), (4, ""), (6, "x"), (9, "y"), (4, "xy")])
def test_gradients_match_finite_differences(generator, m, weighted):
    inputs = normal(generator, 6, 3), 2 * normal(generator, m, 3) + 1, normalize(normal(generator, 8, 3))
    weights = {f"{name}_weights": normal(generator, {"x": 6, "y": m}[name]).abs() for name in weighted}
    inputs = [part.requires_grad_() for part in inputs]
    assert torch.autograd.gradcheck(lambda *parts: slice_costs(*parts, 0.6, **weights), inputs)


@both_libraries
@pytest.mark.parametrize(("m", "weighted"), [(50, False), (31, False), (31, True)])
def test_beta_zero_is_pots_sliced_wasserstein(generator, m, weighted):
    x, y, directions = normal(generator, 50, 5), normal(generator, m, 5) + 1, normalize(normal(generator, 20, 5))
    p, q = (normal(generator, size).softmax(0) if weighted else None for size in (50, m))
    peer = ot.sliced_wasserstein_distance(x, y, p, q, projections=directions.T) ** 2
    assert_close(slice_costs(x, y, directions, 0, x_weights=p, y_weights=q).mean(), peer)


@both_libraries
def test_whole_weights_repeat_points_and_zero_drops_them(pair, generator):
    (x, y), directions = pair, normalize(normal(generator, 10, 3))
    counts = torch.arange(40) % 3
    x[0] = 1e7
    weighted = slice_costs(x.float(), y.float(), directions, 0.5, x_weights=counts)
    assert_close(weighted.double(), slice_costs(x.repeat_interleave(counts, 0), y, directions, 0.5), rtol=1e-4, atol=0)


@pytest.mark.parametrize("offset", [0, 1e4, 1e6])
def test_float32_keeps_close_clouds_far_from_the_origin(generator, offset):
    x = (8 * normal(generator, 500, 4) + offset).float()
    y = (x + 0.1 * normal(generator, 500, 4)).float()
    directions = normalize(normal(generator, 20, 4)).float()
    exact = quadratic_costs(x.double() - offset, y.double() - offset, directions.double(), 0.5)
    assert_close(slice_costs(x, y, directions, 0.5).double(), exact, rtol=1e-4, atol=0)


def test_float32_sums_stay_accurate_over_a_million_points(generator):
    x, y = torch.randn(2, 10**6, 2, generator=generator)
    directions = normalize(normal(generator, 2, 2)).float()
    assert_close(slice_costs(x, y, directions).double(), slice_costs(x.double(), y, directions), rtol=1e-4, atol=0)


@pytest.mark.parametrize("flushed", [False, True])
def test_packed_sort_orders_zeros_ties_and_signs(flushed):
    rows = np.array([[0.0, -1.5, 3e38, 0.0, -0.0, 1e-30, -1.5, -3e38, 0.0]], np.float32)
    torch.set_flush_denormal(flushed)
    try:
        values, order = arrays.sort_rows(rows.copy(), with_order=True)
    finally:
        torch.set_flush_denormal(False)
    assert sorted(order[0]) == list(range(9))
    assert values.tolist() == np.sort(rows).tolist() == rows[:, order[0]].tolist()


@both_libraries
@pytest.mark.parametrize("weighted", [False, True])
def test_chunks_blocks_and_threads_change_nothing(pair, generator, monkeypatch, weighted):
    inputs = [part.requires_grad_() for part in (*pair, normalize(normal(generator, 23, 3)))]
    weights, upstream = normal(generator, 40).abs() if weighted else None, normal(generator, 23)

    def results():
        values = slice_costs(*inputs, 0.3, x_weights=weights)
        return values, *torch.autograd.grad(values @ upstream, inputs)

    whole = results()
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    small = [
        (sweep, "CHUNK_PROJECTIONS", 1),
        (sweep, "CHUNK_DIRECTIONS", 7),
        (pairing, "CPU_BLOCK", 160),
        (pairing, "GPU_BLOCK", 160),
        (arrays, "LONE_PRODUCT", 0),
        (arrays, "SHARED_PRODUCT", 0),
        (clouds, "BLOCK_NUMBERS", 33),
        (clouds, "KEPT_BYTES", 0),
        (sweep, "KEPT_PROJECTIONS", 0),
    ]
    for module, name, value in small:
        monkeypatch.setattr(module, name, value)
        assert_close(results(), whole)


def test_a_million_points_need_far_less_than_all_their_projections():
    script = """
import resource, sys, torch
from engine.discrepancy import sfg
x, y = torch.randn(2, 10**6, 8)
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
before = peak()
sfg(x, y, n_projections=200)
print(peak() - before)
"""
    grown = int(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert grown < 0.3 * (2 * 10**6 * 200 * 4)


@both_libraries
def test_terms_give_the_cost_for_any_beta(pair, generator):
    directions = normalize(normal(generator, 12, 3))
    terms = slice_terms(*pair, directions)
    for beta in (0, 0.4, 1):
        assert_close(terms.costs(beta), quadratic_costs(*pair, directions, beta))


@both_libraries
def test_an_opened_slice_shows_its_pairs():
    same, opposite = (slice_pairs([4, 0, 1], [-1, 2, 3], [1], beta) for beta in (0.1, 0.5))
    assert (same.x_rows.tolist(), same.y_rows.tolist(), same.reversed) == ([1, 2, 0], [0, 1, 2], False)
    assert (opposite.y_rows.tolist(), opposite.reversed) == ([2, 1, 0], True)
    uneven = slice_pairs([0, 2], [0, 1, 5], [1], 0)
    assert (uneven.x_rows.tolist(), uneven.y_rows.tolist()) == ([0, 0, 1, 1], [0, 1, 1, 2])
    assert uneven.mass.tolist() == pytest.approx([1 / 3, 1 / 6, 1 / 6, 1 / 3])


@pytest.mark.parametrize("directions", [[[1, 1, 0]], [[1, 0]], [1, 0, 0], [[float("nan"), 0, 0]], torch.empty(0, 3)])
def test_bad_directions_are_refused(pair, directions):
    with pytest.raises(ValueError, match=r"^directions"):
        slice_costs(*pair, directions)


def test_second_derivatives_are_refused_and_not_taken_as_zero(pair):
    x = pair[0].requires_grad_()
    with pytest.raises(RuntimeError, match="second derivatives"):
        torch.autograd.grad(slice_costs(x, pair[1], [[1, 0, 0]]).sum(), x, create_graph=True)

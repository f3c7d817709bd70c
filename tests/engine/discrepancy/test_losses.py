import pytest
import torch
from torch.testing import assert_close

from engine.discrepancy import (
    Ascent,
    MaxSFGLoss,
    MPSSFGLoss,
    MSSFGLoss,
    PSSFGLoss,
    SFGLoss,
    SSFGLoss,
    checks,
    max_sfg,
    mpssfg,
    mssfg,
    pssfg,
    sfg,
    ssfg,
)

TWINS = {SFGLoss: sfg, MaxSFGLoss: max_sfg, SSFGLoss: ssfg, PSSFGLoss: pssfg, MSSFGLoss: mssfg, MPSSFGLoss: mpssfg}
each_loss = pytest.mark.parametrize("kind", TWINS)


def seeded(seed=0):
    return torch.Generator().manual_seed(seed)


@each_loss
def test_the_papers_way_is_the_function_with_a_finite_ascent(kind, pair):
    loss = kind(beta=0.4) if kind is SFGLoss else kind(beta=0.4, steps=10, restart=True)
    search = {} if kind is SFGLoss else {"search": Ascent(10)}
    for seed in (0, 1):
        expected = TWINS[kind](*pair, beta=0.4, x_weights=range(40), generator=seeded(seed), **search).value
        assert loss(*pair, x_weights=range(40), generator=seeded(seed)) == expected


@each_loss
def test_descending_a_loss_moves_one_cloud_onto_the_other(kind, pair, generator):
    x, y = pair
    before, loss = sfg(x, y, generator=generator).value, kind()
    optimiser = torch.optim.Adam([x.requires_grad_()], lr=0.05)
    for _ in range(120):
        optimiser.zero_grad()
        loss(x, y, generator=generator).backward()
        optimiser.step()
    assert sfg(x, y, generator=generator).value < 0.1 * before


def test_kept_locations_reach_the_peak_one_step_a_call(pair, generator):
    loss, x = SSFGLoss(kappa=50), pair[0]
    for _ in range(30):
        loss(x, x + torch.tensor([0, 2, 0]), generator=generator)
    assert loss.locations[0, 1].abs() > 0.95


def test_eval_mode_leaves_the_locations(pair):
    loss = SSFGLoss()
    loss(*pair)
    kept = loss.locations.clone()
    loss.eval()(*pair)
    assert torch.equal(loss.locations, kept)


def test_two_calls_can_share_one_backward_pass(pair):
    x, loss = pair[0].requires_grad_(), MaxSFGLoss(steps=0)
    first = torch.autograd.grad(loss(x, pair[1]), x)[0]
    assert_close(torch.autograd.grad(loss(x, pair[1]) + loss(x, pair[1]), x)[0], 2 * first)


def test_a_state_dict_resumes_exactly_and_loads_into_another_size(pair):
    first, same, larger = MSSFGLoss(n_components=3), MSSFGLoss(n_components=3), MSSFGLoss(n_components=6, steps=0)
    first(*pair)
    for other in (same, larger):
        other.load_state_dict(first.state_dict())
    larger(*pair)
    assert larger.locations.shape == (6, 3)
    assert torch.equal(larger.locations[:3], first.locations)
    assert same(*pair, generator=seeded()) == first(*pair, generator=seeded())


def test_a_refused_batch_leaves_the_locations(pair):
    loss = SSFGLoss()
    loss(*pair)
    kept = loss.locations.clone()
    for x, y in ((pair[0] * torch.nan, pair[1]), (pair[0] * 1e100, pair[1]), (pair[0][:, :2], pair[1][:, :2])):
        with pytest.raises(ValueError, match=r"^x "):
            loss(x, y)
    assert torch.equal(loss.locations, kept)


@each_loss
@pytest.mark.usefixtures("either_library")
def test_autocast_does_not_lower_the_precision(kind, pair):
    x, y = (cloud.float() for cloud in pair)
    with torch.autocast("cpu", torch.bfloat16):
        value = kind()(x, y, generator=seeded())
    assert value == kind()(x, y, generator=seeded())


@each_loss
@pytest.mark.parametrize("options", [{}, {"x_weights": torch.ones(20, device="meta")}])
def test_a_step_never_reads_a_value_on_the_host(kind, options, monkeypatch):
    """Tensors on the meta device have no values, so a branch on one fails here as it would under CUDA graph capture."""
    monkeypatch.setattr(checks, "readable", lambda _: False)
    x, loss = torch.empty(20, 4, device="meta", requires_grad=True), kind()
    for size in (20, 13):
        loss(x, torch.empty(size, 4, device="meta"), **options).backward()
    assert x.grad.shape == (20, 4)


@each_loss
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_captured_loss_follows_its_inputs(kind, pair):
    (x, y), loss = (cloud.float().cuda() for cloud in pair), kind()
    loss(x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        value = loss(x, y)
    graph.replay()
    assert value > 0.1
    x.copy_(y)
    graph.replay()
    assert value == 0

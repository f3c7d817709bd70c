import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.bounds.lipschitz import proven_constant
from engine.models.lipschitz import GroupSort, OrthogonalLinear, lipschitz_network


@given(inputs=st.integers(1, 40), outputs=st.integers(1, 40), scale=st.floats(0, 30))
def test_every_singular_value_is_the_gain_whatever_the_parameters(inputs, outputs, scale):
    layer = OrthogonalLinear(inputs, outputs, gain=3, generator=torch.Generator().manual_seed(0))
    layer.free.data *= scale
    assert layer.weight.shape == (outputs, inputs)
    assert torch.linalg.svdvals(layer.weight.detach()).tolist() == pytest.approx([3] * min(inputs, outputs), rel=1e-4)


def test_group_sort_sorts_pairs():
    assert GroupSort()(torch.tensor([[1.0, 5.0, 3.0, -2.0]])).tolist() == [[1, -2, 3, 5]]


def test_training_reaches_the_constant_and_cannot_pass_it(generator):
    network = lipschitz_network(1, 1, constant=2, hidden=(16, 16), generator=generator)
    x = torch.linspace(-1, 1, 101)[:, None]
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(200):
        optimiser.zero_grad()
        (network(x) - 5 * x.abs()).var().backward()
        optimiser.step()
    slopes = network(x).detach().diff(dim=0) / 0.02
    assert -2.001 < slopes.min() < -1.9
    assert 1.9 < slopes.max() < 2.001
    assert 1.999 < proven_constant(network, (1,)) <= 2


def test_one_seed_gives_one_network_and_leaves_the_global_state():
    before = torch.get_rng_state()
    first, second = (lipschitz_network(2, 3, 2, generator=torch.Generator().manual_seed(1)) for _ in range(2))
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"constant": 0}, "constant"), ({"constant": 1, "hidden": [3]}, "even")]
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        lipschitz_network(2, 2, **arguments)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_cuda_graph_replays_the_network(generator):
    network, x = lipschitz_network(2, 3, 2, generator=generator).cuda(), torch.ones(4, 2, device="cuda")
    graphed = torch.cuda.make_graphed_callables(network, (x.clone(),))
    torch.testing.assert_close(graphed(2 * x), torch.nn.Sequential(*network)(2 * x))

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from engine.bounds.lipschitz import proven_constant, sampled_constant


def filled(network, generator):
    for parameter in network.parameters():
        parameter.data = torch.randn(parameter.shape, generator=generator, dtype=torch.float64)
    return network


def operator_norm(layer, shape):
    basis = torch.eye(math.prod(shape), dtype=torch.float64).unflatten(1, shape)
    return torch.linalg.matrix_norm(layer(basis).flatten(1), ord=2).item()


pairs = st.tuples(st.integers(1, 3), st.integers(1, 3))


@pytest.mark.parametrize("kind", [nn.Conv2d, nn.ConvTranspose2d])
@given(
    kernel=pairs,
    stride=pairs,
    dilation=pairs,
    padding=st.integers(0, 2),
    groups=st.integers(1, 2),
    seed=st.integers(0, 99),
)
def test_a_convolution_never_exceeds_its_constant(kind, kernel, stride, dilation, padding, groups, seed):
    layer = kind(2, 4, kernel, stride, padding, dilation=dilation, groups=groups, bias=False)
    filled(layer, torch.Generator().manual_seed(seed))
    assert operator_norm(layer, (2, 7, 8)) <= proven_constant(layer, (2, 7, 8))


@pytest.mark.parametrize(
    "layer",
    [
        nn.Conv2d(3, 5, 3, padding="same", bias=False),
        nn.Conv2d(3, 5, 4, stride=2, padding=1, bias=False),
        nn.ConvTranspose2d(3, 2, 4, stride=2, padding=1, bias=False),
        nn.ConvTranspose2d(3, 2, 3, stride=2, padding=1, output_padding=1, bias=False),
    ],
    ids=repr,
)
def test_the_constant_of_a_usual_convolution_is_tight(layer, generator):
    exact = operator_norm(filled(layer, generator), (3, 12, 12))
    assert exact <= proven_constant(layer, (3, 12, 12)) <= 1.1 * exact


def test_a_convolution_is_steeper_than_its_kernel_taken_as_a_matrix():
    layer = nn.Conv2d(1, 1, 3, padding=1)
    layer.weight.data.fill_(1)
    assert proven_constant(layer, (1, 16, 16)) == pytest.approx(9)


@pytest.mark.parametrize(
    "activation",
    [
        *(nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.LeakyReLU(-3), nn.ELU(), nn.ELU(2), nn.Hardtanh(), nn.Tanh()),
        *(nn.Sigmoid(), nn.Softplus(), nn.SiLU(), nn.GELU(), nn.GELU("tanh")),
    ],
    ids=repr,
)
def test_an_activation_has_its_steepest_slope(activation):
    x = torch.linspace(-15, 15, 300_001, dtype=torch.float64)
    steepest = (activation(x).diff() / x.diff()).abs().max().item()
    assert steepest <= proven_constant(activation, (1,)) <= steepest * 1.001


def test_a_parametrised_layer_counts_with_the_weight_that_it_uses():
    layer = nn.utils.parametrizations.orthogonal(nn.Linear(4, 4))
    assert proven_constant(layer, (4,)) == pytest.approx(1, abs=1e-5)


class Steeper(nn.ReLU):
    def forward(self, x):
        return 5 * x


@pytest.mark.parametrize(
    "layer",
    [
        Steeper(),
        nn.BatchNorm2d(1),
        nn.Conv2d(1, 1, 3, padding=1, padding_mode="reflect"),
        nn.utils.spectral_norm(nn.Linear(4, 4)),
    ],
    ids=lambda layer: type(layer).__name__,
)
def test_a_layer_without_a_proof_is_refused(layer):
    with pytest.raises(ValueError, match=type(layer).__name__):
        proven_constant(nn.Sequential(layer), (1, 4, 4))


def test_weights_that_are_not_finite_are_refused():
    layer = nn.Linear(2, 2)
    layer.weight.data[0, 0] = math.nan
    with pytest.raises(ValueError, match="not finite"):
        proven_constant(layer, (2,))


def test_the_sampled_constant_is_the_largest_jacobian_at_the_points(generator):
    network = filled(nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 2)), generator)
    points = torch.randn(20, 3, generator=generator, dtype=torch.float64)
    largest = torch.linalg.matrix_norm(torch.func.vmap(torch.func.jacrev(network))(points), ord=2).max().item()
    assert 0.99 * largest <= sampled_constant(network, points) <= largest * (1 + 1e-9) <= proven_constant(network, (3,))

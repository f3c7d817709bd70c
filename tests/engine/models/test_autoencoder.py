import numpy as np
import pytest
import torch

from engine.config import RunConfig
from engine.data.dataset import split
from engine.data.loading import load_dataset
from engine.models.autoencoder import Autoencoder
from engine.models.dense import OneDnnLinear
from engine.models.table import MODELS
from engine.readers.reading import Reading
from engine.training.learner import Learner


def images(shape):
    return split(Reading("images", np.random.default_rng(0).integers(64, size=(20, *shape), dtype=np.uint8)), 0)


@pytest.mark.parametrize("network", ["mlp", "conv", "lipschitz"])
@pytest.mark.parametrize("shape", [(1, 8, 8), (3, 8, 8), (1, 28, 28), (3, 64, 64), (1, 13, 30)])
def test_every_network_learns_every_kind_of_image(network, shape):
    dataset = images(shape)
    config = RunConfig.for_shape(shape, model="vae", data="images", network=network, width=16, channels=4, steps=6)
    model = Autoencoder(config, dataset.spec)
    learner, errors = Learner(config, model, dataset.train), []
    for _ in range(config.steps):
        learner.step()
        errors.append(learner.take_terms()["reconstruction"])
    assert errors[-1] < errors[0]
    decoded = model.decode(torch.full((2, config.latent_size), 100.0))
    assert decoded.shape == (2, *shape)
    assert 0 <= decoded.min() <= decoded.max() <= 1


def test_each_model_has_the_encoder_and_the_prior_of_the_papers():
    dataset = images((1, 8, 8))
    models = {name: Autoencoder(RunConfig(model=name), dataset.spec, dataset.train) for name in MODELS}
    gaussian = {name for name, model in models.items() if model.posterior(dataset.train[:])[1] is not None}
    fixed = {name for name, model in models.items() if not list(model.prior.parameters())}
    assert (len(models), gaussian, fixed) == (12, {"vae", "gmvae", "vampprior", "prae"}, {"vae", "wae", "swae"})
    vamp = models["vampprior"]
    torch.testing.assert_close(vamp.prior.components(), vamp.posterior(vamp.prior.pseudo_inputs))


def test_decoded_points_stay_in_the_domain(generator):
    model = Autoencoder(RunConfig(data="circle"), load_dataset("circle").spec)
    assert model.decode(100 * torch.randn(50, 5, generator=generator)).norm(dim=1).max().item() == pytest.approx(1.9)


def test_a_network_past_the_limit_is_refused_before_it_is_made():
    dataset = images((3, 64, 64))
    config = RunConfig.for_shape((3, 64, 64), data="images", network="mlp", width=4096, depth=8)
    with pytest.raises(ValueError, match="limit is 200,000,000"):
        Autoencoder(config, dataset.spec)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this PyTorch has no oneDNN")
def test_the_onednn_layer_is_a_linear_layer(generator):
    *inputs, slope = (torch.randn(s, generator=generator).requires_grad_() for s in [(7, 5), (3, 5), (3,), (7, 3)])
    ours, usual = OneDnnLinear.apply(*inputs), torch.nn.functional.linear(*inputs)
    torch.testing.assert_close(ours, usual)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs, slope), torch.autograd.grad(usual, inputs, slope))

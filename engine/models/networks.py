"""Encoders and decoders: plain sequences of standard layers, so that their Lipschitz constants can be proven.

Stored weights are found by a layer's position. A network that is altered here needs a new name.
"""

import math
from itertools import pairwise

import torch
from torch import nn

from engine.config import RunConfig
from engine.models.lipschitz import lipschitz_network
from engine.readers.limits import WEIGHTS

_LEAK = 0.1
_SMALLEST_SIDE = 7

Layers = list[nn.Module]


def build_networks(
    config: RunConfig, shape: tuple[int, ...], outputs: int, generator: torch.Generator
) -> tuple[nn.Sequential, nn.Sequential]:
    """An encoder from `shape` to `outputs` numbers, and a decoder from the latent space back to `shape`."""
    features, hidden = math.prod(shape), [config.width] * config.depth
    is_images = len(shape) == 3
    flatten: Layers = [nn.Flatten()] if is_images else []
    unflatten: Layers = [nn.Unflatten(1, shape)] if is_images else []
    if config.network == "lipschitz":
        _check_size(2 * sum(a * b for a, b in pairwise([features, *hidden, outputs])))
        inward = lipschitz_network(features, outputs, config.lipschitz_encoder, hidden, generator)
        outward = lipschitz_network(config.latent_size, features, config.lipschitz_decoder, hidden, generator)
        return nn.Sequential(*flatten, *inward), nn.Sequential(*outward, *unflatten)

    with torch.device("meta"):  # the layers' own initialisation would draw from the global generator
        if config.network == "conv":
            down, up = _convolutional(config, shape, outputs)
        else:
            down = flatten + _dense([features, *hidden, outputs])
            up = _dense([config.latent_size, *hidden, features]) + unflatten
    encoder, decoder = nn.Sequential(*down), nn.Sequential(*up, *([nn.Sigmoid()] if is_images else []))
    _check_size(sum(weights.numel() for network in (encoder, decoder) for weights in network.parameters()))
    for layer in (*encoder, *decoder):
        _initialise(layer, generator)
    return encoder, decoder


def _activation() -> nn.Module:
    return nn.LeakyReLU(_LEAK)


def _dense(widths: list[int]) -> Layers:
    return [layer for before, after in pairwise(widths) for layer in (nn.Linear(before, after), _activation())][:-1]


def _convolutional(config: RunConfig, shape: tuple[int, ...], outputs: int) -> tuple[Layers, Layers]:
    """Each convolution halves the sides: 8 → 4 → 2, 28 → 14 → 7, and 64 → 32 → 16 → 8 → 4."""
    if len(shape) != 3:
        raise ValueError("the conv network needs images: choose mlp or lipschitz")
    channels, height, width = shape
    down: Layers = []
    up: Layers = []
    level = 0
    while min(height, width) > (1 if level < 2 else _SMALLEST_SIDE):
        more = config.channels * 2**level
        down += [nn.Conv2d(channels, more, 4, stride=2, padding=1), _activation()]
        odd = (height % 2, width % 2)
        if level == 0 and not any(odd):  # a transposed convolution into so few channels is slow on a CPU
            up = [_activation(), nn.Conv2d(more, 4 * channels, 3, padding=1), nn.PixelShuffle(2)]
        else:
            up = [_activation(), nn.ConvTranspose2d(more, channels, 4, stride=2, padding=1, output_padding=odd), *up]
        channels, height, width, level = more, height // 2, width // 2, level + 1
    flat = channels * height * width
    return (
        [*down, nn.Flatten(), *_dense([flat, config.width, outputs])],
        [*_dense([config.latent_size, config.width, flat]), nn.Unflatten(1, (channels, height, width)), *up],
    )


def _initialise(layer: nn.Module, generator: torch.Generator) -> None:
    """PyTorch's own rule: uniform within 1/√(fan-in)."""
    if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
        limit = math.prod(layer.weight.shape[1:]) ** -0.5
        for name, planned in list(layer.named_parameters()):
            setattr(layer, name, nn.Parameter(torch.empty(planned.shape).uniform_(-limit, limit, generator=generator)))


def _check_size(weights: int) -> None:
    if weights > WEIGHTS.allowed:
        raise ValueError(
            f"this network has {weights:,} weights, and the limit is {WEIGHTS.allowed:,}: make it narrower"
        )

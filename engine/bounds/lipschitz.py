"""Lipschitz constants in the Euclidean norm: a proven upper bound, and a sampled lower bound to set beside it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from engine.models.lipschitz import GroupSort, OrthogonalLinear

# The steepest slope of each activation, rounded up. Layers that only move numbers about count as 1.
_SLOPES: dict[type[nn.Module], float] = {
    **dict.fromkeys([nn.Identity, nn.Flatten, nn.Unflatten, nn.PixelShuffle, nn.PixelUnshuffle, GroupSort], 1.0),
    **dict.fromkeys([nn.ReLU, nn.ReLU6, nn.Hardtanh, nn.Tanh, nn.Softplus], 1.0),
    nn.Sigmoid: 0.25,
    nn.SiLU: 1.0999,
    nn.GELU: 1.129,
}

# Far more than the error of a largest eigenvalue in float64.
_ROUNDING = 1 + 1e-9
_NUDGE = 1e-3


@torch.no_grad()
def proven_constant(network: nn.Module, input_shape: Sequence[int]) -> float:
    """An upper bound on the Lipschitz constant of a layer, or of a `Sequential`: the product over its layers.

    `input_shape` is that of one example. A layer for which no bound is known is refused.

    >>> layer = nn.Linear(2, 2)
    >>> layer.weight.data = torch.tensor([[3.0, 0.0], [0.0, 1.0]])
    >>> round(proven_constant(nn.Sequential(layer, nn.Sigmoid()), (2,)), 6)
    0.75
    """
    x = next(network.parameters(), torch.empty(0)).new_zeros(1, *input_shape)
    constant = _ROUNDING
    for layer in _layers(network):
        constant *= _layer_constant(layer, x)
        x = layer(x)
    return constant


def sampled_constant(function: Callable[[Tensor], Tensor], points: Tensor, steps: int = 6) -> float:
    """A lower bound on the Lipschitz constant: the steepest slope that power iteration finds at any of `points`."""
    points = points.detach().requires_grad_()
    with torch.enable_grad():
        values = function(points)
    pushed = torch.ones_like(values)
    for _ in range(steps):
        # ‖Jᵀu‖ is a lower bound for any unit u, so a finite difference may stand in for J, which autograd lacks.
        (pulled,) = torch.autograd.grad(values, points, _unit(pushed), retain_graph=True)
        with torch.no_grad():
            pushed = function(points + _NUDGE * _unit(pulled)) - values
    return float(pulled.flatten(1).norm(dim=1).max())


def _unit(rows: Tensor) -> Tensor:
    return nn.functional.normalize(rows.flatten(1)).view_as(rows)


def _layers(network: nn.Module) -> Iterator[nn.Module]:
    if type(network) is nn.Sequential:
        for layer in network:
            yield from _layers(layer)
    else:
        yield network


def _layer_constant(layer: Any, x: Tensor) -> float:
    # The exact type decides, because a subclass or a hook may compute anything.
    kind = nn.utils.parametrize.type_before_parametrizations(layer)
    if layer._forward_hooks or layer._forward_pre_hooks:
        raise ValueError(f"no Lipschitz constant is known for a {kind.__name__} layer that has a hook")
    if kind in _SLOPES:
        return _SLOPES[kind]
    if kind is nn.LeakyReLU:
        return max(1.0, abs(layer.negative_slope))
    if kind is nn.ELU:
        return max(1.0, abs(layer.alpha))
    if kind in (nn.Linear, OrthogonalLinear):
        return _spectral_norm(layer.weight.double())
    if kind is nn.Conv2d and layer.padding_mode == "zeros":
        return _convolution_norm(layer, layer(x).shape[-2:])
    if kind is nn.ConvTranspose2d:
        return _convolution_norm(layer, x.shape[-2:])
    raise ValueError(f"no Lipschitz constant is known for the layer {' '.join(repr(layer).split())[:100]}")


def _spectral_norm(matrices: Tensor) -> float:
    """The largest singular value in a batch of matrices, by a direct method: no iteration is left unfinished."""
    if not matrices.isfinite().all():
        raise ValueError("the network's weights are not finite")
    wide = matrices if matrices.shape[-2] <= matrices.shape[-1] else matrices.mH
    return math.sqrt(torch.linalg.eigvalsh(wide @ wide.mH).max())


def _convolution_norm(layer: nn.Conv2d | nn.ConvTranspose2d, positions: Sequence[int]) -> float:
    """An upper bound on the norm of a zero-padded convolution whose kernel is laid at `positions` places.

    A stride s is a stride 1 on s² interleaved copies of each channel. That convolution is a part of a circular one on a
    torus too large to wrap, whose singular values are those of one small matrix for each frequency (Sedghi, Gupta and
    Long, 2019). A transposed convolution is the transpose of such an operator, and has its norm.
    """
    kernel = layer.weight.double().cpu()
    sides = zip(layer.kernel_size, layer.dilation, layer.stride, strict=True)
    taps = [(size - 1) * dilation // stride + 1 for size, dilation, stride in sides]
    dilated = kernel.new_zeros(*kernel.shape[:2], taps[0] * layer.stride[0], taps[1] * layer.stride[1])
    dilated[..., :: layer.dilation[0], :: layer.dilation[1]][..., : kernel.shape[2], : kernel.shape[3]] = kernel
    phases = dilated.unflatten(3, (taps[1], -1)).unflatten(2, (taps[0], -1)).permute(2, 4, 0, 1, 3, 5).flatten(3)
    torus = [count + tap - 1 for count, tap in zip(positions, taps, strict=True)]
    spectrum = torch.fft.rfft2(phases, s=torus, dim=(0, 1))
    return _spectral_norm(spectrum.unflatten(2, (layer.groups, -1)))

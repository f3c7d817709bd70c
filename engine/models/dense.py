"""Large linear layers through oneDNN while training on a CPU.

PyTorch multiplies float32 matrices with MKL, which leaves AVX-512 unused on AMD processors. The oneDNN that it also
ships uses it, and takes half the time.
"""

from typing import Any

import torch
from torch import Tensor, nn

_LEAST_PRODUCTS = 2_000_000  # below this the call costs more than it saves
_IS_USEFUL = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


def _times_transposed(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(a, b, bias, "none", [], "")


class OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(x, weight)
        return _times_transposed(x, weight, bias)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, Tensor, Tensor]:
        x, weight = context.saved_tensors
        for_x = _times_transposed(slope, weight.T) if context.needs_input_grad[0] else None
        return for_x, _times_transposed(slope.T, x.T), slope.sum(0)


def run_layers(network: nn.Sequential, x: Tensor) -> Tensor:
    """`network(x)`, by the quickest way."""
    if not (_IS_USEFUL and network.training and x.is_cpu and x.dtype == torch.float32):
        return network(x)
    for layer in network:
        if isinstance(layer, nn.Linear) and len(x) * layer.weight.numel() >= _LEAST_PRODUCTS:
            x = OneDnnLinear.apply(x, layer.weight, layer.bias)
        else:
            x = layer(x)
    return x

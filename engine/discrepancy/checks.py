"""Arguments made into tensors and numbers. Each refusal is a `ValueError` that starts with the argument's name."""

import math
import operator
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

Array = Tensor | ArrayLike

MAX_KAPPA = 1e12
UNIT_TOLERANCE = 1e-3


def as_tensor(values: Array, name: str) -> Tensor:
    if not isinstance(values, Tensor):
        try:
            array = np.asarray(values)
            shareable = array.flags.writeable and min(array.strides, default=0) >= 0
            values = torch.from_numpy(array if shareable else array.copy())
        except (TypeError, ValueError, RuntimeError) as error:
            raise ValueError(f"{name} must be a rectangular array of numbers") from error
    if values.is_complex():
        raise ValueError(f"{name} must be real, not complex")
    return values


def as_constant(values: Array, name: str) -> Tensor:
    """Float64 values of an argument that the result is not differentiated in."""
    tensor = as_tensor(values, name)
    if tensor.requires_grad and torch.is_grad_enabled():
        raise ValueError(f"{name} requires a gradient, which is not available: detach it")
    return tensor.detach().double()


def working_dtype(*tensors: Tensor) -> torch.dtype:
    """The widest float among the inputs, and at least float32. Integers alone are computed in float64."""
    floats = [tensor.dtype for tensor in tensors if tensor.is_floating_point()]
    return torch.float32 if floats and torch.float64 not in floats else torch.float64


def readable(tensor: Tensor) -> bool:
    """Whether the host may look at the values, which it may not while a CUDA graph is being captured."""
    return not (tensor.is_cuda and torch.cuda.is_current_stream_capturing())


def number(value: Any, name: str, low: float, high: float) -> float:
    if not isinstance(value, float | int):
        tensor = as_constant(value, name)
        if tensor.numel() != 1:
            raise ValueError(f"{name} must be one number, got {tensor.numel()}")
        value = tensor.item()
    if not low <= value <= high:
        raise ValueError(f"{name} must be between {low:g} and {high:g}, got {value}")
    return float(value)


def count(value: Any, name: str, least: int = 1) -> int:
    if not hasattr(value, "__index__") or operator.index(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return operator.index(value)


def concentrations(kappa: Array, name: str) -> tuple[tuple[float, ...], tuple[int, ...]]:
    """The values of κ, flat, and their shape."""
    if isinstance(kappa, float | int):
        return (number(kappa, name, 0, MAX_KAPPA),), ()
    tensor = as_constant(kappa, name)
    if not tensor.numel():
        raise ValueError(f"{name} is empty")
    return tuple(number(value, name, 0, MAX_KAPPA) for value in tensor.flatten().tolist()), tuple(tensor.shape)


def probabilities(weights: Array, name: str, length: int) -> Tensor:
    """The weights scaled to sum to one, in float64."""
    tensor = as_constant(weights, name)
    if tensor.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},), got {tuple(tensor.shape)}")
    total = tensor.sum()
    if readable(tensor) and not (tensor.min() >= 0 and 0 < total.item() < math.inf):
        raise ValueError(f"{name} must be finite, not negative, and not all zero")
    return tensor / total


def unit_rows(directions: Array, name: str, like: Tensor) -> Tensor:
    """(L, d) unit vectors with the dimension, dtype and device of `like`."""
    tensor = as_tensor(directions, name).to(like)
    if tensor.ndim != 2 or not tensor.shape[0] or tensor.shape[1] != like.shape[-1]:
        raise ValueError(f"{name} must have shape (L, {like.shape[-1]}) with L ≥ 1, got {tuple(tensor.shape)}")
    if readable(tensor):
        shortest, longest = torch.linalg.vector_norm(tensor.detach(), dim=1).aminmax()
        if not 1 - UNIT_TOLERANCE <= shortest.item() <= longest.item() <= 1 + UNIT_TOLERANCE:
            raise ValueError(f"{name} must hold finite unit vectors: divide each row by its length")
    return tensor


def representable(result: Tensor) -> Tensor:
    """Passes on a finite result. The GW term grows with the fourth power of the scale, so it can overflow."""
    if readable(result) and not math.isfinite((result.detach().max() if result.ndim else result).item()):
        raise ValueError(f"x and y are so large that the cost overflows {result.dtype}: rescale them")
    return result

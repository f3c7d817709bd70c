"""The quantile coupling: who is paired with whom when sizes or weights differ."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from .sorting import sort_rows


class Coupling(NamedTuple):
    """Pairs of ranks with the mass that each carries. All three have shape (..., pairs)."""

    a_rank: Tensor
    b_rank: Tensor
    mass: Tensor


def quantile_coupling(a_levels: Tensor, b_levels: Tensor, dtype: torch.dtype) -> Coupling:
    """Merges two sets of cumulative weights, (..., n) and (..., m). Each stretch between two levels is one pair."""
    inner = torch.cat([a_levels[..., :-1], b_levels[..., :-1]], -1)
    levels, source = sort_rows(inner.flatten(0, -2), with_order=True)
    assert source is not None
    a_rank = pad((source < a_levels.shape[-1] - 1).cumsum(1), (1, 0))
    b_rank = torch.arange(a_rank.shape[1], device=a_rank.device) - a_rank
    mass = (pad(levels, (0, 1), value=1.0) - pad(levels, (1, 0))).clamp_(min=0).to(dtype)
    return Coupling(*(part.unflatten(0, inner.shape[:-1]) for part in (a_rank, b_rank, mass)))


def uniform_coupling(n: int, m: int, like: Tensor) -> Coupling:
    """The coupling of n with m equal weights: the same for every slice, and for both orders."""
    a_levels, b_levels = (torch.arange(1, size + 1, dtype=torch.float64, device=like.device) / size for size in (n, m))
    return quantile_coupling(a_levels[None], b_levels[None], like.dtype)


def weighted_coupling(a_weights: Tensor, b_weights: Tensor, dtype: torch.dtype) -> Coupling:
    """(2, L, pairs): the couplings with b in the same and in the reversed order, for weights listed by rank."""
    b_levels = torch.stack([b_weights, b_weights.flip(1)]).cumsum(-1)
    return quantile_coupling(a_weights.cumsum(-1).expand(2, -1, -1), b_levels, dtype)

"""The quantile coupling: who is paired with whom when sizes or weights differ."""

from typing import Any, NamedTuple

from .arrays import Rows, cast, counting, library, sort_rows


class Coupling(NamedTuple):
    """Pairs of ranks with the mass that each carries. All three have shape (..., pairs)."""

    a_rank: Rows
    b_rank: Rows
    mass: Rows


def quantile_coupling(a_levels: Rows, b_levels: Rows, dtype: Any) -> Coupling:
    """Merges two sets of cumulative weights, (..., n) and (..., m). Each stretch between two levels is one pair."""
    xp = library(a_levels)
    levels, source = sort_rows(xp.concatenate([a_levels[..., :-1], b_levels[..., :-1]], -1), with_order=True)
    assert source is not None
    one = xp.ones_like(a_levels[..., :1])
    a_rank = xp.concatenate([one == 0, source < a_levels.shape[-1] - 1], -1).cumsum(-1)
    mass = xp.diff(levels, prepend=one - 1, append=one).clip(0)
    return Coupling(a_rank, counting(a_rank.shape[-1], a_rank) - a_rank, cast(mass, dtype))


def uniform_coupling(n: int, m: int, like: Rows) -> Coupling:
    """The coupling of n with m equal weights: the same for every slice, and for both orders."""
    xp = library(like)
    a_levels, b_levels = (xp.arange(1, size + 1, dtype=xp.float64, device=like.device) / size for size in (n, m))
    return quantile_coupling(a_levels, b_levels, like.dtype)

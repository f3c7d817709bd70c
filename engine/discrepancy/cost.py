"""The cost of one slice in closed form, and its derivatives.

For centred projections a and b, paired by rank, with u = a − b and v = a + b:

    W  = E[u²] + (mean a − mean b)²
    GW = E E' ((a − a')² − (b − b')²)² = 2·E[u²v²] + 2·E[u²]·E[v²] + 4·E[uv]²

The right side takes linear time, and none of its terms is negative, so nothing cancels between close clouds.
"""

from typing import NamedTuple

from .arrays import Rows, dot


class Moments(NamedTuple):
    """E[u²], E[v²], E[uv] and E[u²v²]."""

    uu: Rows
    vv: Rows
    uv: Rows
    uuvv: Rows


def expectation(first: Rows, second: Rows, mass: Rows | None) -> Rows:
    """E[first·second] over the pairs. No mass means equal weights."""
    return dot(first, second) / first.shape[-1] if mass is None else dot(first * mass, second)


def moments(a: Rows, b: Rows, mass: Rows | None) -> Moments:
    u, v = a - b, a + b
    uu, vv, uv = expectation(u, u, mass), expectation(v, v, mass), expectation(u, v, mass)
    u *= v
    return Moments(uu, vv, uv, expectation(u, u, mass))


def wasserstein(mean: Moments, gap: Rows) -> Rows:
    return mean.uu + gap * gap


def gromov_wasserstein(mean: Moments) -> Rows:
    return 2 * (mean.uuvv + mean.uu * mean.vv + 2 * mean.uv * mean.uv)


def fuse(w: Rows, gw: Rows, beta: float) -> Rows:
    return (1 - beta) * w + beta * gw


def slope(a: Rows, b: Rows, mean: Moments, gap: Rows, mass: Rows | None, beta: float) -> Rows:
    """The derivative of the fused cost in each pair's a, before centring.

    With p = u·v it is mass·(2(1 − β)·(u + gap) + 4β·(2·(p·a − E[p·a]) + 4·E[p]·a + E[v²]·u + E[u²]·v)).
    The cost is symmetric, so the derivative in b is this with the clouds swapped: E[uv] and the gap change sign.
    """
    u, v = a - b, a + b
    p = u * v
    of_w, of_gw = 2 * (1 - beta), 4 * beta
    constant = of_w * gap - 2 * of_gw * expectation(p, a, mass)
    # In place, as fresh arrays would cost more than the arithmetic.
    p += 2 * mean.uv[:, None]
    p *= a
    p *= 2 * of_gw
    u *= (of_w + of_gw * mean.vv)[:, None]
    v *= (of_gw * mean.uu)[:, None]
    p += u
    p += v
    p += constant[:, None]
    p *= 1 / a.shape[1] if mass is None else mass
    return p

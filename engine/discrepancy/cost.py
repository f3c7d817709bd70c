"""The cost of one slice in closed form, and its derivatives.

For centred projections a and b, paired by rank, with u = a − b and v = a + b:

    W  = E[u²] + (mean a − mean b)²
    GW = E E' ((a − a')² − (b − b')²)² = 2·E[u²v²] + 2·E[u²]·E[v²] + 4·E[uv]²

The right side takes linear time, and none of its terms is negative, so nothing cancels between close clouds.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class Moments(NamedTuple):
    uu: Tensor
    vv: Tensor
    uv: Tensor
    uuvv: Tensor


def expectation(values: Tensor, mass: Tensor | None) -> Tensor:
    """E over the pairs, which is kept as an axis of length one. No mass means equal weights."""
    return values.mean(-1, keepdim=True) if mass is None else (values * mass).sum(-1, keepdim=True)


def moments(u: Tensor, v: Tensor, mass: Tensor | None) -> Tensor:
    """The four `Moments`, stacked."""
    products = u.new_empty((4, *u.shape))
    uu, vv, uv, uuvv = products.unbind()
    torch.mul(u, u, out=uu)
    torch.mul(v, v, out=vv)
    torch.mul(u, v, out=uv)
    torch.mul(uv, uv, out=uuvv)
    return expectation(products, mass)


def wasserstein(mean: Moments, gap: Tensor) -> Tensor:
    return torch.addcmul(mean.uu, gap, gap)


def gromov_wasserstein(mean: Moments) -> Tensor:
    half = torch.addcmul(mean.uuvv, mean.uu, mean.vv).addcmul_(mean.uv, mean.uv, value=2)
    return half.add_(half)


def fuse(w: Tensor, gw: Tensor, beta: float) -> Tensor:
    """(1 − β)·W + β·GW."""
    return (w * (1 - beta)).add_(gw, alpha=beta)


def slope(a: Tensor, b: Tensor, mean: Moments, gap: Tensor, mass: Tensor | None, beta: float) -> Tensor:
    """The derivative of the fused cost in each pair's a before centring, per unit of the pair's mass.

    The cost is symmetric, so the derivative in b is this with the clouds swapped: `mean.uv` and `gap` change sign.
    """
    u, v = a - b, a + b
    of_gw = torch.addcmul(mean.uv + mean.uv, u, v).mul_(a)
    of_gw.addcmul_(mean.vv, u, value=0.5).addcmul_(mean.uu, v, value=0.5)
    of_gw.sub_(expectation(of_gw, mass))
    return u.add_(gap).mul_(2 * (1 - beta)).add_(of_gw, alpha=8 * beta)

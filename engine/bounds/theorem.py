"""The PAC-Bayes theorem for a posterior that depends on the input (Mbacke, Clerc and Germain, 2023)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.bounds.bound import Bound, check_delta, check_positive


def conditional_bound(
    losses: ArrayLike,
    kl: ArrayLike,
    *,
    constant: float,
    distance: float,
    moment: float,
    lam: float,
    delta: float = 0.05,
    diameter: float | None = None,
) -> Bound:
    """A bound on E_x E_q(h|x) ℓ(h, x), for any posterior q and any loss ℓ, from an i.i.d. sample x_1…x_n:

        mean loss + (Σ KL + log(1/δ) + M)/λ + K·distance

    The prior, the loss and λ must be fixed before the sample is seen. The posterior may depend on it.

    Args:
        losses: E_q(h|x_i) ℓ(h, x_i) for each point.
        kl: KL(q(h|x_i) ‖ prior) for each point.
        constant: K, such that |E_q(h|x) ℓ(h, y) − E_q(h|x') ℓ(h, y)| ≤ K·d(x, x') for all x, x' and y.
        distance: the mean over the sample of E_x d(x, x_i), or an upper bound on it.
        moment: M, or an upper bound on it: see `bounded_moment` and `manifold_moment`.
        diameter: the largest possible loss, above which the bound is called vacuous.

    >>> moment = bounded_moment(lam=4, n=2, diameter=1)
    >>> bound = conditional_bound([0.1, 0.3], [0.5, 1.5], constant=0.1, distance=1, moment=moment, lam=4, diameter=1)
    >>> round(bound.value, 3), bound.vacuous, bound.largest_term
    (1.799, True, 'confidence')
    """
    losses, kl = np.asarray(losses, dtype=float), np.asarray(kl, dtype=float)
    if losses.ndim != 1 or losses.size == 0 or losses.shape != kl.shape:
        raise ValueError(f"losses and kl need one value a point, but have the shapes {losses.shape} and {kl.shape}")
    if not np.isfinite(losses).all():
        raise ValueError("losses must be finite")
    sizes = [("kl", kl.min()), ("kl", kl.max()), ("constant", constant), ("distance", distance), ("moment", moment)]
    for name, size in sizes:
        if not 0 <= size < math.inf:
            raise ValueError(f"{name} must be finite and not negative")
    check_positive(lam=lam)
    check_delta(delta)
    terms = {
        "loss": float(losses.mean()),
        "kl": float(kl.sum()) / lam,
        "confidence": math.log(1 / delta) / lam,
        "moment": moment / lam,
        "lipschitz": constant * distance,
    }
    return Bound(terms, risks={"theorem": delta}, diameter=diameter)


def bounded_moment(lam: float, n: int, diameter: float) -> float:
    """The most that M can be when each ℓ(h, ·) varies by at most `diameter` over the data (Hoeffding's lemma)."""
    return (lam * diameter) ** 2 / (8 * n)


def manifold_moment(lam: float, n: int, lipschitz: float) -> float:
    """The most that M can be when each ℓ(h, g*(w)) is `lipschitz`-Lipschitz in a standard Gaussian w."""
    return (lam * lipschitz) ** 2 / (2 * n)

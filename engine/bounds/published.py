"""The six PAC-Bayes bounds for a VAE (Mbacke, Clerc and Germain, 2023), with every δ accounted for.

Each takes a `VaeSummary` and either `Bounded` or `Manifold` data. δ is split equally between the ways in which the
bound can fail: the theorem, at any λ of a fixed grid; the estimate of R from one z a point; and, for reconstruction
on a manifold, a latent coordinate of the sample beyond ±a.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine.bounds.bound import Bound, check_delta, check_positive
from engine.bounds.statistics import Bounded, VaeSummary
from engine.bounds.theorem import bounded_moment, manifold_moment
from engine.data.spec import Manifold

# The best λ is near √(8·mean KL)·n/Δ. These multiples of n/Δ serve from 1e-5 to 30,000 nats a point, within 0.4%.
LAMBDA_RATIOS = tuple(2 ** (quarter / 4) for quarter in range(-28, 37))


def lambda_grid(n: int, data: Bounded | Manifold) -> list[float]:
    """The values that λ may take. They depend on the sample's size, and on nothing else about it."""
    unit = n / width(data)
    return [ratio * unit for ratio in LAMBDA_RATIOS]


def width(data: Bounded | Manifold) -> float:
    """Δ, or on a manifold 2·K*, which takes its place in the core."""
    return data.diameter if isinstance(data, Bounded) else 2 * data.lipschitz


def regeneration_bound(
    vae: VaeSummary,
    data: Bounded | Manifold,
    *,
    delta: float = 0.05,
    lam: float | None = None,
    grid: Sequence[float] | None = None,
) -> Bound:
    """A bound on W1(data, the mean of the decoded posteriors of the sample). It is the core of the other two:

        R + (KL + log(1/δ) + M)/λ

    λ is the value of `grid` nearest to `lam`, or the best one. A grid of your own must be fixed before the sample is
    seen; one of a single value costs nothing. For bounded data the decoder's output must lie in the data's domain.
    """
    check_delta(delta)
    grid = lambda_grid(vae.n, data) if grid is None else grid
    check_positive(**{"every λ of the grid": min(grid, default=0)})
    risk = delta / 2
    kl, price = vae.n * vae.mean_kl, math.log(len(grid) / risk)
    if lam is None:
        lam = min(grid, key=lambda value: (kl + price + _moment(value, vae.n, data)) / value)
    else:
        check_positive(lam=lam)
        wanted = math.log(lam)
        lam = min(grid, key=lambda value: abs(math.log(value) - wanted))
    terms = {
        "loss": vae.loss,
        "sampling": _estimate_slack(vae, data, risk),
        "kl": kl / lam,
        "confidence": price / lam,
        "moment": _moment(lam, vae.n, data) / lam,
    }
    symbols = vae.model_dump() | data.model_dump() | {"kl": kl, "lam": lam, "grid_size": len(grid), "risk": risk}
    diameter = data.diameter if isinstance(data, Bounded) else None
    return Bound(terms, {"theorem": risk, "sampling": risk}, diameter, symbols)


def generation_bound(
    vae: VaeSummary,
    data: Bounded | Manifold,
    *,
    delta: float = 0.05,
    lam: float | None = None,
    grid: Sequence[float] | None = None,
) -> Bound:
    """A bound on W1(data, the decoded prior): the core + K_θ·G."""
    core = regeneration_bound(vae, data, delta=delta, lam=lam, grid=grid)
    return replace(core, terms={**core.terms, "prior": vae.decoder_constant * vae.prior_distance})


def reconstruction_bound(
    vae: VaeSummary,
    data: Bounded | Manifold,
    *,
    delta: float = 0.05,
    lam: float | None = None,
    grid: Sequence[float] | None = None,
    a: float | None = None,
) -> Bound:
    """A bound on the expected loss on new data: the core + K_φ·K_θ·Δ, or + K_φ·K_θ·K*·√((1 + a²)·d*) on a manifold.

    By default `a` is the smallest that keeps the total confidence at 1 − δ. A smaller one is paid for in confidence.
    """
    constant = vae.encoder_constant * vae.decoder_constant
    if isinstance(data, Bounded):
        core = regeneration_bound(vae, data, delta=delta, lam=lam, grid=grid)
        return replace(core, terms={**core.terms, "lipschitz": constant * data.diameter})

    check_delta(delta)
    coordinates = vae.n * data.dimension
    a = math.sqrt(2 * math.log(coordinates / 2 / (delta / 3))) if a is None else a
    check_positive(a=a)
    # The tail's share of δ is fixed, whatever a is. So the core stays one event, and a may be moved after the fact.
    core = regeneration_bound(vae, data, delta=delta * 2 / 3, lam=lam, grid=grid)
    distance = data.lipschitz * math.sqrt((1 + a**2) * data.dimension)
    return Bound(
        terms={**core.terms, "lipschitz": constant * distance},
        risks={**core.risks, "tail": coordinates * _tail(a)},
        symbols={**core.symbols, "a": a},
    )


def _moment(lam: float, n: int, data: Bounded | Manifold) -> float:
    if isinstance(data, Bounded):
        return bounded_moment(lam, n, data.diameter)
    return manifold_moment(lam, n, data.lipschitz)


def _estimate_slack(vae: VaeSummary, data: Bounded | Manifold, risk: float) -> float:
    """How far R may lie above its estimate: Hoeffding's inequality, or Gaussian concentration in the noise of z."""
    if isinstance(data, Bounded):
        return data.diameter * math.sqrt(math.log(1 / risk) / (2 * vae.n))
    return vae.decoder_constant * vae.max_std * math.sqrt(2 * math.log(1 / risk) / vae.n)


def _tail(a: float) -> float:
    """A bound on P(|w| > a). The published exp(−a²/2)/2 is one only from a = 1.09 up; below, this is the exact tail."""
    return max(math.exp(-(a**2) / 2) / 2, math.erfc(a / math.sqrt(2)))

"""The six discrepancies of Nguyen, Nguyen, Ho, Pham and Bui (2021), each an average of the slice cost f(θ).

All take x, (n, d), and y, (m, d), as tensors, arrays or lists, and these arguments:

beta           the weight of GW against W in f, from 0 to 1
x_weights      one weight a point, scaled to sum to one; so is y_weights
generator      the only source of randomness, if given

Those that average take `n_projections`, the number of directions in all, raised to two a component. Those that
maximise take `search`: by default `Search()`, or `Ascent(steps)` for the paper's finite ascent.
"""

import torch
from torch import Generator

from . import checks, sphere
from .ascent import Ascent
from .checks import Array
from .clouds import Clouds, prepare
from .distributions import PowerSpherical, VonMisesFisher
from .estimate import Estimate
from .search import Search
from .slicing import Plan, Slicing
from .sweep import costs


def sfg(
    x: Array,
    y: Array,
    *,
    beta: float = 0.1,
    n_projections: int = 50,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """SFG = E f(θ), with θ uniform on the sphere. To average over directions of your own, use `slice_costs`.

    >>> round(sfg([[0], [2]], [[0], [1], [5]], beta=0.25).value.item(), 6)
    38.611111
    """
    clouds = prepare(x, y, beta, x_weights, y_weights)
    count = max(2, checks.count(n_projections, "n_projections"))
    directions = sphere.uniform_directions(count, clouds.like, generator)
    each = costs(clouds, directions)
    return Estimate(checks.representable(each.mean()), directions, each)


def max_sfg(
    x: Array,
    y: Array,
    *,
    beta: float = 0.1,
    search: Search | Ascent | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """max-SFG = max over θ of f(θ).

    >>> round(max_sfg([[0, 0], [1, 2]], [[3, 4], [4, 6]], beta=0).value.item(), 3)
    25.0
    """
    return _maximum(prepare(x, y, beta, x_weights, y_weights), Slicing(), 1, search, generator)


def ssfg(
    x: Array,
    y: Array,
    *,
    kappa: float = 10.0,
    beta: float = 0.1,
    n_projections: int = 50,
    search: Search | Ascent | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """SSFG = max over ε of E f(θ), with θ ~ vMF(ε, κ).

    >>> estimate = ssfg([[0, 0], [1, 2]], [[3, 4], [4, 6]], kappa=1e4, beta=0)
    >>> round(estimate.value.item(), 1), estimate.locations.abs().round(decimals=1).tolist()
    (25.0, [[0.6, 0.8]])
    """
    slicing = Slicing.single(VonMisesFisher, kappa)
    return _maximum(prepare(x, y, beta, x_weights, y_weights), slicing, n_projections, search, generator)


def pssfg(
    x: Array,
    y: Array,
    *,
    kappa: float = 10.0,
    beta: float = 0.1,
    n_projections: int = 50,
    search: Search | Ascent | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """PSSFG = max over ε of E f(θ), with θ ~ PS(ε, κ)."""
    slicing = Slicing.single(PowerSpherical, kappa)
    return _maximum(prepare(x, y, beta, x_weights, y_weights), slicing, n_projections, search, generator)


def mssfg(
    x: Array,
    y: Array,
    *,
    kappa: Array = 10.0,
    n_components: int | None = None,
    mixture_weights: Array | None = None,
    beta: float = 0.1,
    n_projections: int = 50,
    search: Search | Ascent | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """MSSFG = max over ε_1…ε_k of E f(θ), with θ ~ Σ α_i·vMF(ε_i, κ_i).

    `kappa` is one number or one a component, and `mixture_weights` is α, equal by default. k is `n_components`, or
    else their length, or else 5. At the maximum this is Σ α_i·SSFG(κ_i): components part only under an `Ascent`.
    """
    slicing = Slicing.mixture(VonMisesFisher, kappa, n_components, mixture_weights)
    return _maximum(prepare(x, y, beta, x_weights, y_weights), slicing, n_projections, search, generator)


def mpssfg(
    x: Array,
    y: Array,
    *,
    kappa: Array = 10.0,
    n_components: int | None = None,
    mixture_weights: Array | None = None,
    beta: float = 0.1,
    n_projections: int = 50,
    search: Search | Ascent | None = None,
    x_weights: Array | None = None,
    y_weights: Array | None = None,
    generator: Generator | None = None,
) -> Estimate:
    """MPSSFG = max over ε_1…ε_k of E f(θ), with θ ~ Σ α_i·PS(ε_i, κ_i). Its arguments are those of `mssfg`."""
    slicing = Slicing.mixture(PowerSpherical, kappa, n_components, mixture_weights)
    return _maximum(prepare(x, y, beta, x_weights, y_weights), slicing, n_projections, search, generator)


def _maximum(
    clouds: Clouds, slicing: Slicing, n_projections: int, search: Search | Ascent | None, generator: Generator | None
) -> Estimate:
    plan = Plan(slicing, checks.count(n_projections, "n_projections"), clouds.like)
    with torch.no_grad():
        if isinstance(search, Ascent):
            path = torch.stack(
                search.walk(clouds, plan, search.first_locations(clouds, plan.size, generator), generator)
            )
        elif search is None or isinstance(search, Search):
            path = (search or Search()).path(clouds, slicing, generator)
        else:
            raise ValueError(f"search must be a Search or an Ascent, got {search!r}")
    # Fresh directions: those that chose the locations would flatter them.
    directions = plan.draw(path[-1], generator)
    each = costs(clouds, directions)
    value = checks.representable((each * plan.shares).sum())
    return Estimate(value, directions, each, path, slicing.weights, sampled=plan.spread is not None)

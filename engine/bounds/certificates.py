"""Certificates from a held-out sample. They hold for any model, and need no Lipschitz constant.

The sample must be i.i.d. and must have chosen nothing about the model, whose output must lie in the data's domain.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine.bounds.bound import Bound, check_delta, check_positive
from engine.bounds.statistics import Losses, Transport
from engine.transport import transport_cost

BLOCK_SIZE = 1000

# A float32 point that was projected on the domain can lie outside it by a rounding error.
_ROUNDING = 1e-5


def reconstruction_certificate(losses: ArrayLike, diameter: float, delta: float = 0.05) -> Bound:
    """A bound on the expected loss on new data, from one unsquared loss ‖x − g(z)‖ for each held-out point.

    >>> round(reconstruction_certificate([0.1, 0.2] * 500, diameter=1).value, 4)
    0.1629
    """
    return certify_losses(summarise_losses(losses, diameter), diameter, delta)


def wasserstein_certificate(
    held_out: ArrayLike, generated: ArrayLike, diameter: float, delta: float = 0.05, block_size: int = BLOCK_SIZE
) -> Bound:
    """A bound on W1(data, model), from held-out points and as many points drawn i.i.d. from the model.

    Draw them independently of the held-out points and of each other: not by component, and in no sorted order.
    """
    return certify_transport(summarise_transport(held_out, generated, diameter, block_size), diameter, delta)


def certify_losses(losses: Losses, diameter: float, delta: float) -> Bound:
    """The empirical Bernstein bound (Maurer and Pontil, 2009)."""
    check_delta(delta)
    check_positive(diameter=diameter)
    price = math.log(2 / delta)
    terms = {
        "loss": losses.mean,
        "sampling": math.sqrt(2 * losses.variance * price / losses.n),
        "confidence": 7 * diameter * price / (3 * (losses.n - 1)),
    }
    return Bound(terms, {"sampling": delta}, diameter, losses.model_dump() | {"diameter": diameter, "risk": delta})


def certify_transport(transport: Transport, diameter: float, delta: float) -> Bound:
    """W1 is convex, so a block overestimates it on average (Jensen). Each of the 2n points moves the mean over the
    blocks by at most Δ/n, so that mean is rarely far below its own average (McDiarmid)."""
    check_delta(delta)
    check_positive(diameter=diameter)
    terms = {"transport": transport.mean, "sampling": diameter * math.sqrt(math.log(1 / delta) / transport.n)}
    return Bound(terms, {"sampling": delta}, diameter, transport.model_dump() | {"diameter": diameter, "risk": delta})


def summarise_losses(losses: ArrayLike, diameter: float | None) -> Losses:
    losses = np.asarray(losses, dtype=float)
    if losses.ndim != 1 or losses.size < 2:
        raise ValueError(f"losses needs one value for each of at least 2 points, but has the shape {losses.shape}")
    _check_distances(losses, diameter, "losses")
    return Losses(n=losses.size, mean=losses.mean(), variance=losses.var(ddof=1))


def summarise_transport(
    held_out: ArrayLike, generated: ArrayLike, diameter: float | None, block_size: int = BLOCK_SIZE
) -> Transport:
    """Cuts both sets into equal blocks of at most `block_size` points, and transports block to block."""
    held_out, generated = np.asarray(held_out), np.asarray(generated)
    if held_out.shape != generated.shape or held_out.ndim == 0 or held_out.size == 0:
        raise ValueError(
            f"held_out and generated need the same shape, and points: they have {held_out.shape} and {generated.shape}"
        )
    distances = []
    for block in equal_blocks(len(held_out), block_size):
        costs = _distances(held_out[block], generated[block])
        _check_distances(costs, diameter, "the distances between held_out and generated")
        distances.append(transport_cost(costs))
    return Transport(n=len(distances) * len(costs), mean=sum(distances) / len(distances), block_size=len(costs))


def equal_blocks(n: int, most: int) -> list[slice]:
    """As few equal blocks of at most `most` points as hold n points, but for a remainder of less than one a block."""
    check_positive(block_size=most)
    count = math.ceil(n / most)
    size = n // count
    return [slice(start, start + size) for start in range(0, count * size, size)]


def _distances(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x.reshape(len(x), -1).astype(float), y.reshape(len(y), -1).astype(float)
    x, y = x - x[0], y - x[0]  # Far from the origin the expansion of the square would cancel.
    return np.sqrt(np.maximum((x**2).sum(1)[:, None] + (y**2).sum(1) - 2 * x @ y.T, 0))


def _check_distances(distances: np.ndarray, diameter: float | None, name: str) -> None:
    if not np.isfinite(distances).all() or distances.min() < 0:
        raise ValueError(f"{name} must be finite and not negative")
    if diameter is not None and distances.max() > diameter * (1 + _ROUNDING):
        raise ValueError(
            f"{name} reach {distances.max():.4g}, more than the diameter {diameter:.4g}: "
            "keep the data and the decoder's output in the domain, and do not square the distances"
        )

"""Giving all columns the same spread, and what that does to β."""

from dataclasses import dataclass, replace

import numpy as np

from engine.discrepancy import slice_terms
from engine.readers.names import quote
from engine.readers.pairs import Pair

PROBE_ROWS, PROBE_DIRECTIONS = 2_000, 64


@dataclass(frozen=True)
class Scaling:
    spreads: np.ndarray  # each column's standard deviation over both clouds
    gw_share: float  # of β·GW in SFG, in the files' own units
    rescaled_gw_share: float

    def describe(self, columns: tuple[str, ...], beta: float, rescaled: bool) -> str:
        varying = np.flatnonzero(self.spreads)
        if not len(varying):
            return "No column varies, so there is nothing to rescale."
        narrow, wide = (varying[pick(self.spreads[varying])] for pick in (np.argmin, np.argmax))
        spreads = (
            f"from {self.spreads[narrow]:.3g} in {quote(columns[narrow])} "
            f"to {self.spreads[wide]:.3g} in {quote(columns[wide])}"
        )
        if rescaled:
            first = f"Each column was divided by its spread, which ran {spreads}."
        elif self.spreads[wide] > 3 * self.spreads[narrow]:
            first = f"Nothing was rescaled. Spreads run {spreads}, so the wide columns decide the result."
        else:
            first = "Nothing was rescaled."
        return (
            f"{first} Rescaling changes what β does, as W grows with the square of the units and GW with their "
            f"fourth power: at β = {beta:g}, GW makes up {_percent(self.gw_share)} of SFG in the files' units, "
            f"and {_percent(self.rescaled_gw_share)} with every spread set to 1."
        )


def measure_scaling(pair: Pair, beta: float) -> Scaling:
    rng = np.random.default_rng(0)
    spreads = _spreads(pair)
    x, x_weights = _some_rows(pair.x, pair.x_weights, rng)
    y, y_weights = _some_rows(pair.y, pair.y_weights, rng)
    probe = Pair(x, y, pair.columns, x_weights, y_weights)
    directions = rng.standard_normal((PROBE_DIRECTIONS, len(spreads)))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return Scaling(spreads, _gw_share(probe, directions, beta), _gw_share(rescale(probe, spreads), directions, beta))


def rescale(pair: Pair, spreads: np.ndarray) -> Pair:
    """One divisor serves both clouds: scaling each by its own would hide a difference of spread."""
    divisors = np.where(spreads > 0, spreads, 1)
    return replace(pair, x=pair.x / divisors, y=pair.y / divisors)


def _spreads(pair: Pair) -> np.ndarray:
    clouds = ((pair.x, pair.x_weights), (pair.y, pair.y_weights))
    masses = np.concatenate([np.ones(len(points)) if w is None else w / w.mean() for points, w in clouds])
    pooled = np.concatenate([pair.x, pair.y])
    pooled -= pooled[masses.argmax()].copy()  # a constant column becomes exactly zero
    pooled -= masses @ pooled / len(pooled)
    return np.sqrt(masses @ np.square(pooled, out=pooled) / len(pooled))


def _some_rows(
    points: np.ndarray, weights: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    if len(points) <= PROBE_ROWS:
        return points, weights
    return points[rng.choice(len(points), PROBE_ROWS, p=None if weights is None else weights / weights.sum())], None


def _gw_share(pair: Pair, directions: np.ndarray, beta: float) -> float:
    w, gw = slice_terms(pair.x, pair.y, directions, x_weights=pair.x_weights, y_weights=pair.y_weights)
    costs, order = ((1 - beta) * w + beta * gw).min(0)
    return (beta * gw.gather(0, order[None]).sum() / costs.sum()).nan_to_num().item()


def _percent(share: float) -> str:
    return "over 99%" if 0.99 < share < 1 else "under 1%" if 0 < share < 0.01 else f"{share:.0%}"

"""The discrepancies over κ, over β, and over both."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from cachetools.func import lru_cache

from engine.directions.families import FAMILIES
from engine.discrepancy import Ascent, VonMisesFisher
from engine.discrepancy.angles import angle_table, log_sphere_area
from engine.explore.landscape import (
    MIXTURE_NAMES,
    SINGLE_NAMES,
    Reading,
    estimate,
    has_grid,
    limits,
    sampled,
    spherical,
)
from engine.explore.scene import Scene

LEAST_KAPPA, MOST_KAPPA = 0.1, 1e4
KAPPAS = tuple(np.geomspace(LEAST_KAPPA, MOST_KAPPA, 11).tolist())
FINE_KAPPAS = tuple(np.geomspace(LEAST_KAPPA, MOST_KAPPA, 41).tolist())
BETAS = tuple(np.linspace(0, 1, 6).round(2).tolist())
FINE_BETAS = tuple(np.linspace(0, 1, 21).round(2).tolist())
PAPERS_ASCENT = Ascent(steps=10)


@dataclass(frozen=True)
class Curve:
    at: np.ndarray
    values: np.ndarray
    errors: np.ndarray

    @classmethod
    def of(cls, at: tuple[float, ...], readings: Iterable[Reading]) -> "Curve":
        values, errors = np.array([reading[:2] for reading in readings]).T
        return cls(np.array(at), values, errors)


@dataclass(frozen=True)
class OverKappa:
    sfg: Reading
    max_sfg: Reading
    maxima: dict[str, Curve]
    """SSFG and PSSFG."""
    estimates: dict[str, Curve]
    """Those two at their best location, from `n_projections` directions."""
    lower: Curve
    upper: Curve
    """The paper's inequality for SSFG, exp(∓κ)·c·SFG."""


@lru_cache(maxsize=128)
def over_kappa(scene: Scene, beta: float = 0.1, n_projections: int = 50) -> OverKappa:
    low, high = limits(scene, beta)
    kappas = FINE_KAPPAS if has_grid(scene) else KAPPAS
    maxima, estimates = {}, {}
    for family in FAMILIES:
        name = SINGLE_NAMES[family]
        maxima[name] = Curve.of(kappas, (spherical(scene, beta, family, kappa) for kappa in kappas))
        singles = (sampled(scene, beta, family, kappa, n_projections) for kappa in KAPPAS)
        estimates[name] = Curve.of(KAPPAS, map(Reading.of, singles))
    # exp(κ)·c is vMF's density at its mode against the uniform one, and exp(−κ)·c that at the opposite point.
    tables = (angle_table(VonMisesFisher.log_kernel, scene.dimension, kappa) for kappa in FINE_KAPPAS)
    log_peak = log_sphere_area(scene.dimension) - np.array([table.log_normaliser for table in tables])
    lower, upper = (
        Curve.of(FINE_KAPPAS, map(Reading, low.value * np.exp(log_ratio.clip(max=30))))
        for log_ratio in (log_peak - 2 * np.array(FINE_KAPPAS), log_peak)
    )
    return OverKappa(low, high, maxima, estimates, lower, upper)


@lru_cache(maxsize=128)
def over_beta(scene: Scene, kappa: float = 10.0) -> dict[str, Curve]:
    """SFG, max-SFG, SSFG and PSSFG."""
    betas = FINE_BETAS if has_grid(scene) else BETAS
    lows, highs = zip(*(limits(scene, beta) for beta in betas), strict=True)
    between = {
        SINGLE_NAMES[family]: Curve.of(betas, (spherical(scene, beta, family, kappa) for beta in betas))
        for family in FAMILIES
    }
    return {"sfg": Curve.of(betas, lows), **between, "max_sfg": Curve.of(betas, highs)}


def mixtures_over_kappa(
    scene: Scene, beta: float = 0.1, n_components: int = 5, n_projections: int = 50
) -> dict[str, Curve]:
    return _mixtures(scene, KAPPAS, tuple((beta, kappa) for kappa in KAPPAS), n_components, n_projections)


def mixtures_over_beta(
    scene: Scene, kappa: float = 10.0, n_components: int = 5, n_projections: int = 50
) -> dict[str, Curve]:
    return _mixtures(scene, BETAS, tuple((beta, kappa) for beta in BETAS), n_components, n_projections)


@lru_cache(maxsize=256)
def _mixtures(
    scene: Scene, at: tuple[float, ...], places: tuple[tuple[float, float], ...], n_components: int, n_projections: int
) -> dict[str, Curve]:
    """MSSFG and MPSSFG after the paper's ascent, at each (β, κ) of `places`."""

    def reading(family: str, beta: float, kappa: float) -> Reading:
        return Reading.of(estimate(scene, beta, family, kappa, n_components, n_projections, PAPERS_ASCENT))

    return {MIXTURE_NAMES[family]: Curve.of(at, (reading(family, *place) for place in places)) for family in FAMILIES}


@dataclass(frozen=True)
class Map:
    family: str
    kappas: np.ndarray
    betas: np.ndarray
    values: np.ndarray
    """(β, κ)."""


@lru_cache(maxsize=32)
def kappa_beta_map(scene: Scene, family: str = "vmf") -> Map:
    kappas, betas = (FINE_KAPPAS[::2], FINE_BETAS) if has_grid(scene) else (KAPPAS, BETAS)
    values = [[spherical(scene, beta, family, kappa).value for kappa in kappas] for beta in betas]
    return Map(family, np.array(kappas), np.array(betas), np.array(values))

"""The two families, and the concentrations at which they are compared."""

from engine.discrepancy import PowerSpherical, SphericalDistribution, VonMisesFisher
from engine.discrepancy.angles import angle_table

FAMILIES: dict[str, type[SphericalDistribution]] = {"vmf": VonMisesFisher, "ps": PowerSpherical}


def mean_cosine(family: str, kappa: float, dimension: int) -> float:
    """E[ε·θ]: 0 for uniform directions, 1 for a point."""
    if family == "ps" or kappa == 0:
        return kappa / (kappa + dimension - 1)
    return angle_table(FAMILIES[family].log_kernel, dimension, kappa).mean_cosine


def concentrations(kappa: float, dimension: int, same_spread: bool) -> dict[str, float]:
    """Each family's κ. With `same_spread`, that of power spherical gives it the E[ε·θ] of vMF(κ).

    >>> round(concentrations(1000.0, 3, same_spread=True)["ps"])
    1998
    """
    if not same_spread:
        return {"vmf": kappa, "ps": kappa}
    cosine = max(mean_cosine("vmf", kappa, dimension), 0.0)
    return {"vmf": kappa, "ps": (dimension - 1) * cosine / (1 - cosine)}

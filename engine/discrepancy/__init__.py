"""Sliced fused Gromov-Wasserstein discrepancies between two point clouds. `discrepancies.py` defines the six."""

from .ascent import Ascent
from .discrepancies import max_sfg, mpssfg, mssfg, pssfg, sfg, ssfg
from .distributions import PowerSpherical, SphericalDistribution, SphericalMixture, VonMisesFisher
from .estimate import Estimate
from .losses import MaxSFGLoss, MPSSFGLoss, MSSFGLoss, PSSFGLoss, SFGLoss, SlicedLoss, SSFGLoss
from .search import Search
from .slices import slice_costs, slice_pairs, slice_terms

__all__ = [
    "Ascent",
    "Estimate",
    "MPSSFGLoss",
    "MSSFGLoss",
    "MaxSFGLoss",
    "PSSFGLoss",
    "PowerSpherical",
    "SFGLoss",
    "SSFGLoss",
    "Search",
    "SlicedLoss",
    "SphericalDistribution",
    "SphericalMixture",
    "VonMisesFisher",
    "max_sfg",
    "mpssfg",
    "mssfg",
    "pssfg",
    "sfg",
    "slice_costs",
    "slice_pairs",
    "slice_terms",
    "ssfg",
]

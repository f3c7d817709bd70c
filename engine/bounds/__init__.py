"""PAC-Bayes bounds and held-out certificates for autoencoders.

What is exported here is arithmetic and loads no torch. `engine.bounds.measure` gets the statistics of a model,
`engine.bounds.lipschitz` proves its constants, and `engine.bounds.recording` does both for a run.
"""

from engine.bounds.bound import Bound
from engine.bounds.certificates import reconstruction_certificate, wasserstein_certificate
from engine.bounds.published import generation_bound, lambda_grid, reconstruction_bound, regeneration_bound
from engine.bounds.report import Claim, Report, Settings, claims
from engine.bounds.statistics import Bounded, VaeSummary
from engine.bounds.theorem import bounded_moment, conditional_bound, manifold_moment
from engine.data.spec import Manifold

__all__ = [
    "Bound",
    "Bounded",
    "Claim",
    "Manifold",
    "Report",
    "Settings",
    "VaeSummary",
    "bounded_moment",
    "claims",
    "conditional_bound",
    "generation_bound",
    "lambda_grid",
    "manifold_moment",
    "reconstruction_bound",
    "reconstruction_certificate",
    "regeneration_bound",
    "wasserstein_certificate",
]

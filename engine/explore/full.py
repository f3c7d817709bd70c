"""The distances that slicing stands in for, from POT."""

import numpy as np
import ot
from cachetools.func import lru_cache

from engine.explore.curves import BETAS, Curve
from engine.explore.landscape import Reading
from engine.explore.scene import Scene
from engine.transport import transport_cost

SOLVER_STEPS = 30


def squared_wasserstein(x: np.ndarray, y: np.ndarray) -> float:
    return transport_cost(ot.dist(x.astype(float), y.astype(float)))


@lru_cache(maxsize=32)
def full_fgw(scene: Scene) -> Curve:
    """(1 − β)·W + β·GW over β, in the clouds' own space, under the best coupling found.

    The problem is not convex, so each β starts from the optimal transport, from no preference, and from the pairing
    of the points by their rows, which is the right one for a turned or mirrored copy.
    """
    x, y = (cloud.astype(float) for cloud in scene.clouds())
    between, within_x, within_y, even = ot.dist(x, y), ot.dist(x), ot.dist(y), ot.unif(scene.n)
    starts = ot.emd(even, even, between), np.outer(even, even), np.diag(even)

    def solve(beta: float, start: np.ndarray) -> float:
        options = {"alpha": beta, "symmetric": True, "G0": start, "max_iter": SOLVER_STEPS, "log": True}
        return ot.gromov.fused_gromov_wasserstein(between, within_x, within_y, even, even, **options)[1]["fgw_dist"]

    return Curve.of(BETAS, (Reading(max(0.0, min(solve(beta, start) for start in starts))) for beta in BETAS))

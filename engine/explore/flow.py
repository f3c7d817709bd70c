"""A race: each discrepancy's gradient moves x onto y, and the exact Wasserstein distance keeps the score."""

from dataclasses import dataclass

import numpy as np
import torch
from cachetools.func import lru_cache

from engine.discrepancy import MaxSFGLoss, MPSSFGLoss, MSSFGLoss, PSSFGLoss, SFGLoss, SSFGLoss
from engine.explore.full import squared_wasserstein
from engine.explore.scene import Scene
from engine.randomness import stream

STEPS, STEPS_A_FRAME = 120, 4
FIRST_MOVE, LAST_MOVE = 0.07, 0.015
"""As shares of the distance at the start."""
ASCENT_STEPS = 2


@dataclass(frozen=True)
class Flow:
    steps: np.ndarray
    target: np.ndarray
    frames: dict[str, np.ndarray]
    """For each discrepancy, (frames, n, 2): x in the scene's plane."""
    distances: dict[str, np.ndarray]
    """For each discrepancy, the 2-Wasserstein distance to y at each frame."""


@lru_cache(maxsize=16)
def flow(scene: Scene, beta: float = 0.1, kappa: float = 10.0, n_components: int = 5, n_projections: int = 50) -> Flow:
    """All six move the points equally far at each step, in root mean square, so that only their headings compete."""
    options: dict = {
        "beta": beta,
        "kappa": kappa,
        "n_projections": n_projections,
        "steps": ASCENT_STEPS,
        "restart": True,
    }
    losses = {
        "sfg": SFGLoss(beta=beta, n_projections=n_projections),
        "ssfg": SSFGLoss(**options),
        "mssfg": MSSFGLoss(n_components=n_components, **options),
        "max_sfg": MaxSFGLoss(beta=beta, steps=ASCENT_STEPS, restart=True),
        "pssfg": PSSFGLoss(**options),
        "mpssfg": MPSSFGLoss(n_components=n_components, **options),
    }
    trails = {name: _descend(scene, loss) for name, loss in losses.items()}
    plane, y = scene.plane(), scene.clouds()[1]
    return Flow(
        np.arange(0, STEPS + 1, STEPS_A_FRAME),
        plane.y,
        {name: (trail @ plane.basis.T).astype(np.float32) for name, trail in trails.items()},
        {name: np.sqrt([squared_wasserstein(x, y) for x in trail]) for name, trail in trails.items()},
    )


def _descend(scene: Scene, loss: torch.nn.Module) -> np.ndarray:
    x, y = map(torch.from_numpy, scene.clouds())
    generator, trail = stream(scene.seed, "flow"), [x]
    for move in np.geomspace(FIRST_MOVE, LAST_MOVE, STEPS) * squared_wasserstein(*scene.clouds()) ** 0.5:
        moving = trail[-1].detach().requires_grad_()
        (gradient,) = torch.autograd.grad(loss(moving, y, generator=generator), moving)
        trail.append(trail[-1] - move * scene.n**0.5 * gradient / gradient.norm().clamp(min=1e-12))
    return torch.stack(trail[::STEPS_A_FRAME]).numpy()

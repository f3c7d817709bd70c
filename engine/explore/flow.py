"""A race: each discrepancy's gradient moves x onto y, and the exact Wasserstein distance keeps the score."""

from dataclasses import dataclass
from typing import Any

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


def flow(scene: Scene, beta: float = 0.1, kappa: float = 10.0, n_components: int = 5, n_projections: int = 50) -> Flow:
    """All six move the points equally far at each step, in root mean square, so that only their headings compete."""
    climbing = {"beta": beta, "steps": ASCENT_STEPS, "restart": True}
    spherical = {**climbing, "kappa": kappa, "n_projections": n_projections}
    racers = {
        "sfg": _race(scene, SFGLoss, beta=beta, n_projections=n_projections),
        "ssfg": _race(scene, SSFGLoss, **spherical),
        "mssfg": _race(scene, MSSFGLoss, n_components=n_components, **spherical),
        "max_sfg": _race(scene, MaxSFGLoss, **climbing),
        "pssfg": _race(scene, PSSFGLoss, **spherical),
        "mpssfg": _race(scene, MPSSFGLoss, n_components=n_components, **spherical),
    }
    frames, distances = (dict(zip(racers, part, strict=True)) for part in zip(*racers.values(), strict=True))
    return Flow(np.arange(0, STEPS + 1, STEPS_A_FRAME), scene.plane().y, frames, distances)


@lru_cache(maxsize=256)
def _race(scene: Scene, loss: type[torch.nn.Module], **settings: Any) -> tuple[np.ndarray, np.ndarray]:
    """One racer's frames and distances. Each is kept apart, so a new setting reruns only those that it affects."""
    trail, y = _descend(scene, loss(**settings)), scene.clouds()[1]
    return (trail @ scene.plane().basis.T).astype(np.float32), np.sqrt([squared_wasserstein(x, y) for x in trail])


def _descend(scene: Scene, loss: torch.nn.Module) -> np.ndarray:
    x, y = map(torch.from_numpy, scene.clouds())
    generator, trail = stream(scene.seed, "flow"), [x]
    for move in np.geomspace(FIRST_MOVE, LAST_MOVE, STEPS) * squared_wasserstein(*scene.clouds()) ** 0.5:
        moving = trail[-1].detach().requires_grad_()
        (gradient,) = torch.autograd.grad(loss(moving, y, generator=generator), moving)
        trail.append(trail[-1] - move * scene.n**0.5 * gradient / gradient.norm().clamp(min=1e-12))
    return torch.stack(trail[::STEPS_A_FRAME]).numpy()

"""The default search for a maximum: many starts, of which fewer and fewer climb, on more and more directions."""

from dataclasses import dataclass
from functools import partial

import torch
from torch import Generator, Tensor

from . import checks, sphere
from .angles import Spread
from .ascent import Sampler, climb, mirrored, themselves
from .clouds import Clouds
from .slices import costs
from .slicing import Slicing
from .starts import informed_starts

RANDOM_CANDIDATES = 32
"""For each start."""
FIRST_STRIDE = 0.15


@dataclass(frozen=True)
class Search:
    """Climbs from the best `starts` of many candidates until a step gains less than `tolerance` of the value.

    No ascent can prove that its peak is the highest. More starts make it likelier.
    """

    starts: int = 16
    tolerance: float = 1e-3
    max_steps: int = 100

    def __post_init__(self) -> None:
        checks.count(self.starts, "starts")
        checks.number(self.tolerance, "tolerance", 0, 1)
        checks.count(self.max_steps, "max_steps")

    def path(self, clouds: Clouds, slicing: Slicing, generator: Generator | None) -> Tensor:
        """(steps + 1, k, d): the winning climb of each component. Components of equal κ share theirs."""
        random = sphere.uniform_directions(RANDOM_CANDIDATES * self.starts, clouds.shift, generator)
        heights = checks.representable(costs(clouds, random))
        informed = informed_starts(clouds, generator)
        candidates = torch.cat([informed, random])
        candidates = _upright(candidates[_best_apart(candidates, torch.cat([costs(clouds, informed), heights]), self.starts, 0.98)])
        peaks, heights = self._climb(clouds, [start[None] for start in candidates], themselves, FIRST_STRIDE, self.max_steps)
        best = {}
        for kappa in dict.fromkeys(slicing.kappas):
            spread = Slicing(slicing.family, (kappa,)).spread(clouds.shift)
            if spread is None:
                best[kappa] = peaks[int(heights.argmax())]
            else:
                others = [start[None] for start in _upright(informed)]
                best[kappa] = self._smoothed_peak(clouds, spread, peaks + others, generator)
        steps = torch.arange(max(map(len, best.values())), device=random.device)
        return torch.stack([best[kappa][steps.clamp(max=len(best[kappa]) - 1)] for kappa in slicing.kappas], 1)

    def _smoothed_peak(self, clouds: Clouds, spread: Spread, paths: list[Tensor], generator: Generator | None) -> Tensor:
        def around(pairs: int, locations: Tensor) -> Tensor:
            uniform, noise = sphere.even_noise(pairs, locations, generator)
            return mirrored(spread, locations, uniform[:, None], noise[:, None])

        def best(paths: list[Tensor], count: int, pairs: int, closest: float) -> list[Tensor]:
            ends = torch.stack([path[-1] for path in paths])
            directions = around(pairs, ends)
            heights = costs(clouds, directions.flatten(0, 1)).view(directions.shape[:2]).mean(0)
            return [paths[index] for index in _best_apart(ends, heights, count, closest)]

        paths = [paths[i] for i in _best_apart(torch.stack([p[-1] for p in paths]), -torch.arange(len(paths)), len(paths), 0.995)]
        for count, judge, pairs, stride, steps in ROUNDS:
            paths = best(paths, count, judge, 0.95)
            paths = paths + self._climb(clouds, paths, partial(around, pairs), stride, steps)[0]
        return best(paths, 1, FINAL, 1)[0]

    def _climb(self, clouds: Clouds, paths: list[Tensor], sampler: Sampler, stride: float, most: int) -> tuple[list[Tensor], Tensor]:
        trail, values = [torch.stack([path[-1] for path in paths])], []
        for step in climb(clouds, trail[0], sampler, stride):
            trail.append(step.locations)
            values.append(step.values)
            gains = step.strides[:, 0] * torch.linalg.vector_norm(step.slopes, dim=1)
            if len(values) == most or (step.values * (1 + 10 * gains)).max() <= step.values.max() * (1 + 10 * self.tolerance) and len(values) > 5 and gains[step.values.argmax()] < self.tolerance:
                break
        heights, ends = torch.stack(values).max(0)
        if sampler is not themselves:
            ends[:] = len(values)
        stacked = torch.stack(trail, 1)
        return [torch.cat([path, stacked[i, 1 : end + 1]]) for i, (path, end) in enumerate(zip(paths, ends.tolist()))], heights


ROUNDS = [(4, 32, 16, 0.2, 12), (2, 64, 64, 0.1, 10)]
FINAL = 256


def _best_apart(directions: Tensor, heights: Tensor, count: int, closest: float) -> list[int]:
    """The highest directions, passing over any whose cosine with a higher one is above `closest`."""
    remaining, chosen = heights.argsort(descending=True, stable=True).to(directions.device), []
    while len(remaining) and len(chosen) < count:
        best, remaining = remaining[0], remaining[1:]
        chosen.append(int(best))
        remaining = remaining[(directions[remaining] * directions[best]).sum(1).abs() <= closest]
    return chosen


def _upright(directions: Tensor) -> Tensor:
    """f(θ) = f(−θ). Settling the sign makes the search the same for (x, y) as for (y, x)."""
    return directions * directions.gather(1, directions.abs().argmax(1, keepdim=True)).sign()

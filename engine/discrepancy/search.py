"""The default search for a maximum: many starts, of which fewer and fewer climb, on more and more directions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Generator, Tensor

from . import checks, sphere
from .angles import Spread
from .ascent import Sampler, climb, mirrored, themselves
from .clouds import Clouds
from .narrowing import narrowed
from .slicing import Slicing
from .starts import informed_starts
from .sweep import costs

RANDOM_CANDIDATES_PER_START = 32
SAME_PEAK = 0.98
"""The cosine above which two directions count as one start."""
# Rounds for the mean cost about a location: (starts for each climber, mirrored pairs a step, first stride, steps).
ROUNDS = ((4, 12, 0.25, 10), (8, 48, 0.12, 8))
FIRST_ROUND_TOLERANCE = 0.02
"""The first round alone comes this close."""
PEAK_STRIDE = 0.12
# A race starts on this many mirrored pairs for each location, and ends at the latest on so many for all together.
FIRST_RACE_PAIRS, MOST_RACE_PAIRS = 8, 8192
RACE_ERRORS = 2.5
OUT_OF_REACH = 0.25
"""A location that is lower than the best by this share is not climbed from."""

Path = Tensor
"""(steps + 1, d): where a location has been."""


@dataclass(frozen=True)
class Search:
    """Climbs from the best `starts` of many candidates, to within about `tolerance` of the highest peak that they find.

    No ascent can prove that its peak is the highest there is. More starts make it likelier.
    """

    starts: int = 16
    tolerance: float = 0.005
    max_steps: int = 100

    def __post_init__(self) -> None:
        checks.count(self.starts, "starts")
        checks.number(self.tolerance, "tolerance", 1e-6, 1)
        checks.count(self.max_steps, "max_steps")

    def path(self, clouds: Clouds, slicing: Slicing, generator: Generator | None) -> Tensor:
        """(steps + 1, k, d): the winning climb of each component. Components of equal κ share theirs."""
        narrow = narrowed(clouds, generator)
        path = self._path(narrow, slicing, generator)
        return path if narrow is clouds else sphere.unit(path.double())

    def _path(self, clouds: Clouds, slicing: Slicing, generator: Generator | None) -> Tensor:
        random = sphere.uniform_directions(RANDOM_CANDIDATES_PER_START * self.starts, clouds.like, generator)
        random_costs = checks.representable(costs(clouds, random))
        informed = _upright(informed_starts(clouds, generator))
        candidates = torch.cat([informed, random])
        ranking = torch.cat([checks.representable(costs(clouds, informed)), random_costs]).argsort(descending=True)
        peaks = self._peaks(clouds, _apart(list(candidates[ranking, None]), self.starts))

        best = dict.fromkeys(slicing.kappas, peaks[0])
        for kappa in best:
            if spread := Slicing(slicing.family, (kappa,)).spread(clouds.like):
                best[kappa] = self._smoothed_peak(clouds, spread, peaks + list(informed[:, None]), generator)
        steps = torch.arange(max(map(len, best.values())), device=random.device)
        return torch.stack([best[kappa][steps.clamp(max=len(best[kappa]) - 1)] for kappa in slicing.kappas], 1)

    def _peaks(self, clouds: Clouds, starts: list[Path]) -> list[Path]:
        """Climbs f itself. Each path ends at its highest point, and the highest path comes first."""
        trail, values = [_ends(starts)], []
        for step in climb(clouds, trail[0], themselves, PEAK_STRIDE):
            trail.append(step.locations)
            values.append(step.values)
            # What twenty more steps like this one would reach.
            promise = step.values * (1 + 20 * step.strides[:, 0] * torch.linalg.vector_norm(step.slopes, dim=1))
            if len(values) == self.max_steps or promise.max() <= step.values.max() * (1 + self.tolerance):
                break
        heights, ends = torch.stack(values).max(0)
        paths = torch.stack(trail, 1)
        return [paths[index, : ends[index] + 1] for index in heights.argsort(descending=True, stable=True)]

    def _smoothed_peak(self, clouds: Clouds, spread: Spread, paths: list[Path], generator: Generator | None) -> Path:
        """Climbs the mean of f about a location. A noisy climb can lose height, so its start stays in the race."""

        def around(pairs: int, locations: Tensor) -> Tensor:
            uniform, noise = sphere.even_noise(pairs, locations, generator)
            return mirrored(spread, locations, uniform[:, None], noise[:, None])

        paths = _apart(paths, len(paths))
        for starts_each, pairs, stride, steps in ROUNDS[: 1 if self.tolerance >= FIRST_ROUND_TOLERANCE else None]:
            climbers = max(1, self.starts // starts_each)
            paths = _apart(self._race(clouds, paths, around, climbers), climbers)
            paths += _extended(clouds, paths, partial(around, pairs), stride, min(steps, self.max_steps))
        return self._race(clouds, paths, around, 1)[0]

    def _race(
        self, clouds: Clouds, paths: list[Path], around: Callable[[int, Tensor], Tensor], places: int
    ) -> list[Path]:
        """Best first, without those out of reach. Common random numbers are doubled until the places are settled."""
        heights = clouds.like.new_empty(0, len(paths), dtype=torch.float64)
        beaten: list[Path] = []
        while True:
            pairs = max(FIRST_RACE_PAIRS, len(heights))
            fresh = costs(clouds, around(pairs, _ends(paths)).flatten(0, 1)).view(2, pairs, -1).mean(0)
            heights = torch.cat([heights, fresh])
            order = heights.mean(0).argsort(descending=True, stable=True)
            heights, paths = heights[:, order], [paths[index] for index in order]
            leads = (heights - heights[:, :1]) / heights[:, 0].mean()
            # f has heavy tails, so a spread taken from few pairs is often too small.
            errors = RACE_ERRORS * (1 + 2 * FIRST_RACE_PAIRS / len(leads))
            best_case = (leads.mean(0) + errors * leads.std(0) / len(leads) ** 0.5).tolist()
            hopeful = [0] + [index for index, lead in enumerate(best_case) if lead > self.tolerance]
            beaten[:0] = [
                path for index, path in enumerate(paths) if index and -OUT_OF_REACH < best_case[index] <= self.tolerance
            ]
            heights, paths = heights[:, hopeful], [paths[index] for index in hopeful]
            if len(paths) <= places or heights.numel() >= MOST_RACE_PAIRS:
                return paths + beaten


def _extended(clouds: Clouds, paths: list[Path], sampler: Sampler, stride: float, steps: int) -> list[Path]:
    ascent = climb(clouds, _ends(paths), sampler, stride)
    further = torch.stack([next(ascent).locations for _ in range(steps)], 1)
    return [torch.cat(parts) for parts in zip(paths, further, strict=True)]


def _ends(paths: list[Path]) -> Tensor:
    return torch.stack([path[-1] for path in paths])


def _apart(paths: list[Path], count: int) -> list[Path]:
    """The first `count` paths that do not end where an earlier one does."""
    ends = _ends(paths)
    remaining = torch.arange(len(paths), device=ends.device)
    chosen: list[Path] = []
    while len(remaining) and len(chosen) < count:
        first, remaining = remaining[0], remaining[1:]
        chosen.append(paths[first])
        remaining = remaining[(ends[remaining] * ends[first]).sum(1).abs() <= SAME_PEAK]
    return chosen


def _upright(directions: Tensor) -> Tensor:
    """f(θ) = f(−θ). Settling the sign makes the search the same for (x, y) as for (y, x)."""
    return directions * directions.gather(1, directions.abs().argmax(1, keepdim=True)).sign()

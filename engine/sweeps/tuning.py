"""Choosing `reg_weight` on validation data, with the same number of tries for every model."""

import math
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field

_MOST_WEIGHT = 1e6


class Trial(BaseModel):
    """A weight, and how its run did on validation data. One that diverged has no figures."""

    reg_weight: float
    distance: float | None = None
    reconstruction: float | None = None


class Tuning(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0, lt=2**32)
    tries: int = Field(default=5, ge=3, le=12)
    factor: float = Field(default=4.0, ge=1.5, le=100)

    def next_weight(self, start: float, trials: Sequence[Trial]) -> float:
        """Steps outwards by `factor` while the best weight is at an edge, and else halves a gap beside the best."""
        if not trials:
            return start
        ranked = sorted(trials, key=lambda trial: trial.reg_weight)
        chosen = best(ranked)
        place, weight = ranked.index(chosen), chosen.reg_weight
        if place == 0:
            return _rounded(weight / self.factor)
        if place == len(ranked) - 1:
            return _rounded(min(weight * self.factor, _MOST_WEIGHT))

        def promise(neighbour: Trial) -> tuple[float, float]:
            return round(abs(math.log(neighbour.reg_weight / weight)), 1), -_score(neighbour)

        return _rounded(math.sqrt(weight * max(ranked[place - 1], ranked[place + 1], key=promise).reg_weight))


def best(trials: Sequence[Trial]) -> Trial:
    """If all diverged, the least weight."""
    return min(trials, key=lambda trial: (_score(trial), trial.reg_weight))


def is_at_edge(trials: Sequence[Trial]) -> bool:
    """Whether a better weight may lie beyond those tried."""
    weights = [trial.reg_weight for trial in trials]
    return best(trials).reg_weight in (min(weights), max(weights))


def _score(trial: Trial) -> float:
    return math.inf if trial.distance is None else trial.distance


def _rounded(weight: float) -> float:
    return float(f"{weight:.3g}")

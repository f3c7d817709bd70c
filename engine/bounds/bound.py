"""What every bound returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Quantity = Literal["reconstruction", "regeneration", "generation"]
Method = Literal["held-out", "pac-bayes-bounded", "pac-bayes-manifold"]


@dataclass(frozen=True)
class Bound:
    """An upper bound, as the sum of its named `terms`.

    `risks` gives the probability of each way in which it may be wrong, `symbols` the numbers that went into its
    formula, and `diameter` the most that the bounded quantity can be, if there is such a limit.
    """

    terms: Mapping[str, float]
    risks: Mapping[str, float]
    diameter: float | None = None
    symbols: Mapping[str, float] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return math.fsum(self.terms.values())

    @property
    def confidence(self) -> float:
        """The probability, over the sample, with which the bound holds."""
        return max(0.0, 1 - math.fsum(self.risks.values()))

    @property
    def vacuous(self) -> bool | None:
        """Whether the diameter alone says as much. Unbounded data has no diameter, and so no verdict."""
        return None if self.diameter is None else self.value >= self.diameter

    @property
    def largest_term(self) -> str:
        return max(self.terms, key=self.terms.__getitem__)


def check_delta(delta: float) -> None:
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie between 0 and 1, not {delta}")


def check_positive(**numbers: float) -> None:
    for name, number in numbers.items():
        if not 0 < number < math.inf:
            raise ValueError(f"{name} must be positive and finite, not {number}")

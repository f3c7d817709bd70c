"""The answers about two clouds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from engine.comparison.permutation import PermutationTest, permutation_test
from engine.comparison.scaling import Scaling, measure_scaling, rescale
from engine.comparison.settings import TITLES, Settings
from engine.discrepancy import Ascent, Estimate, Search, max_sfg, mpssfg, mssfg, pssfg, sfg, ssfg
from engine.readers.pairs import Pair

# Large clouds get fewer directions and a shorter search. Their stated errors grow to match.
MANY_ROWS = 10_000
PROJECTIONS, FEWER_PROJECTIONS = 1_000, 250
SHORTER_SEARCH = Search(starts=4, tolerance=0.03)


class Value(NamedTuple):
    value: float
    stderr: float


@dataclass(frozen=True)
class Comparison:
    settings: Settings
    columns: tuple[str, ...]
    values: dict[str, Value]
    direction: np.ndarray  # where max-SFG is reached: a unit vector, with the second cloud on its positive side
    projections: tuple[np.ndarray, np.ndarray]  # of each cloud on it
    weights: tuple[np.ndarray | None, np.ndarray | None]
    test: PermutationTest | None
    scaling: Scaling

    @property
    def loadings(self) -> dict[str, float]:
        """The direction by column, the largest first."""
        order = np.argsort(-np.abs(self.direction), kind="stable")
        return {self.columns[position]: float(self.direction[position]) for position in order}

    @property
    def on_scaling(self) -> str:
        return self.scaling.describe(self.columns, self.settings.beta, self.settings.rescale)

    @property
    def verdict(self) -> str:
        if self.test is None:
            return "No permutation test was run."
        shuffles, p = len(self.test.scores) - 1, self.test.p_value
        meaning = "the clouds differ by more than chance" if p <= 0.05 else "chance could explain this difference"
        text = (
            f"p = {p:.3g}: {meaning}. {round(p * (shuffles + 1)) - 1:,} of {shuffles:,} shuffles of the rows "
            f"stood out as much in {TITLES.get(self.settings.statistic, 'SFG or max-SFG, with or without GW')}."
        )
        if self.test.rows != tuple(map(len, self.projections)):
            why = "; as many others chose the direction" if self.test.halved else ""
            text += " The test shuffled {:,} and {:,} rows drawn at random{}.".format(*self.test.rows, why)
        return text

    def histograms(self, bins: int = 24) -> tuple[np.ndarray, np.ndarray]:
        """The centres of bins along the direction, and each cloud's share in each, (2, bins)."""
        edges = np.histogram_bin_edges(np.concatenate(self.projections), bins)
        clouds = zip(self.projections, self.weights, strict=True)
        masses = np.array([np.histogram(along, edges, weights=weights)[0] for along, weights in clouds])
        return (edges[1:] + edges[:-1]) / 2, masses / masses.sum(1, keepdims=True)

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: value._asdict() for name, value in self.values.items()},
            "p_value": self.test.p_value if self.test else None,
            "loadings": self.loadings,
            "columns": self.columns,
            "rows": [len(cloud) for cloud in self.projections],
            "tested_rows": self.test.rows if self.test else None,
            "settings": self.settings.model_dump(),
            "scaling": self.on_scaling,
        }


def compare_clouds(pair: Pair, settings: Settings) -> Comparison:
    scaling = measure_scaling(pair, settings.beta)
    if settings.rescale:
        pair = rescale(pair, scaling.spreads)
    estimates = _six(pair, settings)
    values = {name: Value(estimate.value.item(), estimate.stderr.item()) for name, estimate in estimates.items()}

    direction = estimates["max_sfg"].directions[0].numpy()
    a, b = pair.x @ direction, pair.y @ direction
    sign = 1 if np.average(a, weights=pair.x_weights) <= np.average(b, weights=pair.y_weights) else -1
    test = permutation_test(pair, settings) if settings.permutations else None
    weights = (pair.x_weights, pair.y_weights)
    return Comparison(settings, pair.columns, values, sign * direction, (sign * a, sign * b), weights, test, scaling)


def _six(pair: Pair, settings: Settings) -> dict[str, Estimate]:
    x, y = pair.x, pair.y
    many = len(x) + len(y) > MANY_ROWS
    generator = torch.Generator().manual_seed(settings.seed)
    shared: dict[str, Any] = {
        "beta": settings.beta,
        "x_weights": pair.x_weights,
        "y_weights": pair.y_weights,
        "generator": generator,
    }
    sampled = {**shared, "n_projections": FEWER_PROJECTIONS if many else PROJECTIONS}
    search = SHORTER_SEARCH if many else Search()

    estimates = {"sfg": sfg(x, y, **sampled), "max_sfg": max_sfg(x, y, **shared)}
    sampled["kappa"] = settings.kappa
    estimates |= {"ssfg": ssfg(x, y, search=search, **sampled), "pssfg": pssfg(x, y, search=search, **sampled)}
    for name, mixture, single in (("mssfg", mssfg, "ssfg"), ("mpssfg", mpssfg, "pssfg")):
        # At a mixture's maximum each component sits where a single one does, and that place is found already.
        found = Ascent(steps=0, start=np.repeat(np.asarray(estimates[single].locations), settings.components, axis=0))
        estimates[name] = mixture(x, y, n_components=settings.components, search=found, **sampled)
    return estimates

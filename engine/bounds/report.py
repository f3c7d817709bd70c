"""All the bounds of one model under a reader's choice of δ, λ, n and a. This is arithmetic: no model is run."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from engine.bounds.bound import Bound, Method, Quantity
from engine.bounds.certificates import certify_losses, certify_transport
from engine.bounds.published import generation_bound, reconstruction_bound, regeneration_bound
from engine.bounds.statistics import Bounded, Losses, Record, Statistics, Transport
from engine.data.spec import Manifold

Standing = Literal["preview", "guarantee", "projection"]


class Settings(BaseModel):
    """What a reader may choose after the sample was measured."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    delta: float = Field(0.05, ge=1e-100, lt=1)
    lam: float | None = Field(None, gt=0)
    """Moved to the nearest value of the grid. By default each bound takes the best one."""
    n: int | None = Field(None, ge=2, le=10**15)
    """Any but the sample's own size makes a projection, which holds the measured averages fixed."""
    a: float | None = Field(None, gt=0, le=100)
    best_of: int = Field(1, ge=1, le=10**9)
    """The number of runs among which this one was picked by its bound. Each then gets δ/best_of."""
    manifold: Manifold | None = None
    """K* and d* as the reader assumes them. Data whose constants are known keeps its own."""


@dataclass(frozen=True)
class Claim:
    """A bound, what it bounds, and the sample's estimate of that."""

    quantity: Quantity
    method: Method
    bound: Bound
    measured: float


@dataclass(frozen=True)
class Report:
    """The claims about a run at one step."""

    record: Record
    settings: Settings
    claims: list[Claim]

    @classmethod
    def of(cls, record: Record, settings: Settings | None = None) -> Self:
        settings = settings or Settings()
        return cls(record, settings, claims(record.statistics, settings))

    @property
    def n(self) -> int:
        return self.settings.n or self.record.statistics.summary.n

    @property
    def standing(self) -> Standing:
        if self.n != self.record.statistics.summary.n:
            return "projection"
        return "guarantee" if self.record.part == "held-out" else "preview"

    def about(self, quantity: Quantity) -> list[Claim]:
        """The certificate first, if there is one."""
        return [claim for claim in self.claims if claim.quantity == quantity]

    def changed(self, **settings: Any) -> Self:
        return self.of(self.record, Settings.model_validate(self.settings.model_dump() | settings))

    def baselines(self, quantity: Quantity) -> dict[str, float]:
        """The certificate's value with the model's score replaced by that of each baseline."""
        statistics = self.record.statistics
        if statistics.baselines is None or statistics.diameter is None:
            return {}
        mean, noise, real = statistics.baselines.mean_losses, statistics.baselines.noise, statistics.baselines.real
        if quantity == "reconstruction":
            return {"mean": _certify(mean, statistics, self.settings).value}
        slack = _certify(statistics.generation, statistics, self.settings).terms["sampling"]
        return {"noise": noise.mean + slack, "mean": mean.mean + slack, "real": real.mean + slack}


def claims(statistics: Statistics, settings: Settings | None = None) -> list[Claim]:
    """Every bound that the statistics allow. Each holds with its own confidence; together their risks add up."""
    settings = settings or Settings()
    found = []
    if statistics.diameter is not None:
        found += _certificates(statistics, settings)
        found += _published(statistics, Bounded(diameter=statistics.diameter), settings)
    if manifold := statistics.manifold or settings.manifold:
        found += _published(statistics, manifold, settings)
    return [replace(claim, bound=_for_all_runs(claim.bound, settings.best_of)) for claim in found]


def _certificates(statistics: Statistics, settings: Settings) -> list[Claim]:
    scores: dict[Quantity, Losses | Transport | None] = {
        "reconstruction": statistics.losses,
        "regeneration": statistics.training_regeneration,
        "generation": statistics.generation,
    }
    return [
        Claim(quantity, "held-out", _certify(score, statistics, settings), score.mean)
        for quantity, score in scores.items()
        if score is not None
    ]


def _certify(score: Losses | Transport, statistics: Statistics, settings: Settings) -> Bound:
    assert statistics.diameter is not None
    # Equal blocks may leave a few points over, so only a projection replaces the score's own n.
    if settings.n not in (None, statistics.summary.n):
        score = score.model_copy(update={"n": settings.n})
    diameter, delta = statistics.diameter, settings.delta / settings.best_of
    if isinstance(score, Losses):
        return certify_losses(score, diameter, delta)
    return certify_transport(score, diameter, delta)


def _published(statistics: Statistics, data: Bounded | Manifold, settings: Settings) -> list[Claim]:
    vae = statistics.summary.model_copy(update={"n": settings.n or statistics.summary.n})
    delta, lam = settings.delta / settings.best_of, settings.lam
    method: Method = "pac-bayes-bounded" if isinstance(data, Bounded) else "pac-bayes-manifold"
    forms: dict[Quantity, tuple[Bound, float]] = {
        "reconstruction": (reconstruction_bound(vae, data, delta=delta, lam=lam, a=settings.a), vae.loss),
        "regeneration": (regeneration_bound(vae, data, delta=delta, lam=lam), statistics.sample_regeneration.mean),
        "generation": (generation_bound(vae, data, delta=delta, lam=lam), statistics.generation.mean),
    }
    return [
        Claim(quantity, method, replace(bound, diameter=statistics.diameter), measured)
        for quantity, (bound, measured) in forms.items()
    ]


def _for_all_runs(bound: Bound, runs: int) -> Bound:
    """The union bound: the pick is safe only if the bound holds for each of the runs that it was picked from."""
    return replace(bound, risks={name: runs * risk for name, risk in bound.risks.items()})

"""All the bounds of one model under a reader's choice of δ, λ, n and a. This is arithmetic: no model is run."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from engine.bounds.bound import Bound, Method, Quantity
from engine.bounds.certificates import certify_losses, certify_transport
from engine.bounds.published import generation_bound, reconstruction_bound, regeneration_bound
from engine.bounds.statistics import Bounded, Losses, Record, Statistics, Transport
from engine.data.spec import Manifold

QUANTITIES: tuple[Quantity, ...] = get_args(Quantity)
Standing = Literal["preview", "guarantee", "projection"]


class Settings(BaseModel):
    """What a reader may choose after the sample was measured."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    delta: float = Field(default=0.05, lt=1)
    lam: float | None = Field(default=None, gt=0)
    """Moved to the nearest value of the grid. By default each bound takes the best one."""
    n: int | None = Field(default=None, ge=2, le=10**15)
    """Any but the sample's own size makes a projection, which holds the measured averages fixed."""
    a: float | None = Field(default=None, gt=0, le=100)
    best_of: int = Field(default=1, ge=1, le=10**9)
    """The number of runs among which this one was picked by its bound. Each then gets δ/best_of."""
    manifold: Manifold | None = None
    """K* and d* as the reader assumes them. Data whose constants are known keeps its own."""

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        """Far beyond any use, and well within floating point."""
        if self.delta < 1e-100:
            raise ValueError("delta must be at least 1e-100")
        if self.manifold and not (1e-6 <= self.manifold.lipschitz <= 1e6 and self.manifold.dimension <= 1e6):
            raise ValueError("K* must lie between 1e-6 and 1e6, and d* be at most 1e6")
        return self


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
    settings: Settings = field(default_factory=Settings)

    @property
    def n(self) -> int:
        return self.settings.n or self.record.statistics.summary.n

    @property
    def standing(self) -> Standing:
        if self.n != self.record.statistics.summary.n:
            return "projection"
        return "guarantee" if self.record.part == "held-out" else "preview"

    @property
    def assumptions(self) -> dict[Method, Bounded | Manifold]:
        """The methods that apply, the certificate first, and what each takes the data to be."""
        return _assumptions(self.record.statistics, self.settings)

    @property
    def claims(self) -> list[Claim]:
        return claims(self.record.statistics, self.settings)

    def claim(self, quantity: Quantity, method: Method) -> Claim:
        return _claim(self.record.statistics, self.settings, quantity, method)

    def changed(self, **settings: Any) -> Self:
        return replace(self, settings=Settings.model_validate(dict(self.settings) | settings))

    def baselines(self, quantity: Quantity) -> dict[str, float]:
        """The certificate's value with the model's score replaced by that of each baseline."""
        statistics = self.record.statistics
        if statistics.baselines is None:
            return {}
        mean, noise, real = statistics.baselines.mean_losses, statistics.baselines.noise, statistics.baselines.real
        if quantity == "reconstruction":
            return {"mean": _certificate(mean, statistics, self.settings).value}
        slack = self.claim(quantity, "held-out").bound.terms["sampling"]
        return {"noise": noise.mean + slack, "mean": mean.mean + slack, "real": real.mean + slack}


def claims(statistics: Statistics, settings: Settings | None = None) -> list[Claim]:
    """Every bound that the statistics allow. Each holds with its own confidence; together their risks add up."""
    settings = settings or Settings()
    return [
        _claim(statistics, settings, quantity, method)
        for method in _assumptions(statistics, settings)
        for quantity in QUANTITIES
        if method != "held-out" or _scores(statistics)[quantity] is not None
    ]


def _assumptions(statistics: Statistics, settings: Settings) -> dict[Method, Bounded | Manifold]:
    found: dict[Method, Bounded | Manifold] = {}
    if statistics.diameter is not None:
        found["held-out"] = found["pac-bayes-bounded"] = Bounded(diameter=statistics.diameter)
    if manifold := statistics.manifold or settings.manifold:
        found["pac-bayes-manifold"] = manifold
    return found


def _claim(statistics: Statistics, settings: Settings, quantity: Quantity, method: Method) -> Claim:
    data, score = _assumptions(statistics, settings).get(method), _scores(statistics)[quantity]
    if data is not None and method != "held-out":
        bound, measured = _published(quantity, data, statistics, settings)
    elif data is not None and score is not None:
        bound, measured = _certificate(score, statistics, settings), score.mean
    else:
        raise ValueError(f"these statistics give no {method} bound on {quantity}")
    # A pick among runs is safe only if the bound holds for every one of them, so their risks add up.
    risks = {name: settings.best_of * risk for name, risk in bound.risks.items()}
    return Claim(quantity, method, replace(bound, risks=risks, diameter=statistics.diameter), measured)


def _scores(statistics: Statistics) -> dict[Quantity, Losses | Transport | None]:
    return {
        "reconstruction": statistics.losses,
        "regeneration": statistics.training_regeneration,
        "generation": statistics.generation,
    }


def _certificate(score: Losses | Transport, statistics: Statistics, settings: Settings) -> Bound:
    assert statistics.diameter is not None
    # Equal blocks may leave a few points over, so only a projection replaces the score's own n.
    if settings.n not in (None, statistics.summary.n):
        score = score.model_copy(update={"n": settings.n})
    if isinstance(score, Losses):
        return certify_losses(score, statistics.diameter, settings.delta / settings.best_of)
    return certify_transport(score, statistics.diameter, settings.delta / settings.best_of)


def _published(
    quantity: Quantity, data: Bounded | Manifold, statistics: Statistics, settings: Settings
) -> tuple[Bound, float]:
    vae = statistics.summary.model_copy(update={"n": settings.n or statistics.summary.n})
    delta, lam = settings.delta / settings.best_of, settings.lam
    if quantity == "reconstruction":
        return reconstruction_bound(vae, data, delta=delta, lam=lam, a=settings.a), vae.loss
    if quantity == "regeneration":
        return regeneration_bound(vae, data, delta=delta, lam=lam), statistics.sample_regeneration.mean
    return generation_bound(vae, data, delta=delta, lam=lam), statistics.generation.mean

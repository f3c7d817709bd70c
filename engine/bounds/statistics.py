"""The few numbers that a model and a sample leave behind. Every bound is arithmetic on them.

Runs store these types as JSON, so a field may be added with a default, but never renamed or given a new meaning.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from engine.data.spec import Manifold


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Bounded(_Stored):
    """The data lies in a set of this diameter Δ."""

    diameter: PositiveFloat


class VaeSummary(_Stored):
    """What the PAC-Bayes bounds need to know of a VAE on a sample of n points."""

    n: PositiveInt
    loss: NonNegativeFloat
    """R, estimated with one z a point."""
    mean_kl: NonNegativeFloat
    prior_distance: NonNegativeFloat
    """G."""
    max_std: NonNegativeFloat
    encoder_constant: NonNegativeFloat
    """A proven K_φ."""
    decoder_constant: NonNegativeFloat
    """A proven K_θ."""


class Losses(_Stored):
    """The mean and the unbiased variance of one reconstruction loss a point."""

    n: int = Field(ge=2)
    mean: NonNegativeFloat
    variance: NonNegativeFloat


class Transport(_Stored):
    """The mean over equal blocks of the exact W1 between n points of the data and n of a model."""

    n: PositiveInt
    mean: NonNegativeFloat
    block_size: PositiveInt


class Baselines(_Stored):
    """What models that have learned nothing, and fresh data itself, score on the same sample."""

    mean_losses: Losses
    """Of a decoder that always gives the mean of the training data."""
    noise: Transport
    """Of independent uniform noise in each coordinate, over the range of the training data."""
    real: Transport
    """Of training points."""


class Pictures(_Stored):
    """A few points for the eye. No bound depends on them."""

    input_distances: list[float]
    posterior_distances: list[float]
    clouds: dict[str, list[tuple[float, float]]]
    """The first two columns of the data, its reconstructions and the decoded prior. Empty for images."""


class Statistics(_Stored):
    """All that was measured of one model on one sample."""

    diameter: PositiveFloat | None
    manifold: Manifold | None
    """Set only when the data is known to be made that way."""
    summary: VaeSummary
    noise: PositiveFloat | None
    """The σ lent to a deterministic encoder. `summary` is then about the noisy encoder, and `losses` is not."""
    prior_components: PositiveInt
    sampled_encoder_constant: NonNegativeFloat
    sampled_decoder_constant: NonNegativeFloat
    losses: Losses
    generation: Transport
    sample_regeneration: Transport
    """Against the decoded posteriors of other points of the sample: the published sense of regeneration."""
    training_regeneration: Transport | None
    """Against decoded training points, drawn at random: the sense of the certificate."""
    baselines: Baselines | None = None
    pictures: Pictures | None = None


class Record(_Stored):
    """The statistics of a run at one step, and which part of its data they come from."""

    format: Literal[1] = 1
    part: Literal["validation", "held-out"]
    step: int
    epoch: float
    clipped: bool
    """Whether the data is a table, standardised and clipped to a box."""
    statistics: Statistics

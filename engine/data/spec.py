"""All that a run must remember of its data in order to work without it. Imports no torch."""

import math
from typing import Self

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, model_validator


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Box(_Stored):
    """Limits for each column, or one pair for all."""

    low: tuple[float, ...]
    high: tuple[float, ...]


class Ball(_Stored):
    """Centred on the origin."""

    radius: PositiveFloat


class Scaling(_Stored):
    """own units = offset + scale · model units, column by column."""

    offset: tuple[float, ...]
    scale: tuple[PositiveFloat, ...]


class Manifold(_Stored):
    """The data is g*(w), with w ~ N(0, I) in `dimension` dimensions and g* `lipschitz`-Lipschitz."""

    lipschitz: PositiveFloat
    dimension: PositiveInt


class Sizes(_Stored):
    train: PositiveInt
    validation: PositiveInt
    held_out: PositiveInt


class DataSpec(_Stored):
    name: str
    shape: tuple[PositiveInt, ...]  # (d,) or (channels, height, width)
    sizes: Sizes
    domain: Box | Ball | None  # in model units
    columns: tuple[str, ...] = ()
    label_names: tuple[str, ...] = ()
    scaling: Scaling | None = None  # a user's table is standardised, and clipped to the box of its training part
    manifold: Manifold | None = None
    weighted: bool = False
    credit: str = ""
    notes: tuple[str, ...] = ()  # what the reader took, left and changed
    fingerprint: str | None = None  # of data from a path, to notice when it has changed

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.shape) not in (1, 3):
            raise ValueError(f"an example is a row or an image, not of shape {self.shape}")
        by_column = [self.scaling.offset, self.scaling.scale] if self.scaling else []
        by_column += [self.domain.low, self.domain.high] if isinstance(self.domain, Box) else []
        if any(len(numbers) not in (1, self.shape[-1]) for numbers in by_column):
            raise ValueError(f"the scaling and the box must have one number for each of {self.shape[-1]} columns")
        return self

    @property
    def is_images(self) -> bool:
        return len(self.shape) == 3

    @property
    def features(self) -> int:
        return math.prod(self.shape)

    @property
    def diameter(self) -> float | None:
        """Δ, in model units. Unbounded data has none."""
        match self.domain:
            case Ball(radius=radius):
                return 2 * radius
            case Box(low=low, high=high):
                return math.dist(low, high) * math.sqrt(self.features / len(low))
        return None

"""A data set in memory: one tensor of values, and three parts that share no example."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine.data.spec import Box, DataSpec, Scaling, Sizes
from engine.data.units import Projection, to_own_units
from engine.readers.reading import Reading

MIN_EXAMPLES = 10
UNIT_BOX = Box(low=(0.0,), high=(1.0,))


@dataclass(frozen=True)
class Part:
    """Some examples of a data set, in random order. `part[positions]` gives them as float32, in model units."""

    store: Tensor  # the whole set's values: a part copies none
    rows: Tensor  # which of them are in this part
    labels: Tensor | None = None
    weights: Tensor | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, positions: Tensor | slice) -> Tensor:
        values = self.store.index_select(0, self.rows[positions])
        return values.float().div_(255) if values.dtype == torch.uint8 else values

    def batches(self, size: int = 500) -> Iterator[Tensor]:
        return (self[start : start + size] for start in range(0, len(self), size))


@dataclass(frozen=True)
class Dataset:
    spec: DataSpec
    values: Tensor  # float32 (n, d) in model units, or uint8 (n, channels, height, width)
    order: Tensor  # the rows of the training part, then of the validation part, then of the held-out part
    labels: Tensor | None = None
    weights: Tensor | None = None
    clipped_cells: Tensor | None = None  # the flat positions of a table's values that lay outside the domain
    clipped_values: Tensor | None = None  # and those values, in the table's own units

    def as_given(self) -> Tensor:
        """All rows in their own order: bytes of images, or points in their own units, with nothing clipped."""
        values = to_own_units(self.spec, self.values)
        if self.clipped_cells is None or self.clipped_values is None:
            return values
        return values.put(self.clipped_cells, self.clipped_values)

    @property
    def train(self) -> Part:
        return self._part(0, self.spec.sizes.train)

    @property
    def validation(self) -> Part:
        return self._part(self.spec.sizes.train, self.spec.sizes.validation)

    @property
    def held_out(self) -> Part:
        """Only final figures and guarantees may look at this."""
        return self._part(self.spec.sizes.train + self.spec.sizes.validation, self.spec.sizes.held_out)

    def _part(self, start: int, size: int) -> Part:
        rows = self.order[start : start + size]
        labels, weights = (None if column is None else column[rows] for column in (self.labels, self.weights))
        return Part(self.values, rows, labels, weights)


def usual_sizes(examples: int) -> Sizes:
    """15% each for validation and for holding out, up to what a bound can make use of."""
    if examples < MIN_EXAMPLES:
        raise ValueError(f"training needs at least {MIN_EXAMPLES} examples, and this data has {examples}")
    share = max(2, round(0.15 * examples))
    validation, held_out = min(share, 5000), min(share, 20_000)
    return Sizes(train=examples - validation - held_out, validation=validation, held_out=held_out)


def split(reading: Reading, seed: int, sizes: Sizes | None = None, test_set: bool = False, **facts: Any) -> Dataset:
    """Splits at random. With `test_set`, the held-out part is the last rows. `facts` are fields of the `DataSpec`.

    Points whose `domain` is not among the facts are a user's table: they are standardised and clipped to a box,
    both fixed on the training part.
    """
    n = len(reading.values)
    sizes = sizes or usual_sizes(n)
    random = np.random.RandomState(seed)  # NumPy promises never to change this stream, so a stored run keeps its split
    pooled = n - sizes.held_out if test_set else n
    order = np.concatenate([random.permutation(pooled), pooled + random.permutation(n - pooled)])

    values = reading.values
    clipped: tuple[Tensor, ...] = ()
    if reading.is_images:
        facts["domain"] = UNIT_BOX
    elif "domain" not in facts:
        values, facts["scaling"], facts["domain"], cells = _standardise(reading, order[: sizes.train])
        clipped = _tensor(cells), _tensor(reading.values.take(cells)).double()
    spec = DataSpec(
        name=reading.name,
        shape=values.shape[1:],
        sizes=sizes,
        columns=reading.columns,
        label_names=reading.label_names,
        weighted=reading.weights is not None,
        notes=reading.notes,
        **facts,
    )
    stored = _tensor(values) if reading.is_images else Projection(spec.domain)(_tensor(values).float())
    labels, weights = (None if column is None else _tensor(column) for column in (reading.labels, reading.weights))
    dataset = Dataset(spec, stored, _tensor(order), labels, weights, *clipped)
    for name, part in ("training", dataset.train), ("validation", dataset.validation), ("held-out", dataset.held_out):
        if part.weights is not None and not part.weights.any():
            raise ValueError(f"every row of the {name} part has weight 0: too few rows have a weight to train on")
    return dataset


def _tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(np.require(array, requirements=["C", "W"]))


def _standardise(reading: Reading, train_rows: np.ndarray) -> tuple[np.ndarray, Scaling, Box, np.ndarray]:
    """The values in model units, the way there, their box, and the cells that were clipped to it."""
    train = reading.values[train_rows]
    low, high = train.min(axis=0), train.max(axis=0)
    if (low == high).all():
        raise ValueError("all the training rows are the same, so there is nothing to learn")
    # Working in units of each column's range keeps the squares within float64, whatever its magnitude.
    with np.errstate(over="ignore"):
        span = np.where(low < high, high - low, 1.0)
    if not np.isfinite(span).all():
        raise ValueError("a column's range is too wide for 64-bit numbers")
    train -= low
    train /= span
    offset = low + span * train.mean(axis=0)
    scale = np.where(low < high, span * train.std(axis=0), 1.0)
    values = reading.values.clip(low, high)
    cells = np.flatnonzero(values != reading.values)
    values -= offset
    values /= scale
    box = Box(low=((low - offset) / scale).tolist(), high=((high - offset) / scale).tolist())
    return values, Scaling(offset=offset.tolist(), scale=scale.tolist()), box, cells

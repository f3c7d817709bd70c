"""A run's codes and reconstructions, in the data's own units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from engine.runs.history import read_examples
from engine.runs.run import MAX_SAMPLE_VALUES, Run
from engine.runs.status import read_status

Result = Literal["codes", "reconstructions"]
Rows = Literal["all", "validation"]
_BATCH = 1000


@dataclass(frozen=True)
class Values:
    array: np.ndarray
    columns: tuple[str, ...]


def results(run: Run, what: Result, rows: Rows) -> Values:
    """For all rows of the data in their own order, or for the validation examples that the run keeps."""
    stored = _all_rows(run) if rows == "all" else torch.from_numpy(read_examples(run.folder).values)
    if what == "reconstructions" and stored.numel() > MAX_SAMPLE_VALUES:
        raise ValueError(f"{len(stored):,} reconstructions are too many for one file: take the validation rows")
    parts = []
    for batch in stored.split(_BATCH):
        codes = run.encode(batch / 255 if run.data.is_images else batch)
        parts.append(codes if what == "codes" else run.decode(codes))
    latent = tuple(f"z{number}" for number in range(1, run.config.latent_size + 1))
    return Values(torch.cat(parts).numpy(), latent if what == "codes" else run.data.columns)


def _all_rows(run: Run) -> torch.Tensor:
    # Whoever saw the held-out rows of an unfinished run could steer by them, and that would void its guarantee.
    if read_status(run.folder).state != "finished":
        raise ValueError("the run is not finished, so its held-out rows stay unseen: take the validation rows (--rows)")
    return run.dataset.as_given()

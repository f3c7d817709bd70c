"""Making a run, and using a stored one."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.data.dataset import Dataset
from engine.data.loading import load_dataset
from engine.data.spec import DataSpec
from engine.data.units import to_model_units, to_own_units
from engine.models.autoencoder import Autoencoder
from engine.runs import files
from engine.runs.folders import check_vacant, new_run_folder
from engine.runs.history import Examples, write_examples
from engine.runs.record import MAX_NAME_LENGTH, RunRecord, read_record, tidy_name, write_record
from engine.runs.status import Status, write_status
from engine.runs.weights import load_weights, read_tensors, write_tensors, write_weights

MAX_SAMPLE_VALUES = 2**29  # 2 GiB of float32
MAX_COPIED_BYTES = 32 * 2**20
_EXAMPLES, _EXAMPLE_VALUES = 1000, 4_000_000
_BATCH = 1000


@dataclass(frozen=True)
class Run:
    """A run with its latest weights, on the CPU. Its methods speak the data's own units, and need no data."""

    folder: Path
    record: RunRecord
    model: Autoencoder
    step: int

    @property
    def config(self) -> RunConfig:
        return self.record.config

    @property
    def data(self) -> DataSpec:
        return self.record.data

    @cached_property
    def dataset(self) -> Dataset:
        """The data that the run was given, split as it was."""
        if (self.folder / files.DATA).exists():
            tensors = read_tensors(self.folder / files.DATA)
            with files.reading(self.folder / files.DATA):
                return Dataset(self.data, **tensors)
        source = self.config.data
        if source not in DATASETS and not (Path(source).is_absolute() and Path(source).exists()):
            if self.data.name not in DATASETS or not self.data.credit:
                raise ValueError(f"this needs the run's data, which is no longer at {source}")
            source = self.data.name  # a published set, which came from a folder
        dataset = load_dataset(source, self.config.selection, self.config.data_seed)
        if (dataset.spec.fingerprint, dataset.spec.sizes) != (self.data.fingerprint, self.data.sizes):
            raise ValueError(f"the data at {source} has changed since the run was made")
        return dataset

    @torch.no_grad()
    def encode(self, x: ArrayLike | Tensor) -> Tensor:
        """The codes of rows (n, d), or of images (n, channels, height, width) in [0, 1]: the posterior's means."""
        values = _checked("x", x, self.data.shape)
        if self.data.is_images and ((values < 0) | (values > 1)).any():
            raise ValueError("x must hold pixels in [0, 1]")
        return torch.cat([self.model.posterior(to_model_units(self.data, part))[0] for part in values.split(_BATCH)])

    @torch.no_grad()
    def decode(self, z: ArrayLike | Tensor) -> Tensor:
        codes = _checked("z", z, (self.config.latent_size,)).float()
        return torch.cat([to_own_units(self.data, self.model.decode(part)) for part in codes.split(_BATCH)])

    @torch.no_grad()
    def sample(self, n: int, generator: torch.Generator | None = None) -> Tensor:
        """n independent samples; without a generator, new ones at each call."""
        most = MAX_SAMPLE_VALUES // max(self.data.features, 4 * self.config.latent_size)
        if not 1 <= n <= most:
            raise ValueError(f"n must be between 1 and {most:,} for this run, not {n:,}")
        if generator is None:
            generator = torch.Generator()
            generator.seed()
        return self.decode(self.model.prior.sample(n, generator))


def _checked(name: str, given: ArrayLike | Tensor, shape: tuple[int, ...]) -> Tensor:
    values = given.cpu() if isinstance(given, Tensor) else torch.from_numpy(np.array(given, dtype=np.float64))
    if values.shape[1:] != shape:
        raise ValueError(f"{name} must have shape (n, {', '.join(map(str, shape))}), not {tuple(values.shape)}")
    if not values.isfinite().all():
        raise ValueError(f"{name} holds NaN or infinity")
    return values


def load_run(path: str | os.PathLike[str]) -> Run:
    folder = Path(path)
    record = read_record(folder)
    model = Autoencoder(record.config, record.data).eval()
    return Run(folder, record, model, load_weights(folder / files.WEIGHTS, model))


def create_run(folder: Path, config: RunConfig, name: str | None = None, dataset: Dataset | None = None) -> None:
    """Makes an untrained run, whole or not at all, where there is nothing yet. Pass the `dataset` if it is at hand."""
    folder = folder.resolve()
    check_vacant(folder)
    dataset = dataset or load_dataset(config.data, config.selection, config.data_seed)
    is_built_in = config.data in DATASETS
    # Sums depend on how they are shared among threads, so a run keeps the number that it began with.
    config = config.replace(threads=config.threads or torch.get_num_threads())
    if not is_built_in and Path(config.data).exists():
        config = config.replace(data=str(Path(config.data).absolute()))
    name = tidy_name(f"{config.model} on {dataset.spec.name}"[:MAX_NAME_LENGTH] if name is None else name)
    record = RunRecord(name=name, config=config, data=dataset.spec)
    model = Autoencoder(config, dataset.spec, dataset.train)

    with new_run_folder(folder) as draft:
        write_record(draft, record)
        write_status(draft, Status(total_steps=record.total_steps))
        write_weights(draft / files.WEIGHTS, model, step=0)
        write_examples(draft, _examples(dataset))
        (draft / files.METRICS).touch()
        if not is_built_in and dataset.values.nbytes <= MAX_COPIED_BYTES:
            write_tensors(draft / files.DATA, vars(dataset) | {"spec": None}, durable=True)


def example_count(spec: DataSpec) -> int:
    """Snapshots follow this many examples: the first of the validation part."""
    return min(spec.sizes.validation, _EXAMPLES, max(64, _EXAMPLE_VALUES // spec.features))


def as_stored(spec: DataSpec, values: Tensor) -> np.ndarray:
    """From model units to the way that examples and snapshots hold values."""
    return ((values * 255).round().byte() if spec.is_images else to_own_units(spec, values)).cpu().numpy()


def _examples(dataset: Dataset) -> Examples:
    part, count = dataset.validation, example_count(dataset.spec)
    return Examples(as_stored(dataset.spec, part[:count]), None if part.labels is None else part.labels[:count].numpy())

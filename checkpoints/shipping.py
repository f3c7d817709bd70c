"""From a finished run or sweep to its lighter copy in the gallery."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from engine.bounds.recording import record_guarantee
from engine.bounds.stored import GUARANTEE
from engine.gallery import GALLERY
from engine.latent.layout import store_umap
from engine.runs import files, history, load_run
from engine.runs.record import read_record, write_record
from engine.runs.weights import read_tensors, write_tensors
from engine.sweeps.chosen import OUTCOME
from engine.sweeps.listing import SHIPPED
from engine.sweeps.outcomes import measure_outcome
from engine.sweeps.results import RESULTS, SAMPLES

_HALVED_FROM = 400_000  # bytes of weights


def ship_run(source: Path, run_id: str, name: str, snapshots: int) -> None:
    """Large weights are rounded to float16. The guarantee and the figures are then measured on the rounded ones."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, run_id)
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".*", files.CHECKPOINT, files.CONTROL))
        record = read_record(folder)
        config = record.config.replace(guarantee=True)
        write_record(folder, record.model_copy(update={"name": name, "config": config}))
        _thin_snapshots(folder, snapshots)
        if (weights := folder / files.WEIGHTS).stat().st_size > _HALVED_FROM:
            write_tensors(weights, {key: _halved(tensor) for key, tensor in read_tensors(weights).items()})
            (folder / GUARANTEE).unlink(missing_ok=True)
        store_umap(folder)
        run = load_run(folder)
        record_guarantee(folder, run.model, run.dataset, step=run.step, epoch=record.epoch_at(run.step))
        (folder / OUTCOME).write_text(measure_outcome(run).model_dump_json() + "\n")
        shutil.rmtree(GALLERY / run_id, ignore_errors=True)
        shutil.copytree(folder, GALLERY / run_id)


def ship_sweep(source: Path, sweep_id: str) -> None:
    (SHIPPED / sweep_id).mkdir(exist_ok=True)
    for name in (RESULTS, SAMPLES):
        shutil.copyfile(source / name, SHIPPED / sweep_id / name)


def _halved(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.half() if tensor.is_floating_point() else tensor


def _thin_snapshots(folder: Path, count: int) -> None:
    """Keeps the first, the last and some between. Codes with the digits of a float16 pack to half the size."""
    steps = history.snapshot_steps(folder)
    kept = {steps[index * (len(steps) - 1) // (count - 1)] for index in range(count)}
    for step in set(steps) - kept:
        history.snapshot_path(folder, step).unlink()
    for step in kept:
        snapshot = history.read_snapshot(folder, step)
        codes, drawn = (x.astype(np.float16).astype(x.dtype) for x in (snapshot.codes, snapshot.prior_samples))
        history.write_snapshot(folder, replace(snapshot, codes=codes, prior_samples=drawn))

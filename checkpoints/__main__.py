"""Trains the gallery anew: `python -m checkpoints [ID ...]`. Without ids, all of it."""

import shutil
import sys
import tempfile
from pathlib import Path

from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import create_run, files, history
from engine.training.trainer import train

# The name, the settings, and how many of the snapshots to ship: they weigh more than the weights.
RUNS = {
    "digits-s-drae": ("s-DRAE on digits", {"model": "s-drae", "data": "digits"}, 16),
    "circle-vae": ("VAE on the circle", {"model": "vae", "data": "circle"}, 8),
    "two-gaussians-vae": ("VAE on two Gaussians", {"model": "vae", "data": "two-gaussians"}, 8),
    "manifold-vae": ("VAE on a manifold", {"model": "vae", "data": "manifold"}, 8),
}


def rebuild(run: str) -> None:
    name, settings, shipped = RUNS[run]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, run)
        create_run(folder, RunConfig.model_validate(settings | {"device": "cpu"}), name)
        if (status := train(folder)).state != "finished":
            sys.exit(f"{run} did not finish: {status.reason}")
        steps = history.snapshot_steps(folder)
        for step in set(steps) - {steps[index * (len(steps) - 1) // (shipped - 1)] for index in range(shipped)}:
            history.snapshot_path(folder, step).unlink()
        shutil.rmtree(GALLERY / run, ignore_errors=True)
        shutil.copytree(folder, GALLERY / run, ignore=shutil.ignore_patterns(".*", files.CHECKPOINT, files.CONTROL))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(RUNS):
        sys.exit(f"the gallery has no {', '.join(sorted(unknown))}: choose from {', '.join(RUNS)}")
    for run in sys.argv[1:] or RUNS:
        rebuild(run)
        print(GALLERY / run)

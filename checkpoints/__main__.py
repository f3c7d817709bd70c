"""Trains the gallery anew: `python -m checkpoints [ID ...]`. Without ids, all of it."""

import shutil
import sys
import tempfile
from pathlib import Path

from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import create_run, files
from engine.training.trainer import train

_COMMON = {"device": "cpu", "snapshots": 24}
RUNS = {
    "circle-vae": ("VAE on the circle", {"model": "vae", "data": "circle"}),
    "two-gaussians-vae": ("VAE on two Gaussians", {"model": "vae", "data": "two-gaussians"}),
    "manifold-vae": ("VAE on a manifold", {"model": "vae", "data": "manifold"}),
}


def rebuild(run: str) -> None:
    name, settings = RUNS[run]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, run)
        create_run(folder, RunConfig.model_validate(_COMMON | settings), name)
        if (status := train(folder)).state != "finished":
            sys.exit(f"{run} did not finish: {status.reason}")
        shutil.rmtree(GALLERY / run, ignore_errors=True)
        shutil.copytree(folder, GALLERY / run, ignore=shutil.ignore_patterns(".*", files.CHECKPOINT, files.CONTROL))


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(RUNS):
        sys.exit(f"the gallery has no {', '.join(sorted(unknown))}: choose from {', '.join(RUNS)}")
    for run in sys.argv[1:] or RUNS:
        rebuild(run)
        print(GALLERY / run)

"""Trains the gallery anew: `python -m checkpoints [ID ...]`. Without ids, all of its runs and sweeps.

The work is kept in the folder `gallery` of SLICESCOPE_HOME, so the command goes on where it stopped: delete that folder
to start afresh. The id `classifiers` must be named, as new classifiers void every stored Fréchet distance.
"""

import sys
from pathlib import Path

from app.cli.commands.sweep import sweep
from app.cli.training import train_in_view
from checkpoints.classify import rebuild_classifier
from checkpoints.shipping import ship_run, ship_sweep
from engine.config import RunConfig
from engine.defaults import PRESETS
from engine.evaluation.classifier import CLASSIFIED
from engine.home import home
from engine.models.table import MODELS
from engine.runs import create_run
from engine.sweeps.listing import SHIPPED, SHIPPED_IDS
from engine.sweeps.results import read_results, run_folder

# The name, the settings, and how many of the snapshots to ship: they weigh more than the weights.
RUNS = {
    "digits-s-drae": ("s-DRAE on digits", {"model": "s-drae", "data": "digits"}, 16),
    "circle-vae": ("VAE on the circle", {"model": "vae", "data": "circle"}, 8),
    "two-gaussians-vae": ("VAE on two Gaussians", {"model": "vae", "data": "two-gaussians"}, 8),
    "manifold-vae": ("VAE on a manifold", {"model": "vae", "data": "manifold"}, 8),
    "mnist-preset": ("Sharp preset on MNIST", PRESETS["sharp"] | {"threads": 1}, 6),
}
# These come with the sweep "mnist": each is its row's first seed, however that did.
OF_THE_TABLE = {model: f"mnist-{model}" for model in MODELS}
_TABLE_SNAPSHOTS = 5


def rebuild_run(run_id: str, folder: Path) -> None:
    name, settings, snapshots = RUNS[run_id]
    if not folder.exists():
        create_run(folder, RunConfig.model_validate(settings))
    train_in_view(folder)
    ship_run(folder, run_id, name, snapshots)


def rebuild_sweep(sweep_id: str, folder: Path) -> None:
    sweep(SHIPPED / f"{sweep_id}.toml", out=folder)
    ship_sweep(folder, sweep_id)
    for entry in read_results(folder).entries if sweep_id == "mnist" else ():
        model, first = entry.config.model, entry.chosen.replace(seed=entry.outcomes[0].seed)
        ship_run(run_folder(folder, first), OF_THE_TABLE[model], f"{MODELS[model].label} on MNIST", _TABLE_SNAPSHOTS)


if __name__ == "__main__":
    wanted, known = sys.argv[1:] or [*RUNS, *SHIPPED_IDS], [*RUNS, *SHIPPED_IDS, "classifiers"]
    if unknown := set(wanted) - set(known):
        sys.exit(f"the gallery has no {', '.join(sorted(unknown))}: choose from {', '.join(known)}")
    for data in CLASSIFIED if "classifiers" in wanted else ():
        print(f"The classifier of {data} is right on {rebuild_classifier(data):.2%} of the held-out examples.")
    for part in wanted:
        if part != "classifiers":
            print(part)
            (rebuild_run if part in RUNS else rebuild_sweep)(part, home() / "gallery" / part)

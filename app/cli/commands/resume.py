"""slicescope resume"""

from pathlib import Path
from typing import Annotated

import typer


def resume(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    device: Annotated[str | None, typer.Option(help="Go on here instead: auto, cpu, cuda or cuda:N.")] = None,
) -> None:
    """Go on training a run that was stopped, killed or has failed."""
    from engine.runs.record import read_record
    from engine.runs.status import is_training, read_status

    config = read_record(run).config
    if read_status(run).state == "finished":
        print("This run has finished already.")
        return
    if is_training(run):
        raise ValueError("this run is being trained right now")

    from app.cli.training import train_in_view
    from engine.training.device import choose_device, warm_up

    choose_device(config.replace(device=device or config.device).device)
    warm_up()
    train_in_view(run, device)

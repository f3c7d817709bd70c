"""slicescope sample"""

from pathlib import Path
from typing import Annotated

import typer


def sample(
    run: Annotated[Path, typer.Argument(help="The run's folder.")],
    out: Annotated[Path, typer.Option(help="A .png, .npy or .csv file.")],
    n: Annotated[int, typer.Option("-n", min=1, help="How many samples.")] = 100,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same samples.")] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Decode samples of a run's prior, in the data's own units."""
    from engine.export.values import check_destination, write_values

    check_destination(out, force)

    import torch

    from engine.runs import load_run

    loaded = load_run(run)
    write_values(out, loaded.sample(n, torch.Generator().manual_seed(seed)), loaded.data.columns, force)
    print(f"Wrote {n:,} samples to {out}, from the weights of step {loaded.step:,} of {loaded.record.total_steps:,}.")

"""slicescope import"""

from pathlib import Path
from typing import Annotated

import typer


def import_(
    archive: Annotated[Path, typer.Argument(help="A zip made by `slicescope export` or by the Train page.")],
    out: Annotated[Path | None, typer.Option(help="A new or empty folder. Default: a new one among your runs.")] = None,
) -> None:
    """Take in a run from another installation."""
    from engine.export.archive import unpack_run
    from engine.runs.folders import fresh_folder, own_runs

    folder = out or fresh_folder(own_runs())
    unpack_run(archive, folder)
    print(f"Run: {folder}")

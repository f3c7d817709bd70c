"""slicescope sweep"""

from pathlib import Path
from typing import Annotated

import typer


def sweep(
    file: Annotated[Path, typer.Argument(help="A TOML file of models, settings and seeds.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder, or the one where this sweep stopped.")],
    workers: Annotated[int, typer.Option(min=1, max=256, help="Runs to train at once.")] = 2,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Train on this Ray cluster.")] = None,
    gpus: Annotated[float | None, typer.Option(help="On Ray, the share of a GPU that each run takes.")] = None,
) -> None:
    """Train a grid of models, settings and seeds, and print their table. Run it again to go on where it stopped."""
    from engine.sweeps.plan import read_plan

    plan = read_plan(file)

    from rich import progress

    from app.cli.tables import print_table
    from app.cli.training import caught_signals, download_bar, progress_bar
    from engine.jobs.worker import worker_maker
    from engine.runs.status import Status
    from engine.sweeps.listing import remember
    from engine.sweeps.results import Results
    from engine.sweeps.runner import load_data, run_sweep
    from engine.sweeps.table import Table

    def show(results: Results, training: dict[str, Status]) -> None:
        if not bar.live.is_started:
            print(f"{results.planned - results.done:,} of {results.planned:,} runs to go.", end=" ")
            print(f"The app shows them at /compare?sweep={remember(out)}", flush=True)
            bar.start()
        elif results.done > bar.tasks[0].completed and not bar.console.is_terminal:
            bar.console.print(f"{results.done:,} of {results.planned:,} runs done")
        runs = (f"{name}: {status.step / status.total_steps:.0%}" for name, status in training.items())
        bar.update(task, description="\n".join(runs), completed=results.done, total=results.planned)

    new_worker = worker_maker(ray, gpus)
    with download_bar() as downloading:
        dataset = load_data(plan, downloading)
    with progress_bar(progress.MofNCompleteColumn(), progress.TimeElapsedColumn()) as bar, caught_signals() as caught:
        task = bar.add_task("")
        results = run_sweep(plan, dataset, out, workers, new_worker, show, caught.is_set)
    if results.done < results.planned:
        print(f"Stopped after {results.done:,} of {results.planned:,} runs. The same command goes on from there.")
        raise typer.Exit(130)
    table = Table.read(out)
    print_table(*table.cells())
    print(*table.notes(), sep="\n")

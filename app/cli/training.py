"""What the commands that train share: the progress bars, and a clean stop on Ctrl-C."""

import shlex
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich import progress
from rich.console import Console

from engine.runs import control
from engine.runs.status import Status

if TYPE_CHECKING:
    from engine.data.dataset import Dataset


@contextmanager
def progress_bar(*columns: progress.ProgressColumn) -> Iterator[progress.Progress]:
    title = progress.TextColumn("{task.description}", markup=False)
    bar = progress.Progress(title, progress.BarColumn(), *columns, console=Console(stderr=True), refresh_per_second=4)
    try:
        yield bar  # not started: a mistake that is found first gets its one line, and nothing else
    finally:
        if bar.live.is_started:
            bar.stop()


@contextmanager
def download_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    tasks: dict[str, progress.TaskID] = {}

    def show(name: str, done: int, size: int | None) -> None:
        if name not in tasks:
            bar.start()
            tasks[name] = bar.add_task(name, total=size)
        bar.update(tasks[name], completed=done)

    with progress_bar(progress.DownloadColumn()) as bar:
        yield show


@contextmanager
def caught_signals() -> Iterator[threading.Event]:
    """The first Ctrl-C asks the trainer to save and return. A second one is handled as usual."""
    caught = threading.Event()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def catch(*_: object) -> None:
        caught.set()
        restore()

    before = {number: signal.signal(number, catch) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield caught
    finally:
        restore()


def train_in_view(folder: Path, device: str | None = None, dataset: "Dataset | None" = None) -> None:
    """Trains a run under a progress bar, and says how it ended."""
    from engine.runs.history import read_metrics
    from engine.training.trainer import train

    def show(status: Status) -> None:
        if status.state != "failed" and status.step:
            bar.start()
        description = f"{status.state}, epoch {status.epoch:.1f}, {status.device}"
        bar.update(task, description=description, completed=status.step, total=status.total_steps)

    control.play(folder)
    with progress_bar(progress.MofNCompleteColumn(), progress.TimeRemainingColumn()) as bar, caught_signals() as caught:
        task = bar.add_task("")
        status = train(folder, interrupt=caught.is_set, on_status=show, device=device, dataset=dataset)

    if status.state == "failed":
        raise ValueError(f"{status.reason} ({folder} keeps its weights of step {status.step:,})")
    if status.state != "finished":
        print(f"Stopped at step {status.step:,}. Go on with: slicescope resume {shlex.quote(str(folder))}")
        raise typer.Exit(130 if caught.is_set() else 0)
    error = read_metrics(folder)[-1]["validation_reconstruction"]
    print(f"Finished {status.step:,} steps in {status.seconds:.0f} s. Validation reconstruction error: {error:.4g}")

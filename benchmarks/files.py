"""What ten times the file costs in time and memory. With --celeba: 200,000 faces, from their zip to training."""

import io
import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.timing import duration, print_table, race, ratio

COLUMNS, WARM_UP_ROWS = 30, 100
Job = Callable[[Path], object]


def make(path: Path, rows: int) -> Path:
    if path.suffix == ".zip":
        rng, faces = np.random.default_rng(0), path.stem == "img_align_celeba"
        pictures = [_picture(rng, *(((178, 218), "JPEG") if faces else ((28, 28), "PNG"))) for _ in range(100)]
        with zipfile.ZipFile(path, "w") as archive:
            for row in range(rows):
                archive.writestr(f"{row:06}.jpg" if faces else f"{row % 10}/{row}.png", pictures[row % 100])
        return path
    table = _table(rows)
    writers = {".csv": table.to_csv, ".xlsx": table.to_excel, ".parquet": table.to_parquet}
    writers.get(path.suffix, lambda path: np.save(path, table))(path)
    return path


def _table(rows: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, COLUMNS)).round(5)).add_prefix("v")


def _picture(rng: np.random.Generator, size: tuple[int, int], kind: str) -> bytes:
    image = Image.fromarray(rng.integers(256, size=(12, 12, 3), dtype=np.uint8)).resize(size)
    (image if kind == "JPEG" else image.convert("L")).save(file := io.BytesIO(), kind)
    return file.getvalue()


def read(path: Path) -> object:
    from engine.readers.files import read_file

    return read_file(path)


def compare_halves(path: Path) -> object:
    from engine.comparison.compare import compare_clouds
    from engine.comparison.settings import Settings
    from engine.readers.pairs import Pair

    x, y = np.split(np.load(path), 2)
    y[:, 0] *= 1.2
    return compare_clouds(Pair(x, y, tuple(map(str, range(COLUMNS)))), Settings())


def train_briefly(path: Path) -> object:
    from engine.config import RunConfig
    from engine.data.loading import load_dataset
    from engine.runs import create_run
    from engine.training.trainer import train

    dataset = load_dataset(str(path))
    config = RunConfig.for_shape(dataset.spec.shape, data=str(path), steps=20, snapshots=1, device="cpu")
    create_run(path.with_name("run"), config, dataset=dataset)
    status = train(path.with_name("run"), dataset=dataset)
    assert status.state == "finished", status.reason
    return status


def _measure(job: Job, warm_up: Path | None, path: Path) -> tuple[float, float]:
    """Processor seconds, and the megabytes by which the peak memory grew."""
    if warm_up:
        job(warm_up)
    memory, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    job(path)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory
    return time.process_time() - start, grown / (1e6 if sys.platform == "darwin" else 1e3)


def measure(job: Job, name: str, rows: int, warm: bool = True) -> tuple[float, float]:
    """Each time in a fresh process. Quick jobs take the best of five, as the system's page faults vary widely."""
    processes = multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as folder, processes:
        warm_up = make(Path(folder, f"small-{name}"), WARM_UP_ROWS) if warm else None
        task = (job, warm_up, make(Path(folder, name), rows))
        first = processes.apply(_measure, task)
        return min([first, *(processes.apply(_measure, task) for _ in range(4 if first[0] < 1 else 0))])


def row(title: str, job: Job, name: str, rows: int) -> list[str]:
    (seconds, megabytes), (more_seconds, more_megabytes) = (measure(job, name, size) for size in (rows, 10 * rows))
    return [
        title,
        f"{rows:,} → {10 * rows:,}",
        f"{duration([seconds])} → {duration([more_seconds])} ({more_seconds / seconds:.1f}×)",
        f"{megabytes:.0f} → {more_megabytes:.0f} MB ({more_megabytes / max(megabytes, 1):.1f}×)",
    ]


def against_pandas(rows: int, separator: str, decimal: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        _table(rows).to_csv(path := Path(folder, "a.csv"), sep=separator, decimal=decimal, index=False)
        times = race({"ours": lambda: read(path), "pandas": lambda: pd.read_csv(path, sep=separator, decimal=decimal)})
    return [f"1{decimal}5", duration(times["ours"]), ratio(times["ours"], times["pandas"])]


CASES = [
    ("read CSV", read, "a.csv", 20_000),
    ("read xlsx", read, "a.xlsx", 2_000),
    ("read Parquet", read, "a.parquet", 20_000),
    ("read .npy", read, "a.npy", 20_000),
    ("read a zip of 28×28 PNGs", read, "a.zip", 7_000),
    ("compare", compare_halves, "a.npy", 1_000),
    ("compare", compare_halves, "a.npy", 10_000),
]

if __name__ == "__main__":
    if "--celeba" in sys.argv:
        seconds, megabytes = measure(train_briefly, "img_align_celeba.zip", 200_000, warm=False)
        print(f"{seconds:.0f} s and {megabytes:,.0f} MB; the pixels are {200_000 * 3 * 64 * 64 / 1e6:,.0f} MB as bytes")
    else:
        print_table(["job", "rows", "processor time", "added memory"], (row(*case) for case in CASES))
        header = ["200,000 rows of numbers like", "read CSV", "as a multiple of pandas, which is told the format"]
        print_table(header, (against_pandas(200_000, *marks) for marks in (",.", ";,")))

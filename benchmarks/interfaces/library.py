"""The features as Python calls, once their imports are done."""

import subprocess
import sys
from pathlib import Path

from app.report import html_report
from benchmarks.interfaces.inputs import Input, trained
from benchmarks.timing import timed
from engine.bounds import Report, wording
from engine.bounds import Settings as BoundSettings
from engine.bounds.stored import latest_record
from engine.comparison.compare import compare_clouds
from engine.comparison.settings import Settings
from engine.directions.scatter import scatter_directions
from engine.evaluation.summary import evaluate_run
from engine.export.archive import pack_run
from engine.export.results import results
from engine.export.values import write_values
from engine.readers.pairs import read_pair
from engine.readers.selection import Selection
from engine.runs import load_run


class Library:
    def start(self) -> float:
        return timed(lambda: subprocess.run([sys.executable, "-c", "import engine.discrepancy"], check=True))

    def directions(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: scatter_directions(3, 5.0 + seed, 1, n_samples=given.count, seed=seed))

    def compare(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: compare_clouds(read_pair(given.first, given.second, Selection()), Settings(seed=seed)))

    def train(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: trained(given.first, seed))

    def evaluate(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: evaluate_run(load_run(given.runs[seed])))

    def bounds(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: wording.as_json(Report(latest_record(given.runs[seed]), BoundSettings())))

    def sample(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: write_values(out / "samples.csv", load_run(given.runs[seed]).sample(given.count)))

    def codes(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: write_values(out / "codes.csv", results(load_run(given.runs[seed]), "codes", "all").array))

    def report(self, given: Input, out: Path, seed: int) -> float:
        return timed(lambda: html_report(given.runs[seed]))

    def zip(self, given: Input, out: Path, seed: int) -> float:
        with (out / "run.zip").open("wb") as file:
            return timed(lambda: pack_run(given.runs[seed], file))

"""The features as commands, from the start of the process to its end."""

import subprocess
import sys
from pathlib import Path

from benchmarks.interfaces.inputs import STEPS, Input
from benchmarks.timing import timed


def slicescope(*arguments: object) -> float:
    command = [Path(sys.executable).with_name("slicescope"), *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


class Command:
    def start(self) -> float:
        return slicescope("--help")

    def compare(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("compare", given.first, given.second, "--seed", seed)

    def train(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("train", "--data", given.first, "--steps", STEPS, "--out", out)

    def evaluate(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("evaluate", given.runs[seed])

    def bounds(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("bounds", given.runs[seed])

    def sample(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("sample", given.runs[seed], "-n", given.count, "--out", out / "samples.csv")

    def codes(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("export", given.runs[seed], "--what", "codes", "--out", out / "codes.csv")

    def report(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("export", given.runs[seed], "--out", out / "report.html")

    def zip(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("export", given.runs[seed], "--out", out / "run.zip")

    def sweep(self, given: Input, out: Path, seed: int) -> float:
        return slicescope("sweep", given.sweep, "--out", out)

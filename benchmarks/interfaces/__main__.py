"""python -m benchmarks.interfaces [FEATURE ...]"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # gradio_client reads it at its import

from benchmarks.interfaces.api import Api
from benchmarks.interfaces.command import Command
from benchmarks.interfaces.inputs import ROUNDS, Input, make_input
from benchmarks.interfaces.library import Library
from benchmarks.interfaces.page import Page
from benchmarks.timing import duration, print_table
from engine.latent.background import numba_cache
from tests.browser.driver import running_chromium, running_server
from tests.browser.live import wait_for_umap

FEATURES = [
    "directions",
    "compare",
    "train",
    "evaluate",
    "latent",
    "bounds",
    "sample",
    "codes",
    "report",
    "zip",
    "sweep",
]


def median(feature: Callable[[Input, Path, int], float], given: Input) -> str:
    """Each round has a seed, a run and a folder of its own, so that it finds no earlier answer."""
    times = []
    for seed in range(ROUNDS):
        with tempfile.TemporaryDirectory() as out:
            times.append(feature(given, Path(out), seed))
    return duration(times)


def rows(
    interfaces: list[Library | Command | Page | Api], inputs: list[Input], wanted: list[str]
) -> Iterator[list[str]]:
    for name in wanted:
        if name == "start":
            yield ["start-up", *(duration([each.start() for _ in range(ROUNDS)]) for each in interfaces)]
        else:
            features = (getattr(interface, name, None) for interface in interfaces)
            yield [name, *(" / ".join(median(each, given) for given in inputs) if each else "" for each in features)]


if __name__ == "__main__":
    os.environ["NUMBA_CACHE_DIR"] = str(numba_cache())
    with tempfile.TemporaryDirectory() as home:
        os.environ["SLICESCOPE_HOME"] = home
        inputs = [make_input(Path(home), 240, 6, 100), make_input(Path(home), 40_000, 24, 10_000)]
        with running_server(SLICESCOPE_WARM="1") as url, running_chromium() as browser:
            page = Page(browser, url)
            wait_for_umap(page.app.open("latent?seed=1"))  # so that the server's warming up is over
            interfaces = [Library(), Command(), page, Api(url)]
            header = ["feature", "library", "command line", "page", "API"]
            print_table(header, rows(interfaces, inputs, sys.argv[1:] or ["start", *FEATURES]))

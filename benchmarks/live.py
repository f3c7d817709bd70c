"""Live training through the real server and Chromium, all on this machine: python -m benchmarks.live"""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, print_table, ratio, timed
from engine.config import RunConfig
from engine.latent.background import numba_cache
from engine.runs import control
from engine.runs.status import read_status
from tests.browser.driver import App, projector, running_chromium, running_server
from tests.browser.live import start, status, wait_for_umap

ROUNDS = 5
# A third of the default run, with its snapshots as frequent.
SHORT = f"train?run=new&steps={RunConfig().steps // 3}&snapshots={RunConfig().snapshots // 3}"

# In the page's own clock: from the click to the frame after the samples first change.
_AWAIT_MOVEMENT = """() => {
    window.moved = new Promise((done) => addEventListener("click", ({ timeStamp }) => {
        const seen = new Set()
        const look = () => {
            const image = document.querySelector('[data-chart="samples"] .imagelayer image')
            if (image) seen.add(image.href.baseVal)
            requestAnimationFrame(seen.size < 2 ? look : () => done((performance.now() - timeStamp) / 1000))
        }
        look()
    }, { once: true, capture: true }))
}"""


def training_seconds(folder: Path) -> float:
    while (now := read_status(folder)).state != "finished":
        if now.state == "failed":
            raise RuntimeError(now.reason)
        time.sleep(0.25)
    return now.seconds


def main(app: App) -> None:
    wait_for_umap(app.open("latent?seed=1"))  # so that its compiling is over
    training_seconds(start(app.open("train?run=new&steps=2000&snapshots=2")))  # and the spare worker's start
    loads, first_pictures, watched, unwatched = [], [], [], []
    for _ in range(ROUNDS):
        app.page.goto("about:blank")
        loads.append(timed(lambda: app.open(SHORT)))
        app.page.evaluate(_AWAIT_MOVEMENT)
        folder = start(app)
        first_pictures.append(app.page.evaluate("moved"))
        watched.append(training_seconds(folder))

        folder = start(app.open(SHORT), "Step")
        status(app).get_by_text("Paused").wait_for()
        app.page.goto("about:blank")
        control.play(folder)
        unwatched.append(training_seconds(folder))

    app.open("train?run=new")
    whole = timed(lambda: training_seconds(start(app)))
    print_table(
        ["what", "time", "against", "its time", "ratio"],
        [
            [
                "a run, watched",
                duration(watched),
                "the same run, unwatched",
                duration(unwatched),
                ratio(watched, unwatched),
            ],
            [
                "Play to the first moving picture",
                duration(first_pictures),
                "a page load",
                duration(loads),
                ratio(first_pictures, loads),
            ],
            ["the default run on digits, watched, from Play to its guarantee", duration([whole]), "", "", ""],
        ],
    )


if __name__ == "__main__":
    os.environ["NUMBA_CACHE_DIR"] = str(numba_cache())
    with tempfile.TemporaryDirectory() as home:
        os.environ["SLICESCOPE_HOME"] = home
        with running_server(SLICESCOPE_WARM="1") as url, running_chromium() as browser:
            main(App(projector(browser), url))

"""The time from moving a slider to the repainted picture, against a bare Streamlit page, in Chromium.

python -m benchmarks.feel [PATH ...]      only those views
"""

import itertools
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.timing import duration, print_table, ratio
from tests.browser.driver import App, projector, running_chromium, running_server

MOVES = 5
# A view, and the slider that is moved in it.
VIEWS = [
    ("directions", "kappa"),
    ("directions?k=50&n=1000", "kappa"),
    ("directions?view=sphere", "kappa"),
    ("directions?view=cosine&d=1024", "kappa"),
    ("discrepancy", "kappa"),
    ("discrepancy?view=slice", "angle"),
    ("discrepancy?view=kappa", "kappa"),
    ("discrepancy?view=beta", "beta"),
    ("discrepancy?d=3", "kappa"),
]
# Without a GPU, WebGL is drawn in software. These views meet a bare 3-D chart too, which pays for that as well.
SPATIAL = ("directions?view=sphere", "discrepancy?d=3")

# From the pointer's event to the end of the first frame that shows the new figure. Streamlit's slider reports on
# release and ours on the press, so each clock starts then.
STOPWATCH = """([start, ours]) => {
    const paints = () => [...document.querySelectorAll(".chart")].map((chart) => chart.dataset.paints).join()
    const shown = () => ours
        ? document.documentElement.dataset.settled && paints()
        : document.querySelector(".js-plotly-plot")?._fullLayout?.meta
    const before = shown()
    window.seconds = null
    addEventListener(start, ({ timeStamp }) => {
        const check = () => shown() && shown() !== before
            ? setTimeout(() => (window.seconds = (performance.now() - timeStamp) / 1000))
            : requestAnimationFrame(check)
        requestAnimationFrame(check)
    }, { once: true, capture: true })
}"""


@contextmanager
def bare_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=1"]
    command = [sys.executable, "-u", "-m", "streamlit", "run", Path(__file__).with_name("bare_page.py"), *options]
    with subprocess.Popen([*command, "--browser.gatherUsageStats=0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout if "URL" in line)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.kill()


def time_move(page: Page, track: Locator, ours: bool, turn: int) -> float:
    """Each turn clicks a place on the track that no earlier one did."""
    page.bring_to_front()
    box = track.bounding_box()
    page.evaluate(STOPWATCH, ["pointerdown" if ours else "pointerup", ours])
    page.mouse.click(box["x"] + (0.2 + 0.11 * turn) * box["width"], box["y"] + box["height"] / 2)
    seconds = page.wait_for_function("window.seconds", polling=50).json_value()
    time.sleep(0.1)
    return seconds


def compare(app: App, bare: Page, path: str, slider: str, seed: int) -> list[object]:
    """Views share caches, so each needs a `seed` of its own."""
    app.open(f"{path}{'&' if '?' in path else '?'}seed={seed}")
    track = app.control(slider).locator("input[type=range]")
    bare_track = bare.get_by_test_id("stSlider").locator("[data-orientation]").last
    # The first turn warms both.
    turns = [
        (time_move(app.page, track, True, turn), time_move(bare, bare_track, False, turn)) for turn in range(MOVES + 1)
    ]
    ours, theirs = zip(*turns[1:], strict=True)
    return [f"`/{path}`", slider, duration(ours), duration(theirs), ratio(ours, theirs)]


def main(*paths: str) -> None:
    seeds = itertools.count()
    with running_server() as url, bare_server() as bare_url, running_chromium() as browser:
        app, bare = App(projector(browser), url), projector(browser).new_page()
        for kind, views in {"2-D": VIEWS, "3-D": [view for view in VIEWS if view[0] in SPATIAL]}.items():
            bare.goto(f"{bare_url}?chart={kind}")
            bare.locator(".js-plotly-plot .main-svg").first.wait_for()
            rows = (compare(app, bare, *view, next(seeds)) for view in views if view[0] in paths or not paths)
            print_table(["view", "slider", "SliceScope", f"bare page, {kind} chart", "ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The time from moving a slider to the repainted picture, against a bare Streamlit page, in Chromium.

python -m benchmarks.feel [WORD]      only the views whose path holds WORD
"""

import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks.timing import duration, print_table, ratio
from tests.browser.driver import App, projector, running_chromium, running_server

ROUNDS = 3
MOVES = 3
# A view, and the slider that is moved in it.
VIEWS = [
    ("directions", "kappa"),
    ("directions?k=50&n=1000", "kappa"),
    ("directions?view=sphere", "kappa"),
    ("directions?view=cosine&d=1024", "kappa"),
    ("discrepancy", "kappa"),
    ("discrepancy", "beta"),
    ("discrepancy?view=slice", "angle"),
    ("discrepancy?view=kappa", "kappa"),
    ("discrepancy?view=beta", "beta"),
    ("discrepancy?d=3", "kappa"),
]

# From the pointer's event to the end of the first frame that shows the new figure. Streamlit's slider reports on
# release and ours on the press, so each clock starts then.
STOPWATCH = """([start, ours]) => {
    const shown = () => ours
        ? document.documentElement.dataset.settled && [...document.querySelectorAll(".chart")].map((c) => c.dataset.paints).join()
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
            process.terminate()


def median_move(page: Page, track: Locator, ours: bool, turn: int) -> float:
    """Each turn clicks places on the track that no earlier one did, so no cache of values can answer."""
    page.bring_to_front()
    box = track.bounding_box()
    seconds = []
    for move in range(MOVES):
        page.evaluate(STOPWATCH, ["pointerdown" if ours else "pointerup", ours])
        share = 0.2 + 0.22 * move + 0.03 * turn
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        seconds.append(page.wait_for_function("window.seconds", polling=50).json_value())
        time.sleep(0.1)
    return statistics.median(seconds)


def compare(app: App, bare: Page, path: str, slider: str) -> list[object]:
    track = app.open(path).control(slider).locator("input[type=range]")
    bare_track = bare.get_by_test_id("stSlider").locator("[data-orientation]").last
    # The first turn warms both.
    turns = [
        (median_move(app.page, track, True, turn), median_move(bare, bare_track, False, turn))
        for turn in range(ROUNDS + 1)
    ]
    ours, theirs = zip(*turns[1:], strict=True)
    return [f"`/{path}`", slider, duration(ours), duration(theirs), ratio(ours, theirs)]


def main(word: str = "") -> None:
    with running_server() as url, bare_server() as bare_url, running_chromium() as browser:
        app, bare = App(projector(browser), url), projector(browser).new_page()
        bare.goto(bare_url)
        bare.locator(".js-plotly-plot .point").first.wait_for()
        rows = (compare(app, bare, path, slider) for path, slider in VIEWS if word in path)
        print_table(["view", "slider", "SliceScope", "bare page", "ratio"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Starts the real server and drives it in Chromium, for the tests and the benchmarks.

Screenshots, light and dark: python -m tests.browser.driver FOLDER "directions?kappa=20" ...
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect, sync_playwright

from app.access.keys import Keys

TOKEN = "the-owner-of-the-tests"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS / 2)


@contextmanager
def running_server(*options, command=("-c", "from app.cli.main import main; main()", "app"), **environment):
    """`slicescope app` on a free port. Yields the URL that visitors open."""
    process = subprocess.Popen(
        [sys.executable, *command, "--no-browser", "--port", "0", *options],
        env={"SLICESCOPE_WARM": "0", **os.environ, "SLICESCOPE_TOKEN": TOKEN, **environment},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        yield re.search(r"http://[^\s?]+", process.stdout.readline())[0]
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            process.stdout.close()


@contextmanager
def running_chromium():
    """The Chromium on PATH, or else Playwright's own."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        # Without a GPU, WebGL needs the software renderer; everything else is faster without it.
        flags = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
        browser = playwright.chromium.launch(executable_path=found, args=flags)
        yield browser
        browser.close()


class App:
    """One tab on the app. `page` is Playwright's; `problems` gathers what should never happen."""

    def __init__(self, context, url):
        self.url = url
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(f"exception: {error.stack or error}"))
        self.page.on("console", self._note_console)
        self.page.on("request", self._note_request)

    def _note_console(self, message):
        # On a deep link Streamlit first looks for its server under the page's own path.
        probe = re.search(r"/_stcore/(health|host-config)$", message.location.get("url", ""))
        if message.type == "error" and not probe:
            self.problems.append(f"console: {message.text} ({message.location.get('url')})")

    def _note_request(self, request):
        target = urlsplit(request.url)
        if target.scheme in ("http", "https") and target.netloc != urlsplit(self.url).netloc:
            self.problems.append(f"request to another host: {request.url}")

    def open(self, path=""):
        self.page.goto(self.url + path.lstrip("/"))
        return self.settle()

    def settle(self, page=None):
        """Waits until the server has answered everything and the charts are painted; on `page`, if one is named."""
        self.page.wait_for_function(
            """(page) => {
                const settled = document.documentElement.dataset.settled
                const charts = [...document.querySelectorAll(".chart")].filter((chart) => chart.offsetWidth)
                return settled && (!page || settled === page) && charts.every((chart) => chart.dataset.paints)
            }""",
            arg=page,
        )
        assert not self.faults(), "the page failed; the server's log is in the captured output"
        return self

    def faults(self):
        return self.page.locator('[class*="st-key-fault-"], [data-testid="stException"]').all_inner_texts()

    def control(self, key):
        return self.page.locator(f'[data-control="{key}"]')

    def set(self, key, value):
        """Sets any control as a user would, to the value that its URL would hold, and waits for the answer."""
        control = self.control(key)
        control.wait_for(state="attached")
        if not control.is_visible():
            self.page.locator("details", has=control).locator("summary").click()
        kind = control.get_attribute("class").split()[1]
        if kind in ("tabs", "buttons"):
            control.locator(f'input[value="{value}"]').check()
        elif kind == "menu":
            control.locator("select").select_option(str(value))
        elif kind == "toggle":
            control.locator("input").set_checked(bool(int(value)))
        else:
            control.locator("input[type=text]").fill(str(value))
            control.locator("input[type=text]").press("Enter")
        return self.settle()

    def query(self):
        """The URL's query. The browser writes it at most three times a second."""
        self.page.wait_for_timeout(400)
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query, keep_blank_values=True))

    def chart(self, key):
        return self.page.locator(f'[data-chart="{key}"]')

    def paints(self, key):
        return int(self.chart(key).get_attribute("data-paints") or 0)

    def traces(self, key):
        """The name and numbers of each trace that the chart shows now."""
        return (
            self.chart(key)
            .locator(".plot")
            .evaluate(
                """(plot) => {
                const list = (values) => values?.map ? Array.from(values, list) : values
                return plot._fullData.map(({ name, x, y, z }) => ({ name, x: list(x), y: list(y), z: list(z) }))
            }"""
            )
        )

    def pixel(self, key, x, y):
        """Where a point in data coordinates is on the screen, for `page.mouse`."""
        return (
            self.chart(key)
            .locator(".plot")
            .evaluate(
                """(plot, [x, y]) => {
                const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect()
                return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)]
            }""",
                [x, y],
            )
        )

    def trace_path(self, key, points):
        """Presses, moves through points in data coordinates, and releases: a drag, a stroke or a lasso."""
        first, *rest = [self.pixel(key, *point) for point in points]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for pixel in rest:
            self.page.mouse.move(*pixel, steps=4)
        self.page.mouse.up()
        return self.settle()

    def screenshots(self, stem):
        """Writes STEM-light.png and STEM-dark.png."""
        for scheme in ("dark", "light"):
            self.page.emulate_media(color_scheme=scheme)
            self.page.wait_for_timeout(500)
            self.settle().page.screenshot(path=f"{stem}-{scheme}.png")


def projector(browser, owner=True):
    """A profile of its own: the owner's, as if it had opened the link with the token, or a new visitor's."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    if owner:
        name, value = Keys(TOKEN).owner_cookie
        context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}])
    return context


if __name__ == "__main__":
    folder, *paths = sys.argv[1:]
    with running_server() as url, running_chromium() as browser:
        app = App(projector(browser), url)
        for path in paths:
            stem = Path(folder, re.sub(r"\W+", "-", path).strip("-") or "home")
            app.open(path).screenshots(stem)
            print(f"{stem}-light.png", *app.problems)

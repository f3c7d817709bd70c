"""The features on their pages, in Chromium: from the user's act to the painted answer or the saved file."""

from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.interfaces.inputs import STEPS, Input
from benchmarks.timing import timed
from tests.browser.driver import App, projector, running_server
from tests.browser.live import downloaded, press, upload

MOST_DIRECTIONS = 1000


class Page:
    def __init__(self, browser: Browser, url: str) -> None:
        self.browser, self.app = browser, App(projector(browser), url)

    def _open(self, path: str) -> float:
        self.app.page.goto("about:blank")
        return timed(lambda: self.app.open(path))

    def _await(self, text: str) -> None:
        """Playwright's own waiting looks only twice a second."""
        self.app.page.wait_for_function("(text) => document.body.innerText.includes(text)", arg=text, polling=30)

    def _downloads(self, run: Path) -> App:
        self.app.open(f"train?run={run.name}").page.get_by_role("button", name="Download").click()
        return self.app.settle()

    def start(self) -> float:
        with projector(self.browser) as profile, running_server() as url:
            return timed(App(profile, url).open)

    def directions(self, given: Input, out: Path, seed: int) -> float:
        return self._open(f"directions?kappa={5 + seed}&n={min(given.count, MOST_DIRECTIONS)}&seed={seed}")

    def compare(self, given: Input, out: Path, seed: int) -> float:
        app = self.app.open(f"discrepancy?view=own&seed={seed}")

        def answer() -> None:
            upload(app, given.first, "first-file")
            self._await("Now add a second file")
            upload(app, given.second, "second-file")
            self._await("shuffles of the rows")
            app.settle()

        return timed(answer)

    def train(self, given: Input, out: Path, seed: int) -> float:
        app = self.app.open(f"train?run=new&data=own&steps={STEPS}")

        def finish() -> None:
            upload(app, given.first)
            self._await("rows of")
            press(app.settle(), "Play")
            self._await("Finished")

        return timed(finish)

    def evaluate(self, given: Input, out: Path, seed: int) -> float:
        return self._open(f"compare?sweep=runs&runs={given.runs[seed].name}")

    def latent(self, given: Input, out: Path, seed: int) -> float:
        return self._open(f"latent?run={given.runs[seed].name}")

    def bounds(self, given: Input, out: Path, seed: int) -> float:
        return self._open(f"bounds?run={given.runs[seed].name}")

    def sample(self, given: Input, out: Path, seed: int) -> float:
        app = self._downloads(given.runs[seed])
        app.page.get_by_label("How many").fill(str(given.count))
        app.page.keyboard.press("Enter")
        app.page.wait_for_timeout(500)
        return timed(lambda: downloaded(app, "CSV"))

    def codes(self, given: Input, out: Path, seed: int) -> float:
        app = self._downloads(given.runs[seed])
        app.page.get_by_test_id("stRadio").get_by_text("Codes").click()
        app.page.get_by_text("in the data's order").wait_for()
        return timed(lambda: downloaded(app, "CSV"))

    def report(self, given: Input, out: Path, seed: int) -> float:
        app = self._downloads(given.runs[seed])
        return timed(lambda: downloaded(app, "Report"))

    def zip(self, given: Input, out: Path, seed: int) -> float:
        app = self._downloads(given.runs[seed])
        return timed(lambda: downloaded(app, "The run as a zip"))

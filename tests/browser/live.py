"""Steering and reading the Train and Latent pages."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from app.access.callers import OWNER
from app.workspace import workspace_of
from engine.home import home
from engine.runs.history import snapshot_steps
from tests.waiting import eventually

COMPILING_MS = 900_000  # UMAP, at low priority on a busy machine


@contextmanager
def no_runs_left():
    """The server is shared with other tests, whose pages would open on these runs."""
    workspace = workspace_of(OWNER)
    before = workspace.runs()
    try:
        yield
    finally:
        for name, run in workspace.runs().items():
            if name not in before:
                workspace.delete(run.folder)


def press(app, label):
    app.page.get_by_role("button", name=re.compile(rf"(^|\s){label}$")).locator("visible=true").click()


def upload(app, path, key="training-file"):
    app.page.locator(f".st-key-{key} input[type=file]").set_input_files(path)


def downloaded(app, label):
    with app.page.expect_download() as started:
        press(app, label)
    return started.value.path()


def status(app):
    return app.page.locator(".st-key-status")


def shown_step(app):
    return int(re.search(r"step ([\d,]+) of", status(app).inner_text())[1].replace(",", ""))


def start(app, button="Play"):
    """Starts the run that the form describes, and gives its folder."""
    press(app, button)
    app.page.wait_for_function("/run=\\d/.test(location.search)")
    folder = next(home().glob(f"**/runs/{app.query()['run']}"))
    eventually(lambda: snapshot_steps(folder))  # a worker that is not warm may take long on a busy machine
    return folder


def picture(app, chart):
    """The image that a chart shows now."""
    return app.chart(chart).locator(".imagelayer image").get_attribute("href")


def series(app, chart):
    return {trace["name"]: trace for trace in app.traces(chart)}


def wait_for_umap(app):
    expect(app.chart("map").locator(".title")).to_have_text(re.compile(r"^UMAP of step [\d,]+$"), timeout=COMPILING_MS)
    return app.settle()

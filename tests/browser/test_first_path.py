"""A new user's first walk through the app, by its own links."""

import pytest
from playwright.sync_api import expect

from engine.bounds.stored import read_records
from engine.runs import control
from engine.runs.history import read_examples
from tests.browser.live import picture, press, series, start, status, wait_for_umap


def visit(app, title, page):
    app.page.get_by_test_id("stHeader").get_by_role("link", name=title).click()
    return app.settle(page)


def test_from_directions_to_a_guarantee(visitor):
    app = visitor  # who has only the address, and can do all that the owner can here
    visit(app.open(), "Directions", "directions")
    for key, value in {"kappa": 50, "k": 3}.items():
        before = app.traces("circle")
        assert app.set(key, value).traces("circle") != before
    expect(app.chart("circle")).to_contain_text("von Mises-Fisher")
    expect(app.chart("circle")).to_contain_text("power spherical", ignore_case=True)

    def gauge():
        return {name: trace["x"][0] for name, trace in series(app, "gauge").items()}

    visit(app, "Discrepancy", "discrepancy").set("kappa", 0)
    assert gauge()["SSFG"] == pytest.approx(gauge()["SFG"], rel=0.01)
    app.set("kappa", 10_000)
    sharp = gauge()
    assert sharp["SSFG"] == pytest.approx(sharp["max-SFG"], rel=0.01)
    app.set("beta", 0.8)
    assert gauge()["SSFG"] != sharp["SSFG"]

    visit(app, "Train", "train").set("steps", 600)
    folder = start(app, "Step")
    expect(status(app)).to_contain_text("Paused · step 1 of 600")
    expect(app.chart("bounds")).to_contain_text("Bounds: preview")
    early = {chart: picture(app.settle(), chart) for chart in ("reconstructions", "samples")}
    first_caption = app.chart("bounds").locator("figcaption").inner_text()
    control.step(folder, 299)  # half way, however fast the machine is
    expect(status(app)).to_contain_text("Paused · step 300 of 600")
    assert all(picture(app.settle(), chart) != before for chart, before in early.items())
    assert app.chart("bounds").locator("figcaption").inner_text() != first_caption
    expect(app.chart("bounds")).to_contain_text("Bounds: preview")
    press(app, "Play")
    expect(status(app)).to_contain_text("Finished")
    expect(app.chart("bounds")).to_contain_text("Bounds: guarantee")
    loss = series(app.settle(), "losses")["total"]["y"]
    assert loss[-1] < loss[0] / 3
    assert [record.part for record in read_records(folder)][-2:] == ["validation", "held-out"]

    wait_for_umap(visit(app, "Latent space", "latent"))
    assert app.query()["run"] == folder.name
    clouds = series(app, "map")
    assert sum(len(clouds[str(digit)]["x"]) for digit in range(10)) == len(read_examples(folder).values)
    assert clouds["prior"]["x"]
    assert series(wait_for_umap(app.set("neighbours", 5)), "map")["prior"] != clouds["prior"]

    visit(app, "Bounds", "bounds")
    assert app.query()["run"] == folder.name
    expect(app.page.locator(".st-key-statement")).to_contain_text("held-out points")
    expect(app.chart("terms")).to_contain_text("PAC-Bayes")

import threading

import pytest
from playwright.sync_api import expect

from engine.config import RunConfig
from engine.runs import control, create_run
from engine.runs.folders import delete_run, fresh_folder, list_runs, own_runs
from engine.training.trainer import train


def statement(app):
    return app.page.locator(".st-key-statement")


def bounds(app):
    """The lengths of all the bars, row by row."""
    bars = [trace["x"] for trace in app.traces("terms") if trace["name"] not in ("what is bounded", "baselines")]
    return [sum(row) for row in zip(*bars, strict=True)]


@pytest.fixture
def folder():
    """An untrained run on digits. It is deleted afterwards, with any that were made from it."""
    folder = fresh_folder(own_runs())
    create_run(
        folder, RunConfig(model="vae", data="digits", width=32, batch_size=100, steps=120, snapshots=4), "Watched"
    )
    yield folder
    for run in list_runs(own_runs()):
        if run.name.startswith("Watched"):
            delete_run(run.folder)


def test_the_bounds_move_while_a_run_trains_and_end_in_a_guarantee(app, folder):
    app.open(f"bounds?run={folder.name}")
    expect(app.page.get_by_text("as soon as a run has begun")).to_be_visible()
    control.step(folder, 1)
    done = threading.Event()
    trainer = threading.Thread(target=train, args=(folder, done.is_set))
    trainer.start()
    try:
        expect(statement(app)).to_contain_text("at epoch 0.09")
        early = bounds(app.settle())
        control.step(folder, 87)
        expect(statement(app)).to_contain_text("256 validation points at epoch 8;")
        expect(statement(app)).to_contain_text("Preview, not a guarantee")
        assert all(now != before for now, before in zip(bounds(app.settle()), early, strict=True))
        control.play(folder)
        expect(statement(app)).to_contain_text("350 held-out points")
    finally:
        done.set()
        trainer.join()
    expect(statement(app)).to_contain_text("With 95% confidence")
    assert [trace["name"] for trace in app.set("view", "time").traces("time")].count("guarantee") == 2


def test_each_slider_moves_the_bounds_the_way_it_should(app):
    best = bounds(app.open("bounds?run=manifold-vae&quantity=reconstruction"))
    for key, value in {"lam": 8, "delta": 0.001, "a": 9, "best_of": 50, "n": 300}.items():
        before = bounds(app)
        assert bounds(app.set(key, value))[0] > before[0], key
    expect(statement(app)).to_contain_text("Projection, not a guarantee")
    expect(statement(app)).to_contain_text("with 99.933% confidence")
    expect(app.page.locator(".katex-display")).to_contain_text("300")
    assert app.query().keys() >= {"lam", "delta", "a", "best_of", "n"}

    app.open("bounds?run=manifold-vae&lam=8")
    app.control("lam").get_by_text("best", exact=True).click()
    assert bounds(app.settle()) == best


def test_a_click_on_a_bar_explains_it_and_a_stated_manifold_adds_three(app):
    app.open("bounds?run=circle-vae")
    expect(statement(app)).to_contain_text("With 95% confidence")
    app.page.mouse.click(*app.pixel("terms", 12, 0))
    expect(statement(app)).to_contain_text("vacuous, as no two points lie more than 3.8 apart, and the Lipschitz term")
    expect(app.control("a")).to_have_count(0)
    app.set("manifold", "2, 2").set("a", 7)
    assert app.query()["method"] == "pac-bayes-manifold"
    assert app.page.locator(".katex-error").count() == 0


def test_one_button_trains_a_family_and_plots_it(app, folder):
    train(folder)
    app.open(f"bounds?run={folder.name}&view=family")
    app.page.get_by_role("button", name="Train 4 runs").click()
    expect(app.page.get_by_role("button", name="All trained")).to_be_visible(timeout=120_000)
    expect(statement(app)).to_contain_text("δ/10")
    certificates, published = (trace for trace in app.settle().traces("family") if trace["name"] == "guarantee")
    assert len(certificates["x"]) == 5
    assert all(tight < loose for tight, loose in zip(certificates["y"], published["y"], strict=True))

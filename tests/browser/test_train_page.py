import re
import zipfile

import pytest
from playwright.sync_api import expect

from engine.config import RunConfig
from engine.defaults import PRESETS
from engine.gallery import GALLERY
from engine.runs import control, create_run
from engine.runs.files import RECORD
from engine.runs.folders import fresh_folder, own_runs
from engine.runs.history import read_snapshot, snapshot_steps
from engine.runs.record import read_record
from engine.runs.status import is_training, mark_failed, read_status
from engine.training.trainer import train
from tests.browser.live import no_runs_left, picture, press, series, shown_step, start, status
from tests.waiting import eventually


@pytest.fixture(autouse=True)
def tidy(server):
    with no_runs_left():
        yield


def test_a_run_is_stepped_played_changed_refreshed_paused_stopped_and_resumed(app):
    app.open("train?model=ms-drae&steps=10000000&snapshots=1000&width=32")
    folder = start(app, "Step")
    expect(status(app)).to_contain_text("Paused · step 1 of 10,000,000")
    expect(status(app)).to_contain_text(re.compile(r"CPU, 1 thread|NVIDIA"))
    press(app, "Step")
    expect(status(app)).to_contain_text("Paused · step 2 of")
    assert series(app.settle(), "losses")["MSSFG"]["x"] == [1, 2]

    charts = ("reconstructions", "samples", "codes", "losses", "directions", "bounds")
    app.page.evaluate("document.querySelectorAll('.chart .main-svg').forEach((svg) => (svg.dataset.old = 1))")
    paints, samples = {chart: app.paints(chart) for chart in charts}, picture(app, "samples")
    press(app, "Play")
    expect(status(app)).to_contain_text("Training")
    for key, value in {"kappa": 200, "beta": 0.5, "n_components": 3, "reg_weight": 7}.items():
        app.set(key, value)
    eventually(lambda: not control.read_control(folder).pending)
    press(app, "Pause")
    expect(status(app)).to_contain_text("Paused")
    assert all(app.settle().paints(chart) > paints[chart] for chart in charts)
    assert picture(app, "samples") != samples
    assert app.page.locator(".chart .main-svg:not([data-old])").count() == 0  # repainted in place, so no flicker

    stored = {name: value for change in control.read_changes(folder) for name, value in change.settings.items()}
    assert stored == {"kappa": 200, "beta": 0.5, "n_components": 3, "reg_weight": 7}
    for label in ("κ = 200", "β = 0.5", "k = 3", "weight = 7"):
        expect(app.chart("losses")).to_contain_text(label)
    assert len(read_snapshot(folder, shown_step(app)).directions) == 3

    paused_at = shown_step(app)
    press(app, "Play")
    expect(status(app)).to_contain_text("Training")
    app.page.reload()
    expect(status(app.settle())).to_contain_text("Training")
    expect(app.control("kappa").locator("input[type=text]")).to_have_value("200")
    eventually(lambda: shown_step(app) > paused_at)
    assert app.open("train").query() == {"run": folder.name}  # as after a closed tab

    app.open(f"train?run={folder.name}&kappa=1")
    assert control.current_config(folder).kappa == 200  # a link changes no run
    press(app, "Stop")
    expect(status(app)).to_contain_text("Stopped")
    assert not is_training(folder)
    stopped_at = shown_step(app)
    press(app, "Resume")
    eventually(lambda: shown_step(app) > stopped_at)

    press(app, "Delete")
    press(app, "Delete for good")
    expect(app.chart("data")).to_be_visible()
    assert not folder.exists()


def test_the_form_follows_the_model_and_the_data(app):
    app.open("train?network=conv&reg_weight=77&kappa=5")
    expect(app.page.locator(".katex-mathml")).to_contain_text([r"77 \cdot"])
    app.set("data", "moons")
    assert app.query() == {"run": "new", "data": "moons", "kappa": "5"}
    assert len(series(app, "data")["data"]["x"]) == 1000
    app.set("model", "vae")
    expect(app.control("kappa")).to_have_count(0)
    expect(app.control("reg_weight").locator("input[type=text]")).to_have_value(
        f"{RunConfig(model='vae', data='moons').reg_weight:g}"
    )


def test_the_time_slider_replays_generated_points_over_real_ones(app):
    folder = GALLERY / "circle-vae"
    app.open(f"train?run={folder.name}&view=samples")
    expect(app.page.get_by_role("button", name="Delete")).to_have_count(0)
    step = snapshot_steps(folder)[-5]
    clouds = series(app.set("step", step), "samples")
    assert clouds["generated"]["x"] == pytest.approx(read_snapshot(folder, step).samples[:, 0])
    assert len(clouds["data"]["x"]) > 100
    assert app.query()["step"] == str(step)
    expect(app.set("view", "bounds").chart("bounds")).to_contain_text("Preview, not a guarantee")
    app.page.get_by_role("button", name="Play Replay").click()
    expect(app.chart("bounds")).to_contain_text("held-out points")

    press(app, "New run like this…")
    expect(app.chart("data")).to_contain_text("Circle")
    expect(app.control("model").locator("select")).to_have_value("vae")


def test_a_failed_run_says_why_and_can_be_renamed_and_downloaded(app):
    folder, name = fresh_folder(own_runs()), "<b>x</b> **y** [z](http://example.org)"
    create_run(folder, RunConfig(model="vae", width=8))
    mark_failed(folder, "the disk is full")
    app.open(f"train?run={folder.name}")
    expect(app.page.get_by_text("It ended because the disk is full")).to_be_visible()

    press(app, "Rename")
    app.page.get_by_label("Name", exact=True).fill(name)
    press(app, "Save")
    expect(app.control("run")).to_contain_text(name)
    assert read_record(folder).name == name
    app.page.keyboard.press("Escape")

    press(app, "Download")
    with app.page.expect_download() as download:
        press(app, "The run as a zip")
    assert any(member.endswith(RECORD) for member in zipfile.ZipFile(download.value.path()).namelist())


def test_a_damaged_run_is_named_and_can_be_deleted(app):
    folder = fresh_folder(own_runs())
    folder.mkdir(parents=True)
    (folder / RECORD).write_text("{")
    app.open(f"train?run={folder.name}")
    expect(app.page.get_by_text("the run is damaged")).to_be_visible()
    press(app, "Delete")
    press(app, "Delete for good")
    eventually(lambda: not folder.exists())


def test_a_button_fills_the_form_with_the_preset(app):
    app.open("train?run=new&kappa=3")
    press(app, "Use the sharp MNIST preset")
    query = app.settle().query()
    settings = {name: value for name, value in query.items() if name in RunConfig.model_fields}
    assert RunConfig(**settings) == RunConfig(**PRESETS["sharp"])


def test_a_browser_that_paints_nothing_is_sent_no_news_and_catches_up_later(app):
    folder = fresh_folder(own_runs())
    create_run(folder, RunConfig(model="vae", width=8))
    app.open(f"train?run={folder.name}")
    app.page.evaluate("() => { held = []; frame = requestAnimationFrame; requestAnimationFrame = (f) => held.push(f) }")
    control.pause(folder)
    expect(status(app)).to_contain_text("Paused")
    app.page.wait_for_timeout(2000)
    control.stop(folder)
    app.page.wait_for_timeout(2000)
    assert "Paused" in status(app).inner_text()
    app.page.evaluate("() => { requestAnimationFrame = frame; held.forEach((f) => frame(f)) }")
    expect(status(app)).to_contain_text("Stopped")


def test_news_that_comes_before_the_scripts_have_loaded_leaves_no_chart_blank(app):
    folder = fresh_folder(own_runs())
    create_run(folder, RunConfig(model="vae", width=8))
    control.stop(folder)
    train(folder)
    held = []
    app.page.route("**/assets/kit.js", lambda route: held.append(route))
    app.page.goto(f"{app.url}train?run={folder.name}&view=losses")
    expect(status(app)).to_contain_text("Stopped")
    eventually(lambda: app.page.wait_for_timeout(50) or held)
    control.write_changes(folder, [control.Change(step=0, settings={"reg_weight": 7})])
    control.pause(folder)
    expect(status(app)).to_contain_text("Paused")
    held[0].continue_()
    expect(app.chart("losses")).to_contain_text("weight = 7")


def test_presenting_a_run_keeps_the_settings_that_were_moved_and_fits_a_projector(app):
    folder = fresh_folder(own_runs())
    create_run(folder, RunConfig(width=8))
    control.step(folder, 1)
    train(folder, interrupt=lambda: read_status(folder).step > 0)
    app.open(f"train?run={folder.name}").set("beta", 0.5)
    app.page.get_by_role("button", name="Present").click()
    assert app.settle().query()["present"] == "view,run,reg_weight,beta,step"
    expect(app.page.locator(".chart")).to_have_count(6)
    for shown in app.page.locator(".chart, .control").all():
        expect(shown).to_be_in_viewport(ratio=0.99)
    cut_short = "(labels) => labels.filter((label) => label.scrollWidth > label.clientWidth).length"
    assert app.page.locator(".st-key-side button :is(p, div, span)").evaluate_all(cut_short) == 0

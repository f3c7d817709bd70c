"""What every page shares, seen on the Directions page."""

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from app.lessons import lessons
from tests.browser.driver import App, running_server


def heading(app):
    return app.chart("circle").locator(".annotation").first


def test_the_picture_follows_a_drag_the_keyboard_and_play(app):
    app.open("directions")
    slider, number = app.control("kappa").get_by_role("slider"), app.control("kappa").get_by_role("textbox")
    plot = app.chart("circle").locator(".plot").element_handle()
    history, box = app.page.evaluate("history.length"), slider.bounding_box()
    app.page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 10)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 10, steps=15)
    assert float(number.input_value()) > 100
    expect(heading(app)).to_contain_text(f"κ = {number.input_value()}density")
    app.page.mouse.up()

    slider.press("Home")
    slider.press("ArrowRight")
    expect(heading(app)).to_contain_text("κ = 0.1density")
    assert app.settle().query() == {"kappa": "0.1"}

    app.set("kappa", 20000).page.get_by_role("button", name="Play Concentration").press("Enter")
    paints = app.paints("circle")
    expect(number).to_have_value("100000")
    expect(app.page.get_by_role("button", name="Play Concentration")).to_have_attribute("aria-pressed", "false")
    assert app.settle().paints("circle") > paints + 1
    assert plot.evaluate("(plot) => plot.isConnected"), "it repaints in place"
    assert app.page.evaluate("history.length") == history


def test_a_figure_is_dimmed_until_its_answer_comes_and_the_newest_value_wins(app):
    held, holding = [], []

    def delay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: held.append((server, message)) if holding else server.send(message))

    app.page.route_web_socket("**/_stcore/stream", delay)
    app.open("directions?kappa=1")
    holding.append(True)
    for _ in range(5):
        app.control("kappa").get_by_role("slider").press("ArrowRight")
    expect(app.chart("circle")).to_have_css("opacity", "0.35")
    [(server, message)] = held
    holding.clear()
    server.send(message)
    expect(heading(app)).to_contain_text("κ = 1.8density")
    expect(app.chart("circle")).to_have_css("opacity", "1")


def test_broken_values_fall_back_and_a_figure_offers_its_data_image_and_python(app):
    app.open("directions?kappa=-3&k=<b>2</b>&n=12&lesson=nothing")
    notices = app.page.locator(".notice")
    expect(notices).to_have_count(3)
    expect(notices.filter(has_text="“<b>2</b>” will not do for k")).to_be_visible()
    assert app.query() == {"n": "12"}
    while notices.count():
        notices.first.get_by_role("button").click()

    def download(label):
        with app.page.expect_download() as started:
            app.chart("circle").get_by_role("button", name=label).click()
        return started.value.path()

    table = pd.read_csv(download("Data"))
    assert Image.open(download("Image")).width > 1500
    app.chart("circle").get_by_role("button", name="Python").click()
    variables = {}
    exec(app.page.locator("dialog pre").inner_text(), variables)
    shown = table[table.series == "power spherical: samples"][["x", "y"]].to_numpy()
    assert shown == pytest.approx(variables["numbers"]["ps"], abs=1e-6)


def test_presenter_mode_the_dark_theme_and_a_tablet(app):
    def font_size():
        return float(heading(app).locator("text").evaluate("(text) => parseFloat(text.style.fontSize)"))

    def controls():
        return app.page.locator(".control").evaluate_all("(all) => all.map((one) => one.dataset.control)")

    app.open("directions?present=k&kappa=7")
    large = font_size()
    assert controls() == ["k"]
    expect(heading(app)).to_contain_text("κ = 7")
    app.page.get_by_role("button", name="Stop presenting").click()
    expect(app.control("seed")).to_be_visible()
    app.page.wait_for_function("getComputedStyle(document.documentElement).fontSize === '15px'")
    app.set("k", 2)
    assert font_size() < 0.8 * large

    app.page.emulate_media(color_scheme="dark")
    expect(heading(app).locator("text")).to_have_css("fill", "rgb(231, 234, 243)")

    app.page.set_viewport_size({"width": 768, "height": 1024})
    expect(app.control("seed")).to_be_in_viewport(ratio=1)
    expect(app.chart("circle").locator("svg").first).to_be_in_viewport(ratio=1)
    app.page.get_by_role("button", name="Present").click()
    assert app.settle().query()["present"] == "view,kappa,k"


def test_a_whole_lesson_from_home_by_keyboard(app):
    app.open().page.get_by_role("link", name="Aiming with κ").press("Enter")
    card, keyboard = app.settle("directions").page.locator(".lesson"), app.page.keyboard
    card.locator(".choice").first.focus()
    for step in lessons()["kappa"].steps:
        expect(card.locator(".choice").first).to_be_focused()
        expect(card).to_contain_text(step.question)
        assert step.explanation not in card.inner_text()
        assert app.query().items() >= {key: str(value) for key, value in step.before.items()}.items()
        keyboard.press("Enter")
        expect(card.locator(".right")).to_contain_text(step.answer)
        assert card.locator(".wrong").count() == (step.answer != step.choices[0])
        assert app.settle().query().items() >= {key: str(value) for key, value in step.after.items()}.items()
        expect(app.page.locator(".control")).to_have_count(len(step.change))
        keyboard.press("Enter")

    expect(app.settle("discrepancy").page.locator(".lesson")).to_contain_text("From SFG to max-SFG")
    app.page.go_back()
    app.settle("directions").page.get_by_role("button", name="Show before").click()
    assert app.settle().query()["d"] == "3"
    app.page.get_by_role("button", name="Leave the lesson").click()
    expect(app.control("seed")).to_be_visible()


def test_a_lesson_link_under_a_sub_path(profile, tmp_path):
    with running_server("--base-path", "/course/tools", SLICESCOPE_HOME=str(tmp_path)) as url:
        app = App(profile, url)
        assert app.url.endswith("/course/tools/")
        assert app.open("?lesson=kappa").settle("directions").set("kappa", 3).query()["lesson"] == "kappa.1"
        assert app.page.url.startswith(f"{app.url}directions?")
        assert app.page.request.get(f"{app.url}_stcore/health").ok
        problems = list(app.problems)
        app.page.close()
    assert not problems

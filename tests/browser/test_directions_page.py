import numpy as np
import pytest
from playwright.sync_api import expect

from engine.directions.scatter import scatter_directions

CAMERAS = "(plot) => ['scene', 'scene2'].map((name) => Object.values(plot._fullLayout[name]._scene.getCamera().eye))"


def ray_ends(app):
    rays = [trace for trace in app.traces("circle") if trace["name"].endswith("rays")]
    return np.array([np.column_stack([trace["x"], trace["y"]])[1::2] for trace in rays])


def samples(**settings):
    return np.array([family.samples for family in scatter_directions(2, **settings).families.values()])


def test_a_cold_deep_link_and_then_each_control_give_the_engines_samples(app):
    app.open("directions?kappa=20&k=3&seed=1")
    settings = {"kappa": 20.0, "n_components": 3, "seed": 1, "n_samples": 200}
    assert ray_ends(app) == pytest.approx(samples(**settings), abs=1e-5)
    moves = [
        ("kappa", "0.5", {"kappa": 0.5}),
        ("k", "50", {"n_components": 50}),
        ("match", "spread", {"same_spread": True}),
        ("n", "40", {"n_samples": 40}),
        ("weights", "30,2", {"weights": (30, 2)}),
        ("locations", "180", {"places": [(180, 0)]}),
        ("seed", "7", {"seed": 7}),
    ]
    for key, text, changed in moves:
        settings |= changed
        assert ray_ends(app.set(key, text)) == pytest.approx(samples(**settings), abs=1e-5), key
    assert app.query() == {key: text for key, text, _ in moves}

    app.set("k", 1).trace_path("circle", [(-1, 0), (-0.7, -0.7), (0, -1)])
    assert app.query()["locations"] == "-90"


def test_the_globes_turn_together_and_keep_their_camera(app):
    plot = app.open("directions?view=sphere&n=20").chart("sphere").locator(".plot")

    def cameras():
        app.page.wait_for_timeout(300)
        return np.array(plot.evaluate(CAMERAS))

    first, box = cameras(), plot.bounding_box()
    centre = np.array([box["x"] + box["width"] / 4, box["y"] + box["height"] / 2])
    app.page.mouse.move(*centre)
    app.page.mouse.down()
    app.page.mouse.move(centre[0] + 120, centre[1] + 20, steps=3)
    app.page.mouse.up()
    turned = cameras()
    assert np.abs(turned - first).max() > 0.1
    assert turned[0] == pytest.approx(turned[1], abs=0.02)
    assert "locations" not in app.query(), "a turn is no click"

    paints = app.paints("sphere")
    assert app.set("kappa", 50).paints("sphere") > paints
    assert cameras() == pytest.approx(turned, abs=0.02)
    plot.press("ArrowLeft")
    assert np.abs(cameras() - turned).max() > 0.05
    plot.press("+")
    assert np.linalg.norm(cameras()[0]) < 0.9 * np.linalg.norm(turned[0])
    plot.press("Escape")
    app.settle()
    assert cameras() == pytest.approx(first, abs=0.02)

    app.page.mouse.move(*centre)
    app.page.wait_for_timeout(500)
    app.page.mouse.click(*centre, delay=100)
    app.page.wait_for_url("**locations=*")


def test_any_dimension_and_the_live_timing(app):
    app.open("directions?view=cosine").set("d", 1024)
    axis = "(plot) => plot._fullLayout.xaxis.range"
    plot = app.chart("cosine").locator(".plot")
    assert max(app.traces("cosine")[2]["x"]) < 0.2 < plot.evaluate(axis)[1]
    app.set("zoom", 1)
    assert plot.evaluate(axis)[1] < 0.2

    app.set("d", 8).set("view", "speed")
    expect(app.chart("cosine")).to_have_count(0)
    times = app.traces("speed")[0]["x"]
    assert len(times) == 5 and min(times) > 0
    app.page.get_by_role("button", name="Measure again").click()
    expect(app.chart("speed")).not_to_have_attribute("data-paints", "1")
    assert app.traces("speed")[0]["x"] != times

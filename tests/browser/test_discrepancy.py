import numpy as np
import pytest

from engine.explore.landscape import landscape
from engine.explore.scene import Scene


def series(app, chart, name):
    (trace,) = (trace for trace in app.traces(chart) if trace["name"] == name)
    return np.column_stack([trace["x"], trace["y"]])


def gauge(app):
    return {trace["name"]: trace["x"][0] for trace in app.traces("gauge")}


def test_kappa_carries_ssfg_from_sfg_to_max_sfg_and_beta_moves_all_three(app):
    app.open("discrepancy?beta=0.5")
    assert gauge(app)["SSFG"] == pytest.approx(landscape(Scene(), 0.5, 20.0).spherical.value, rel=1e-5)
    uniform, point = gauge(app.set("kappa", 0)), gauge(app.set("kappa", 10_000))
    assert uniform["SSFG"] == pytest.approx(uniform["SFG"], rel=1e-3)
    assert point["SSFG"] == pytest.approx(point["max-SFG"], rel=0.01)
    assert gauge(app.set("preset", "shift").set("beta", 1))["max-SFG"] < 1e-6


@pytest.mark.parametrize(
    ("view", "changes"),
    [
        ("slice", [("angle", 70, "pairing"), ("n", 30, "pairing"), ("seed", 4, "pairing"), ("d", 3, "clouds")]),
        (
            "directions",
            [
                ("family", "ps", "gauge"),
                ("slices", 20, "landscape"),
                ("y_pose", "1,0,0", "clouds"),
                ("x_pose", "0,0,9", "clouds"),
                ("preset", "hidden", "landscape"),
            ],
        ),
        ("kappa", [("inequality", 1, "kappa"), ("k", 2, "kappa"), ("mixtures", 0, "kappa"), ("kappa", 300, "kappa")]),
        ("beta", [("beta", 0.7, "beta"), ("preset", "mirror", "beta")]),
        ("ascent", [("step", 3, "climbers"), ("k", 12, "heights")]),
        ("flow&n=20", [("time", 80, "racers")]),
        ("rates&sliced=sfg", [("source", "cube", "full-rates"), ("sliced", "max_sfg", "sliced-rates")]),
    ],
)
def test_each_control_changes_its_picture_and_the_url(app, view, changes):
    app.open(f"discrepancy?view={view}")
    for key, value, chart in changes:
        before = repr(app.traces(chart))
        assert repr(app.set(key, value).traces(chart)) != before, key
    assert app.query().items() >= {changes[-1][0]: str(changes[-1][1])}.items()


def test_clouds_are_dragged_turned_and_drawn_and_the_link_keeps_them(app):
    app.open("discrepancy?preset=shift")
    x, y = (series(app, "clouds", f"cloud {name}") for name in "xy")
    app.trace_path("clouds", [y[-1], y[-1] + [-0.5, -0.5], y[-1] + [-0.6, -1]])
    assert series(app, "clouds", "cloud y") == pytest.approx(x, abs=0.05)
    assert gauge(app)["max-SFG"] < 0.01

    app.set("tool", "turn").trace_path("clouds", [x.mean(0) + step for step in ([1.5, 0], [1, 1], [0, 1.5])])
    assert max(float(app.query().get(f"{name}_pose", "0").split(",")[-1]) for name in "xy") == pytest.approx(90, abs=3)

    app.set("tool", "x").trace_path("clouds", [(-2, 2), (0, 2), (2, 2)])
    drawn = series(app, "clouds", "cloud x")
    assert drawn[:, 1] == pytest.approx(2, abs=0.35)
    assert "x_drawing" in app.query()
    app.page.reload()
    assert series(app.settle(), "clouds", "cloud x") == pytest.approx(drawn)

    app.page.get_by_role("button", name="Put the clouds back").click()
    app.page.get_by_role("button", name="Put the clouds back").wait_for(state="detached")
    assert series(app.settle(), "clouds", "cloud x") == pytest.approx(x)


def test_a_click_on_the_map_sets_kappa_and_beta(app):
    app.open("discrepancy?view=map")
    app.page.mouse.move(*app.pixel("map", 1000, 0.75))
    app.page.mouse.click(*app.pixel("map", 1000, 0.75), delay=150)
    app.page.wait_for_url("**kappa=1000*")
    assert app.settle().query()["beta"] == "0.75"

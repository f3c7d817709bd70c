"""What a pointer does on a chart, done with keys alone."""

import numpy as np
import pytest
from playwright.sync_api import expect

from app.ui.lists import read_places
from tests.browser.test_discrepancy import series
from tests.browser.test_latent_page import PAGE as LATENT

CURSOR = """(plot) => {
    const { xaxis, yaxis } = plot._fullLayout, { offsetLeft, offsetTop } = plot.parentNode.querySelector(".cursor")
    return [xaxis.p2d(offsetLeft - xaxis._offset), yaxis.p2d(offsetTop - yaxis._offset)]
}"""
SELECTED = (
    "(plot) => plot._fullData.flatMap(({ x, y, selectedpoints }) => (selectedpoints ?? []).map((i) => [x[i], y[i]]))"
)


def tab_to(app, key):
    app.chart(key).get_by_role("button", name="Data").press("Shift+Tab")
    plot = app.chart(key).locator(".plot")
    expect(plot).to_be_focused()
    return plot


def stroke(app, plot, *legs):
    """Draws legs such as ("Right", 5) with the pen down, and gives their corners in data coordinates."""
    app.page.keyboard.press("Space")
    corners = [plot.evaluate(CURSOR)]
    for way, steps in legs:
        for _ in range(steps):
            app.page.keyboard.press(f"Arrow{way}")
        corners.append(plot.evaluate(CURSOR))
    app.page.keyboard.press("Space")
    app.settle()
    return np.array(corners)


def test_a_cloud_is_dragged_and_drawn_and_the_map_is_clicked(app):
    app.open("discrepancy?preset=shift")
    hint = app.chart("clouds").locator(".hint")
    expect(hint).to_be_hidden()
    before = [series(app, "clouds", f"cloud {name}") for name in "xy"]
    plot = tab_to(app, "clouds")
    expect(hint).to_be_visible()
    expect(hint).to_contain_text("Space starts and ends a drag")
    start, _, end = stroke(app, plot, ("Right", 3), ("Up", 2))
    moves = [(series(app, "clouds", f"cloud {name}") - old).mean(0) for name, old in zip("xy", before, strict=True)]
    assert min(end - start) > 0.2
    assert np.array(sorted(moves, key=sum)) == pytest.approx(np.array([[0, 0], end - start]), abs=0.05)

    start, end = stroke(app, tab_to(app.set("tool", "x"), "clouds"), ("Left", 12))
    drawn = series(app, "clouds", "cloud x")
    assert drawn[:, 1] == pytest.approx(start[1], abs=0.35)
    assert [drawn[:, 0].min(), drawn[:, 0].max()] == pytest.approx([end[0], start[0]], abs=0.35)

    plot = tab_to(app.set("view", "map"), "map")
    expect(app.chart("map").locator(".hovertext")).to_be_visible()
    plot.press("Enter")
    assert float(app.settle().query()["beta"]) == pytest.approx(plot.evaluate(CURSOR)[1], abs=0.05)


def test_codes_are_lassoed_hovered_and_zoomed(app):
    plot = tab_to(app.open(LATENT), "map")
    corners = stroke(app, plot, ("Right", 7), ("Up", 7), ("Left", 7))
    expect(app.chart("inside")).to_contain_text("In the lasso")
    selected = np.array(plot.evaluate(SELECTED))
    slack = 0.03 * np.ptp(corners, axis=0)
    assert len(selected) and (selected > corners.min(0) - slack).all() and (selected < corners.max(0) + slack).all()

    def width():
        app.page.wait_for_timeout(200)
        return np.ptp(plot.evaluate("(plot) => plot._fullLayout.xaxis.range"))

    whole = width()
    (x, y), (to_x, to_y) = app.pixel("map", *plot.evaluate(CURSOR)), app.pixel("map", *selected[0].tolist())
    for key, pixels in (("ArrowRight", to_x - x), ("ArrowDown", to_y - y)):
        for _ in range(round(pixels / 12)):
            plot.press(key)
    expect(app.chart("map").locator(".hovered")).to_be_visible()

    at = plot.evaluate(CURSOR)
    plot.press("+")
    zoomed = width()
    assert zoomed < 0.75 * whole
    assert plot.evaluate(CURSOR) == pytest.approx(at, abs=0.01 * whole)
    app.page.get_by_role("button", name="Clear the lasso").press("Enter")
    expect(app.chart("inside")).to_contain_text("holes")
    app.settle()
    assert width() == pytest.approx(zoomed, rel=0.05), "the zoom outlasts a repaint"
    plot.press("Escape")
    app.settle()
    assert width() == pytest.approx(whole, rel=0.05)


def test_a_globe_is_turned_under_the_cursor_and_clicked(app):
    plot = tab_to(app.open("directions?view=sphere&n=10"), "sphere")
    expect(app.chart("sphere").locator(".hint")).to_contain_text("Enter clicks")
    for key in ("ArrowLeft",) * 6 + ("ArrowUp",) * 5:
        plot.press(key)
    app.page.wait_for_timeout(300)
    plot.press("Enter")
    (by_keys,) = read_places(app.settle().query()["locations"])
    assert by_keys == pytest.approx((90, -20), abs=6)

    ring = app.chart("sphere").locator(".cursor").bounding_box()
    app.set("locations", "0").page.mouse.move(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    app.page.wait_for_timeout(500)
    app.page.mouse.down()
    app.page.mouse.up()
    assert read_places(app.settle().query()["locations"])[0] == pytest.approx(by_keys, abs=6)

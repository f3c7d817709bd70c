import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from engine.gallery import GALLERY
from engine.latent.layout import Projection, lay_out
from engine.runs import load_run
from engine.runs.history import read_examples, read_snapshot, snapshot_steps
from tests.browser.live import picture, press, series

RUN = GALLERY / "digits-s-drae"
PAGE = f"latent?run={RUN.name}&method=pca"


@pytest.fixture(scope="module")
def last():
    return read_snapshot(RUN, snapshot_steps(RUN)[-1])


@pytest.fixture(scope="module")
def layout(last):
    return lay_out(RUN, last.step, Projection("pca"))


def table(app, chart):
    with app.page.expect_download() as download:
        app.chart(chart).get_by_role("button", name="Data").click()
    return pd.read_csv(download.value.path())


def pixels(app, chart):
    return table(app, chart).drop(columns="series").to_numpy()


def loneliest(layout, count=1):
    """Codes that the pointer cannot mistake for their neighbours."""
    gaps = np.linalg.norm(layout.codes[:, None] - layout.points, axis=2)
    return np.sort(gaps, axis=1)[:, 1].argsort()[-count:]


def test_hovering_shows_the_image_of_that_point(app, layout):
    (row,) = loneliest(layout)
    app.open(PAGE).page.mouse.move(*app.pixel("map", *layout.points[row].tolist()))
    hovered = app.chart("map").locator(".hovered")
    expect(hovered).to_be_visible()
    shown = Image.open(io.BytesIO(base64.b64decode(hovered.get_attribute("src").split(",")[1]))).convert("L")
    assert np.corrcoef(np.ravel(shown), read_examples(RUN).values[row].ravel())[0, 1] > 0.999


def test_a_lasso_shows_what_is_inside_it_and_is_kept_in_the_url(app, layout):
    (left, low), (right, high) = np.quantile(layout.points, [0.55, 0.8], axis=0).tolist()
    app.open(PAGE).trace_path("map", [(left, low), (right, low), (right, high), (left, high), (left, low)])
    expect(app.chart("inside")).to_contain_text("In the lasso")
    assert "lasso" in app.query()
    app.page.reload()
    expect(app.settle().chart("inside")).to_contain_text("In the lasso")

    def inside(slack):
        margin = slack * np.ptp(layout.points, axis=0)
        rows = (
            (layout.codes > np.array([left, low]) - margin) & (layout.codes < np.array([right, high]) + margin)
        ).all(1)
        return {image.tobytes() for image in read_examples(RUN).values[rows]}

    grid = table(app, "inside")
    shown = {row.astype(np.uint8).tobytes() for row in grid[grid.series == "data"].drop(columns="series").to_numpy()}
    assert set() < inside(-0.01) <= shown <= inside(0.01)
    assert (grid.series == "prior").any()
    press(app, "Clear the lasso")
    expect(app.chart("inside")).to_contain_text("holes")
    expect(app.chart("map").locator(".selectionlayer path")).to_have_count(0)


def test_raw_axes_the_time_slider_and_the_coordinates_download(app):
    step = snapshot_steps(RUN)[3]
    snapshot = read_snapshot(RUN, step)
    app.open(PAGE).set("method", "axes").set("y", 3).set("step", step)
    assert series(app, "map")["prior"]["y"] == pytest.approx(snapshot.prior_samples[:, 2])
    codes = table(app, "map").query("series == 'code'")
    assert codes.filter(regex=r"^z\d").to_numpy() == pytest.approx(snapshot.codes, abs=1e-6)
    assert codes.label.tolist() == [str(label) for label in read_examples(RUN).labels]


def test_two_clicks_choose_the_ends_of_an_interpolation(app, layout, last):
    app.open(f"{PAGE}&view=between&stops=3")
    rows = loneliest(layout, 2).tolist()
    for row in rows:
        app.page.mouse.move(*app.pixel("map", *layout.points[row].tolist()))
        expect(app.chart("map").locator(".hoverlayer")).to_contain_text(f"point {row}")
        app.page.mouse.down()
        app.page.mouse.up()
        expect(app.control("b").locator("input[type=text]")).to_have_value(str(row))
        app.settle()
    start, end = last.codes[rows]
    expected = load_run(RUN).decode(np.stack([start, (start + end) / 2, end])).flatten(1).numpy()
    assert pixels(app, "between") == pytest.approx(expected, abs=1e-5)


def test_a_coordinate_is_moved_and_each_component_is_sampled(app, last):
    app.open(f"{PAGE}&view=coordinates&example=5").set("z2", 0.1)
    z = last.codes[5].round(2)
    z[1] = 0.1
    assert pixels(app, "decoded") == pytest.approx(load_run(RUN).decode(z[None]).flatten(1).numpy(), abs=1e-5)

    before = picture(app.set("view", "components"), "components")
    assert table(app, "components").series.nunique() == len(last.prior_means)
    assert picture(app.set("seed", 1), "components") != before


def test_a_drawing_is_reconstructed(app):
    app.open(f"{PAGE}&view=draw")
    ring = [(0.5 + 0.25 * np.cos(angle), 0.5 + 0.38 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 13)]
    app.trace_path("pad", ring)
    assert len(app.query()["ink"].split("-")) == 1  # it takes the place of the example
    rebuilt = table(app, "answer").query("series == 'rebuilt'").drop(columns="series").to_numpy()
    examples = read_examples(RUN)
    assert examples.labels[np.linalg.norm(examples.values.reshape(-1, 64) / 255 - rebuilt, axis=1).argmin()] == 0
    press(app, "Clear the pad")
    expect(app.page.get_by_text("Draw on the pad")).to_be_visible()


def test_a_run_on_points_has_every_view_but_the_pad(app):
    app.open("latent?run=circle-vae&method=pca")
    for view, chart in {"between": "between", "coordinates": "sweeps", "components": "components"}.items():
        assert len(app.set("view", view).traces(chart)) > 1
    expect(app.set("view", "draw").page.get_by_text("Drawing needs a run on images")).to_be_visible()

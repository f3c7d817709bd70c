import pytest

from engine.models.table import MODELS
from engine.sweeps.listing import shipped_sweeps
from engine.sweeps.table import Table

LABELS = {model.label for model in MODELS.values()}


def means(app, chart):
    return {trace["name"]: trace["x"][0] for trace in app.traces(chart) if trace["name"] in LABELS}


def test_the_shipped_table_its_differences_and_a_choice_of_runs(app):
    mnist, digits, _ = map(Table.read, shipped_sweeps().values())
    app.open("compare?sweep=mnist")
    assert means(app, "table") == pytest.approx({label: mean.mean for label, mean in mnist.means("frechet").items()})
    assert "43.57 / 11.12" in app.chart("table").text_content()

    app.set("sweep", "digits").set("view", "differences").set("measure", "reconstruction")
    app.set("baseline", digits.rows["m-DRAE"].key)
    expected = digits.differences("reconstruction", "m-DRAE")
    assert means(app, "differences") == pytest.approx({label: gap.mean for label, gap in expected.items()})

    app.open("compare?sweep=runs&runs=mnist-vae")
    app.page.get_by_role("combobox", name="Finished runs").fill("SWAE on MNIST")
    app.page.get_by_role("option", name="Gallery: SWAE on MNIST").click()
    app.chart("table").get_by_text("SWAE").wait_for()
    assert list(means(app.settle(), "table")) == ["VAE", "SWAE"]
    assert app.query()["runs"] == "mnist-vae/mnist-swae"

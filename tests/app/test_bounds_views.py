"""The Bounds page on the runs that the gallery lacks."""

import numpy as np
import pytest

from app.pages.bounds import VIEWS
from engine.config import RunConfig
from engine.data.loading import from_reading
from engine.readers.reading import Reading
from engine.runs import create_run
from engine.runs.folders import delete_run, fresh_folder, own_runs
from engine.training.trainer import train
from tests.app.headless import show_page


@pytest.fixture(scope="module", params=[(1, True), (4, False)], ids=["one column", "no guarantee"])
def smallest_run(request):
    columns, guarantee = request.param
    dataset = from_reading(Reading("table", np.random.default_rng(0).random((10, columns))))
    folder = fresh_folder(own_runs())
    config = RunConfig.for_shape((columns,), model="drae", data="table.csv", steps=3, guarantee=guarantee)
    create_run(folder, config, dataset=dataset)
    assert train(folder).state == "finished"
    yield folder
    delete_run(folder)


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_draws_the_smallest_table(view, smallest_run):
    shown = show_page("bounds", {"run": smallest_run.name, "view": view, "manifold": "2,1"})
    assert [chart["key"] for chart in shown.charts] == [view]
    assert not shown.texts("notice")


@pytest.mark.parametrize(
    "broken", [{"manifold": "2"}, {"manifold": "nan,1"}, {"lam": "0"}, {"method": "pac-bayes-manifold"}]
)
def test_a_broken_link_falls_back_with_a_notice(broken):
    shown = show_page("bounds", {"run": "circle-vae", **broken})
    assert len(shown.texts("notice")) == len(shown.charts) == 1

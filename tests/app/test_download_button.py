"""The Train page fetches a published data set, here from a server on loopback."""

import pytest

from app.panels import new_run
from engine.data.download import is_downloaded
from engine.data.idx import FILES
from engine.runs.folders import list_runs, own_runs
from tests.app.headless import show_page
from tests.engine.data.test_idx import folder, mirror  # noqa: F401

pytestmark = pytest.mark.usefixtures("mirror")
LOOK = "Download and look"


@pytest.fixture(autouse=True)
def no_stand_in_left():
    yield
    new_run._load.cache_clear()


def test_nothing_is_fetched_until_the_button_is_pressed_and_then_the_picture_takes_its_place():
    assert not show_page("train", {"data": "mnist"}).charts
    assert not is_downloaded("mnist")
    shown = show_page("train", {"data": "mnist"}, pressing=LOOK)
    assert is_downloaded("mnist")
    assert [chart["title"] for chart in shown.charts] == ["The data: MNIST"]
    assert LOOK not in shown.buttons


@pytest.mark.parametrize("button", [LOOK, "Play"])
def test_a_failed_download_says_why_and_can_be_tried_again(button, folder):  # noqa: F811
    (folder / f"{FILES[2]}.gz").unlink()
    shown = show_page("train", {"data": "mnist"}, pressing=button)
    assert len(shown.warnings) == 1 and "the server answered 404" in shown.warnings[0]
    assert {LOOK, "Play"} <= set(shown.buttons)
    assert not list_runs(own_runs())

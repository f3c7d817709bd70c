"""The states of the Compare page that the shipped sweeps do not reach."""

import pytest

from app.figures.style import standalone
from engine.data.loading import from_reading
from engine.runs.folders import own_runs
from engine.sweeps.listing import SHIPPED_IDS, remember
from engine.sweeps.plan import Plan
from engine.sweeps.results import RESULTS
from engine.sweeps.runner import run_sweep
from engine.training.trainer import train
from tests.app.headless import show_page
from tests.small_runs import SMALL, small_run, table
from tests.workers import ThreadWorker


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def unfinished(tmp_path_factory):
    """Three of four runs, on a user's table."""
    folder, seen = tmp_path_factory.mktemp("sweep"), []
    settings = SMALL | {"data": "table", "steps": 4, "snapshots": 1, "guarantee": False}
    plan = Plan(name="<b>mine</b>", seeds=[1, 2], settings=settings, grid=[{"kappa": [0, 5]}])
    watch = {"on_progress": lambda results, _: seen.append(results.done), "interrupt": lambda: 3 in seen}
    run_sweep(plan, from_reading(table()), folder, new_worker=ThreadWorker, **watch)
    return folder


def rows_of(shown):
    return shown.charts[0]["figure"]["layout"]["yaxis"]["ticktext"]


@pytest.mark.parametrize("view", ["table", "differences", "samples", "time", "settings"])
def test_the_page_opens_on_one_s_own_sweep_before_it_has_finished(unfinished, view):
    sweep_id = remember(unfinished)
    shown = show_page("compare", {"view": view}, asking=("code",))
    assert shown.controls["sweep"]["value"] == sweep_id
    [chart], [code] = shown.charts, shown.texts("code")
    standalone(chart["figure"])
    assert str(unfinished) not in code
    exec(code, found := {"print": lambda *_: None})
    assert len(found["numbers"])


def test_a_visitor_sees_only_the_shipped_sweeps(unfinished):
    shown = show_page("compare", {"sweep": remember(unfinished)}, caller="0" * 32)
    assert [word for word, _ in shown.controls["sweep"]["options"]] == [*SHIPPED_IDS, "runs"]
    assert shown.texts("notice") and len(rows_of(shown)) == 12


def test_a_damaged_sweep_is_marked_and_does_not_hide_the_others(tmp_path):
    (tmp_path / RESULTS).write_text("{")
    sweep_id = remember(tmp_path)
    menu = show_page("compare", {}).controls["sweep"]
    assert menu["value"] == "mnist" and "cannot be read" in dict(menu["options"])[sweep_id]


def test_runs_that_differ_in_their_seed_make_one_row():
    for name, settings in {"a": {"seed": 1}, "b": {"seed": 2}, "c": {"kappa": 3}}.items():
        train(small_run(own_runs() / name, steps=4, snapshots=1, guarantee=False, **settings))
    assert sorted(rows_of(show_page("compare", {"sweep": "runs"}))) == ["s-DRAE, κ = 10", "s-DRAE, κ = 3"]
    assert rows_of(show_page("compare", {"sweep": "runs", "runs": "a/b"})) == ["s-DRAE"]

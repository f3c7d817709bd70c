"""The Train and Latent pages on unusual runs, without a browser."""

import json
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from app.access.callers import OWNER
from app.figures.latent import prior_outlines
from app.figures.style import standalone
from app.pages import latent
from app.workspace import workspace_of
from engine.config import RunConfig
from engine.data.loading import load_dataset
from engine.gallery import GALLERY
from engine.jobs.queue import RunQueue
from engine.latent.layout import Projection, lay_out
from engine.models.table import MODELS
from engine.runs.history import read_snapshot
from engine.training.trainer import train
from tests.app.headless import show_page

MARKUP = "=<b>%{x}</b>"


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))


def one_column(path, rng):
    pd.DataFrame({MARKUP: rng.normal(size=60), "label": [MARKUP, "plain"] * 30}).to_csv(path / "a.csv", index=False)
    return path / "a.csv", {"model": "ms-drae", "latent_size": 1}


def many_labels(path, rng):
    table = pd.DataFrame(rng.normal(size=(300, 5)), columns=list("abcde"))
    table.assign(label=[f"kind {row % 40}" for row in range(300)]).to_csv(path / "a.csv", index=False)
    return path / "a.csv", {"model": "vampprior", "latent_size": 20}


def unlabelled_colour_images(path, rng):
    np.save(path / "a.npy", rng.integers(0, 256, (40, 3, 28, 28), dtype=np.uint8))
    return path / "a.npy", {"model": "wae", "channels": 2}


@pytest.mark.parametrize("make", [one_column, many_labels, unlabelled_colour_images])
def test_every_view_draws_and_users_text_stays_text(make, tmp_path):
    path, settings = make(tmp_path, np.random.default_rng(0))
    dataset = load_dataset(str(path))
    config = RunConfig.for_shape(dataset.spec.shape, data=str(path), steps=2, width=8, batch_size=10, **settings)
    folder = workspace_of(OWNER).create(config, dataset=dataset)
    assert train(folder).state == "finished"
    views = [view for view in latent.VIEWS if view != "draw" or dataset.spec.is_images]
    for page, view in [("train", "overview"), *(("latent", view) for view in views)]:
        shown = show_page(page, {"run": folder.name, "view": view, "method": "pca"}, asking=("code", "data"))
        assert len(shown.charts) >= 2
        assert all(standalone(chart["figure"]) for chart in shown.charts)
        assert "<b>%{x}" not in json.dumps(shown.charts)
        assert not any(cell.lstrip('"').startswith("=") for text in shown.texts("file") for cell in text.split(","))
        assert not any(str(tmp_path) in code for code in shown.texts("code"))


def test_on_a_fresh_install_both_pages_open_on_a_picture():
    assert [chart["title"] for chart in show_page("train", {}).charts] == ["The data: Digits"]
    assert show_page("latent", {}).charts[0]["title"].startswith("UMAP of step")


def test_pca_stands_in_for_a_layout_that_is_not_ready_under_its_own_name():
    drawn = show_page("latent", {"run": "circle-vae", "seed": 1}).charts[0]
    assert drawn["title"].startswith("PCA of step")
    assert "UMAP is getting ready" in drawn["title"]
    assert drawn["figure"]["layout"]["xaxis"]["title"]["text"].startswith("PCA")


def test_a_key_without_a_name_in_the_url_is_passed_over():
    assert show_page("latent", {"method": "pca", "": "1"}).charts


def test_a_published_run_is_not_said_to_have_come_with_the_app():
    owner = workspace_of(OWNER)
    train(folder := owner.create(RunConfig(model="vae", width=8, steps=1, guarantee=False)))
    owner.publish(folder)
    with mock.patch.object(latent, "link") as link:
        for run in (folder.name, "digits-s-drae"):
            show_page("latent", {"run": run, "method": "pca"}, caller="a" * 32)
    assert ["came with the app" in call.args[1] for call in link.call_args_list] == [False, True]


def test_a_waiting_run_shows_its_place():
    folder = workspace_of(OWNER).create(RunConfig(width=8))
    with mock.patch.object(RunQueue, "place", return_value=3), mock.patch("streamlit.markdown") as markdown:
        show_page("train", {"run": folder.name})
    assert any("number 3 in the queue" in call.args[0] for call in markdown.call_args_list)


def test_a_presenter_sees_only_the_controls_that_the_link_names():
    assert list(show_page("train", {"present": "kappa"}).controls) == ["kappa"]
    assert set(show_page("latent", {"present": "step,method", "method": "pca"}).controls) == {"step", "method"}


def test_the_outline_of_a_component_is_two_deviations_from_its_mean():
    snapshot = read_snapshot(GALLERY / "digits-s-drae", 0)
    snapshot.prior_stds[:] = np.random.default_rng(0).uniform(0.1, 2, snapshot.prior_stds.shape)
    layout = lay_out(GALLERY / "digits-s-drae", 0, Projection("pca"))
    outlines = prior_outlines(layout, snapshot)
    rings = np.column_stack([outlines["x"], outlines["y"]]).reshape(len(snapshot.prior_means), -1, 2)[:, :-1]
    for ring, mean, std in zip(rings, snapshot.prior_means, snapshot.prior_stds, strict=True):
        offsets, covariance = ring - mean @ layout.plane, layout.plane.T @ np.diag(std**2) @ layout.plane
        assert (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1) == pytest.approx(4, rel=1e-4)


@pytest.mark.parametrize(("model", "data"), [*((model, "digits") for model in MODELS), ("vae", "circle")])
def test_the_untouched_form_gives_the_tuned_defaults(model, data):
    with mock.patch("app.panels.new_run._plan") as plan:
        show_page("train", {"model": model, "data": data})
    assert plan.call_args.args[0] == RunConfig(model=model, data=data)

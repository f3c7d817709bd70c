import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

from engine.latent.background import BackgroundUmap
from engine.latent.layout import Projection, frames_to, lay_out, principal_plane
from engine.runs.history import read_snapshot, rewind, snapshot_path, snapshot_steps, write_snapshot
from tests.waiting import eventually

COMPILING = 900  # seconds, at low priority on a busy machine


def points_at(folder, step):
    snapshot = read_snapshot(folder, step)
    return np.concatenate([snapshot.codes, snapshot.prior_samples])


def movement(before, after):
    """How far the points move on the screen, as a share of the picture's size."""
    before, after = before - before.mean(axis=0), after - after.mean(axis=0)
    return np.linalg.norm(after - before) / np.linalg.norm(before)


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


@pytest.fixture(scope="module")
def background():
    umap = BackgroundUmap()
    yield umap
    umap.close()


@pytest.fixture
def umap_of(background):
    def wait(folder, step, **settings):
        def look():
            layout = background.latest(folder, step, Projection(**settings), patience=5)
            return layout if layout and (layout.step, layout.projection) == (step, Projection(**settings)) else None

        return eventually(look, COMPILING)

    return wait


def test_pca_is_scikit_learns_up_to_a_turn(trained):
    layout = lay_out(trained, 400, Projection("pca"))
    assert pdist(layout.points) == pytest.approx(pdist(PCA(2).fit_transform(points_at(trained, 400))), abs=1e-4)
    assert layout.plane.T @ layout.plane == pytest.approx(np.eye(2))


def test_raw_axes_are_the_coordinates(trained):
    layout, snapshot = lay_out(trained, 400, Projection("axes", axes=(4, 1))), read_snapshot(trained, 400)
    assert np.array_equal(layout.codes, snapshot.codes[:, [4, 1]])
    assert np.array_equal(layout.prior, snapshot.prior_samples[:, [4, 1]])


def test_a_single_coordinate_lies_on_a_line():
    assert np.abs(principal_plane(np.arange(5.0)[:, None])).tolist() == [[1, 0]]


def test_pca_does_not_flip_when_the_codes_do(copy):
    before, last = lay_out(copy, 400, Projection("pca")), read_snapshot(copy, 400)
    write_snapshot(copy, replace(last, codes=-last.codes, prior_samples=-last.prior_samples))
    after = lay_out(copy, 400, Projection("pca"))
    assert after.plane == pytest.approx(-before.plane, abs=1e-6)  # so the rewritten snapshot was read
    assert after.points == pytest.approx(before.points, abs=1e-5)


def test_what_comes_later_does_not_change_a_layout(trained, copy):
    step = snapshot_steps(trained)[9]
    rewind(copy, step)
    assert [frame for frame, _ in frames_to(copy, step)] == [frame for frame, _ in frames_to(trained, step)]
    assert np.array_equal(
        lay_out(copy, step, Projection("pca")).points, lay_out(trained, step, Projection("pca")).points
    )


@pytest.mark.parametrize(
    ("step", "settings", "cause"),
    [
        (399, {"method": "pca"}, "no snapshot at step 399"),
        (400, {"method": "tsne"}, "method"),
        (400, {"neighbours": 1}, "neighbours"),
        (400, {"min_dist": float("nan")}, "min_dist"),
        (400, {"method": "axes", "axes": (0, 6)}, "axes"),
    ],
)
def test_bad_input_is_named(trained, step, settings, cause):
    with pytest.raises(ValueError, match=cause):
        lay_out(trained, step, Projection(**settings))


def test_nobody_waits_for_the_compiler_and_its_cache_is_under_the_home(trained, monkeypatch, tmp_path):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path))
    cold = BackgroundUmap()
    try:
        assert cold.latest(trained, 400, Projection(), patience=COMPILING) is None
        eventually((tmp_path / "cache" / "numba" / "compiling.lock").exists)
        assert not cold.is_compiled
        assert os.getpriority(os.PRIO_PROCESS, cold._child.pid) > os.getpriority(os.PRIO_PROCESS, 0)
    finally:
        cold.close()
    assert not cold._child.alive


def test_umap_keeps_neighbours_and_is_steady(trained, umap_of):
    steps = snapshot_steps(trained)[-5:]
    layouts = [umap_of(trained, step).points for step in steps]
    z = points_at(trained, 400)
    assert trustworthiness(z, layouts[-1]) > max(0.9, trustworthiness(z, PCA(2).fit_transform(z)))
    assert max(map(movement, layouts, layouts[1:])) < 0.35  # an unrelated layout moves by 1.4


def test_umap_obeys_its_settings_and_is_kept(trained, background, umap_of):
    step = snapshot_steps(trained)[2]
    usual = umap_of(trained, step)
    for settings in ({"seed": 1}, {"neighbours": 5}, {"min_dist": 0.0}):
        assert not np.array_equal(umap_of(trained, step, **settings).points, usual.points)
    answers = background.answers
    assert background.latest(trained, step, Projection()) is usual
    assert background.answers == answers


def test_another_process_gets_the_same_umap(trained, umap_of, tmp_path):
    step = snapshot_steps(trained)[3]
    expected = umap_of(trained, step).points
    script = (
        "import sys, numpy; from engine.latent.layout import Projection, lay_out;"
        f"numpy.save(sys.argv[2], lay_out(sys.argv[1], {step}, Projection()).points)"
    )
    subprocess.run([sys.executable, "-c", script, trained, tmp_path / "points.npy"], check=True)
    assert np.array_equal(np.load(tmp_path / "points.npy"), expected)


def test_a_failed_layout_says_why_and_spoils_no_other(trained, copy, umap_of):
    snapshot_path(copy, 0).write_bytes(b"no snapshot")
    with pytest.raises(ValueError, match="UMAP failed: the run is damaged"):
        umap_of(copy, 0)
    assert umap_of(trained, 0).step == 0

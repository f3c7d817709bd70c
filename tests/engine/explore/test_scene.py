import numpy as np
import pytest
from scipy.spatial.distance import pdist

from engine.explore.presets import PRESETS
from engine.explore.scene import AT_REST, MOST_DRAWN, REACH, Scene, drawn_on, moved, swung


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("dimension", [2, 3, 16])
def test_presets_fit_the_picture_in_an_orthonormal_plane(preset, dimension):
    basis, x, y = Scene(preset, dimension).plane()
    assert np.allclose(basis @ basis.T, np.eye(2), atol=1e-5)
    assert x.shape == y.shape == (100, 2)
    assert np.mean(np.abs([x, y]) < REACH) > 0.99


@pytest.mark.parametrize("preset", ["shift", "rotation", "mirror"])
def test_rigid_presets_keep_the_distances(preset):
    assert np.allclose(*map(pdist, Scene(preset, 3).clouds()), atol=1e-5)


def test_a_scenes_repr_rebuilds_it():
    scene = Scene("stretch", y_pose=(1.0, 0.0, 30.0), x_drawing=((0.0, 1.0),))
    assert eval(repr(scene)) == scene


def test_a_drag_moves_and_turns_the_cloud_with_the_hand():
    y = Scene("shift").clouds()[1]
    assert np.allclose(
        Scene("shift", y_pose=moved(AT_REST, (0, 0), (1, -0.5))).clouds()[1], y + np.array([1, -0.5]), atol=1e-5
    )
    centre = y.mean(0)
    quarter = swung(AT_REST, y, centre + np.array([1, 0]), centre + np.array([0, 2]))
    assert np.allclose(Scene("shift", y_pose=quarter).clouds()[1] - centre, (y - centre)[:, ::-1] * [-1, 1], atol=1e-5)
    assert moved(AT_REST, (0, 0), (99, -99)) == (REACH, -REACH, 0)


def test_a_drawing_becomes_a_cloud_along_its_lines():
    x = Scene(x_drawing=drawn_on((), [[(-2, 1), (2, 1)]])).clouds()[0]
    assert np.abs(x[:, 1] - 1).max() < 0.3
    assert np.histogram(x[:, 0], 4, (-2.2, 2.2))[0].min() > 15
    assert drawn_on((), [[(1, 1)]]) == ((1, 1),)
    assert len(drawn_on((), [[(-3, 0), (3, 0)] * 20])) == MOST_DRAWN

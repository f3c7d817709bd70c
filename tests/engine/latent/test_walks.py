from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from engine.latent.drawing import rasterise
from engine.latent.walks import coordinate_reach, holes, interpolate, nearest, sample_components, traverse
from engine.runs.history import read_snapshot

DIGITS = load_digits()
IMAGES = DIGITS.images[:, None] / 16
_ROUND = np.linspace(0, 2 * np.pi, 30)
DRAWN = {
    0: [np.column_stack([0.7 * np.cos(_ROUND), np.sin(_ROUND)])],
    1: [[(0, 0), (0, 1)]],
    2: [[(0.1, 0.2), (0.3, 0), (0.55, 0.1), (0.5, 0.45), (0.1, 1), (0.75, 1)]],
    4: [[(0.45, 0), (0, 0.65), (0.75, 0.6)], [(0.55, 0.3), (0.45, 1)]],
    7: [[(0, 0), (0.7, 0), (0.25, 1)], [(0.1, 0.5), (0.7, 0.5)]],
}


def test_interpolation_runs_evenly_from_end_to_end():
    assert interpolate(np.array([0, 4]), np.array([2, 0]), 3).tolist() == [[0, 4], [1, 2], [2, 0]]


def test_a_traversal_moves_one_coordinate_at_a_time():
    sweeps = traverse(np.array([5.0, 6, 7]), range(1, 3), np.array([[0, 1], [0, 2], [-1, 1]]), 2)
    assert sweeps.tolist() == [[[5, 0, 7], [5, 2, 7]], [[5, 6, -1], [5, 6, 1]]]


def test_the_reach_holds_every_code_even_if_all_are_equal(trained):
    snapshot = read_snapshot(trained, 400)
    collapsed = replace(snapshot, codes=0 * snapshot.codes, prior_samples=0 * snapshot.prior_samples)
    for each in (snapshot, collapsed):
        low, high = coordinate_reach(each).T
        assert (low <= each.codes).all()
        assert (each.codes < high).all()


def test_each_component_is_sampled_from_its_own_gaussian():
    means, stds = np.array([[0.0, 10], [-5, 1]]), np.array([[1, 0.1], [2, 3]])
    drawn = sample_components(means, stds, 20_000, seed=0)
    assert drawn.mean(axis=1) == pytest.approx(means, abs=0.1)
    assert drawn.std(axis=1) == pytest.approx(stds, rel=0.03)
    assert np.array_equal(drawn, sample_components(means, stds, 20_000, seed=0))


def test_holes_and_neighbours_agree_with_all_the_distances(trained):
    snapshot = read_snapshot(trained, 400)
    distances = cdist(snapshot.prior_samples, snapshot.codes)
    assert holes(snapshot, 5).tolist() == distances.min(axis=1).argsort()[:-6:-1].tolist()
    assert holes(snapshot, 1, among=10).tolist() == [distances[:10].min(axis=1).argmax()]
    assert nearest(snapshot.codes, snapshot.prior_samples[0], 4).tolist() == distances[0].argsort()[:4].tolist()


@pytest.mark.parametrize("digit", DRAWN)
def test_a_drawn_digit_is_read_as_that_digit(digit):
    reader = KNeighborsClassifier().fit(IMAGES.reshape(len(IMAGES), -1), DIGITS.target)
    assert reader.predict(rasterise(DRAWN[digit], IMAGES).reshape(1, -1)) == [digit]


@given(st.floats(0.01, 100), st.floats(-10, 10), st.floats(-10, 10))
def test_it_does_not_matter_where_or_how_large_one_draws(scale, across, down):
    moved = [np.array(stroke) * scale + (across, down) for stroke in DRAWN[7]]
    # Rounding can shift an edge by a pixel of the canvas.
    assert rasterise(moved, IMAGES[:50]) == pytest.approx(rasterise(DRAWN[7], IMAGES[:50]), abs=0.1)


def test_a_dot_is_drawn_in_the_examples_shape():
    image = rasterise([[(0.5, 0.5)]], np.ones((2, 3, 28, 20)))
    assert image.shape == (3, 28, 20)
    assert image[:, 14, 10].min() > 0.5
    assert image[:, 0].max() == 0


@pytest.mark.parametrize("strokes", [[], [[]], [[(0, float("nan"))]]])
def test_nothing_and_nonsense_are_refused(strokes):
    with pytest.raises(ValueError, match="strokes"):
        rasterise(strokes, IMAGES)

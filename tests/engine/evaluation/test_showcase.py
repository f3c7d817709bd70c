import numpy as np

from engine.evaluation.showcase import showcase
from engine.gallery import GALLERY
from engine.runs import load_run


def test_each_reconstruction_is_nearest_to_its_own_example_and_the_seed_picks_them():
    run = load_run(GALLERY / "digits-s-drae")
    shown = showcase(run, 8, seed=0)
    assert (len(shown.samples), len(shown.picked)) == (8, 4)
    errors = np.square(shown.rebuilt[:, None] - shown.picked / 255).sum((2, 3, 4))
    assert errors.argmin(1).tolist() == [0, 1, 2, 3]
    assert np.array_equal(shown.picked, showcase(run, 8, seed=0).picked)
    assert not np.array_equal(shown.picked, showcase(run, 8, seed=1).picked)

import io

import numpy as np
import pytest
from numpy.lib import format as npy

POINTS = np.arange(24).reshape(12, 2) // [2, 1]


def saved(array):
    return lambda path: np.save(path, array)


@pytest.mark.parametrize("array", [POINTS, POINTS.astype(">f4"), np.asfortranarray(POINTS), POINTS[:, 0]])
def test_an_array_is_all_data_even_where_it_counts(read, array):
    np.testing.assert_array_equal(read(saved(array), "a.npy").values, array.reshape(12, -1))


def test_many_rows_keep_their_order(read):
    array = np.random.default_rng(0).random((5000, 3))
    np.testing.assert_array_equal(read(saved(array), "a.npy").values, array)


def test_other_arrays_of_an_npz_serve_as_label_and_weight(read):
    def save(path):
        np.savez_compressed(path, points=POINTS, y=np.array(["b", "a"] * 6), w=np.arange(12))

    assert read(save, "a.npz").values.shape == (12, 2)
    reading = read(save, "a.npz", label="y", weight="w")
    assert (reading.labels[:2].tolist(), reading.weights[-1]) == ([1, 0], 11)


def test_two_clouds_in_an_npz_are_a_question(read):
    def save(path):
        np.savez(path, x=POINTS, y=-POINTS)

    with pytest.raises(ValueError, match=r"'x', 'y'.*--sheet"):
        read(save, "a.npz")
    np.testing.assert_array_equal(read(save, "a.npz", sheet="y").values, -POINTS)


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_a_pickle_is_never_loaded(read, tmp_path, name, save):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    with pytest.raises(ValueError, match="pickled"):
        read(lambda path: save(path, np.array([Marker()])), name)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(("shape", "cause"), [((10**12, 2), "too large"), ((1000, 2), "cut short")])
def test_a_false_header_is_refused_before_memory_is_taken(read, shape, cause):
    npy.write_array_header_1_0(file := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape})
    with pytest.raises(ValueError, match=cause):
        read(file.getvalue(), "a.npy")


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[1, 2], [3, np.nan]]), "row 2, column 'x2'"),
        (np.zeros((0, 3)), "shape"),
        (np.float64(1), "shape"),
        (np.ones((2, 2), complex), "complex"),
        (np.ones((5, 8, 2)), "neither points"),
        (np.full((5, 8, 8), 16.0), "floats from 0 to 1"),
        (np.full((5, 8, 8), np.nan), "floats from 0 to 1"),
    ],
)
def test_a_bad_array_is_refused(read, array, cause):
    with pytest.raises(ValueError, match=cause):
        read(saved(array), "a.npy")


def test_images_in_an_array_may_have_their_channels_first_or_last(read):
    images = np.random.default_rng(0).integers(256, size=(5, 3, 8, 8), dtype=np.uint8)
    for array in (images, images / 255, images.transpose(0, 2, 3, 1)):
        np.testing.assert_array_equal(read(saved(array), "a.npy").values, images)
    reading = read(lambda path: np.savez(path, x=images[:, 0], y=[3, 1, 3, 1, 2]), "a.npz", label="y")
    np.testing.assert_array_equal(reading.values, images[:, :1])
    assert reading.labels.tolist() == [2, 0, 2, 0, 1]


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.float32])
def test_black_and_white_images_are_the_same_in_every_type(read, dtype):
    white = np.random.default_rng(0).integers(2, size=(5, 1, 8, 8))
    np.testing.assert_array_equal(read(saved(white.astype(dtype)), "a.npy").values, 255 * white)

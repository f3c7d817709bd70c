import numpy as np
import pytest

from engine.readers.pairs import read_pair, split_by_label
from engine.readers.selection import Selection

A = "Sepal Length,width\n1,2\n3,5\n"


@pytest.fixture
def pair(tmp_path):
    def pair(first, second, **selection):
        paths = tmp_path / "a.csv", tmp_path / "b.csv"
        for path, text in zip(paths, (first, second), strict=True):
            path.write_text(text)
        return read_pair(*paths, Selection(**selection))

    return pair


def test_columns_are_matched_by_name(pair):
    found = pair(A, "who;Width;sepal_length\nAnn;20,5;10\n")
    assert (found.columns, found.y.tolist()) == (("Sepal Length", "width"), [[10, 20.5]])


def test_names_that_differ_only_in_case_stay_apart(pair):
    assert pair("k,K\n1,2\n", "K,k\n20,10\n").y.tolist() == [[10, 20]]


def test_a_table_without_names_is_matched_by_position_and_says_so(pair):
    found = pair("10,20\n", A)
    assert found.columns == ("Sepal Length", "width")
    assert found.notes[-1] == "a.csv has no column names, so the columns are matched by position."


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("Sepal Length,height\n1,2\n", "only a.csv has numbers under 'width'; only b.csv has numbers under 'height'"),
        ("Sepal Length,width,age\n1,2,3\n", "only b.csv has numbers under 'age'"),
        ("5,4,3\n", "a.csv has 2 columns and b.csv has 3"),
        ("Sepal Length,width\n1,\n1,2\n", "b.csv: row 2, column 'width'"),
    ],
)
def test_tables_that_do_not_match_are_refused(pair, second, cause):
    with pytest.raises(ValueError, match=cause):
        pair(A, second)


def test_a_weight_or_a_column_to_ignore_may_be_in_one_table_but_not_in_none(pair):
    found = pair(A, "Sepal Length,width,age,w\n1,2,3,4\n", ignore=("age",), weight="w")
    assert (found.y.tolist(), found.x_weights, found.y_weights.tolist()) == ([[1, 2]], None, [4])
    with pytest.raises(ValueError, match="no column 'w'"):
        pair(A, A, weight="w")


def test_images_are_compared_pixel_by_pixel_at_one_size(tmp_path):
    np.save(tmp_path / "grey.npy", np.full((3, 8, 8), 51, np.uint8))
    np.save(tmp_path / "red.npy", np.broadcast_to([1.0, 0, 0], (2, 30, 30, 3)))
    found = read_pair(tmp_path / "grey.npy", tmp_path / "red.npy", Selection())
    assert found.x.shape == (3, 192) and (found.x == 0.2).all()
    assert [found.y[0, found.columns.index(f"pixel 8,8 {colour}")] for colour in ("red", "green")] == [1, 0]


def test_two_classes_of_one_table(read):
    found = split_by_label(read("x,w,kind\n1,4,a\n2,5,b\n3,6,a\n", label="kind", weight="w"), "b", "a")
    assert (found.x.tolist(), found.y.tolist(), found.y_weights.tolist()) == ([[2]], [[1], [3]], [4, 6])

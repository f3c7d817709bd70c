import csv

import numpy as np
import pytest
from PIL import Image

from engine.export.values import write_values
from engine.readers.files import read_file

POINTS = np.random.default_rng(0).standard_normal((20, 4)) * [1e-9, 1, 1, 1] + [0, 1e9, 0, 0]


@pytest.mark.parametrize("name", ["a.csv", "a.npy"])
def test_points_come_back_to_the_last_digit(tmp_path, name):
    write_values(tmp_path / name, POINTS)
    np.testing.assert_array_equal(read_file(tmp_path / name).values, POINTS)


def test_names_stay_text_in_a_spreadsheet_and_come_back_as_they_were(tmp_path):
    names = ("=1+1", "@größe", 'a,"b"', "x;-2")
    write_values(tmp_path / "a.csv", POINTS, names)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.reader(file)) == ["'=1+1", "'@größe", 'a,"b"', "x;'-2"]
    assert read_file(tmp_path / "a.csv").columns == names


@pytest.mark.parametrize("channels", [1, 3])
def test_images_are_laid_out_in_rows(tmp_path, channels):
    images = np.random.default_rng(0).integers(256, size=(5, channels, 28, 28))
    write_values(tmp_path / "a.png", images / 255)
    sheet = np.atleast_3d(Image.open(tmp_path / "a.png"))
    assert sheet.shape == (56, 84, channels)
    np.testing.assert_array_equal(sheet[28:, 28:56].transpose(2, 0, 1), images[4])


def test_points_are_plotted_with_the_second_column_upwards(tmp_path):
    write_values(tmp_path / "a.png", [[0, 0], [1, 5]])
    picture = Image.open(tmp_path / "a.png")
    drawn = [picture.getpixel(place) != (255, 255, 255) for place in ((80, 720), (720, 80), (80, 80))]
    assert drawn == [True, True, False]


def test_nothing_is_replaced_unasked_or_left_half_written(tmp_path):
    (path := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(ValueError, match="exists already"):
        write_values(path, POINTS)
    with pytest.raises(ValueError, match="1 names for 4 columns"):
        write_values(path, POINTS, ["a"], overwrite=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("mine", [path])
    write_values(path, POINTS, overwrite=True)
    assert path.read_text().startswith("x1,x2,x3,x4\n")

import numpy as np

from app.figures import style
from app.figures.table import figure_table
from app.ui.charts import _as_csv


def test_a_grid_gets_a_row_for_each_cell():
    table = figure_table(style.figure([{"type": "heatmap", "x": [1, 2, 3], "z": np.arange(6).reshape(2, 3)}]))
    assert table[["x", "y", "z"]].to_numpy().tolist() == [[x + 1, y, 3 * y + x] for y in range(2) for x in range(3)]


def test_a_users_name_comes_back_as_text_that_a_spreadsheet_will_not_run():
    name = "=a<b> %{x}"
    assert not {"<", "{"} & set(style.literal(name))
    trace = {"name": style.literal(name), "x": [-1], "y": [2], "error_y": {"array": [0.5]}}
    assert _as_csv(figure_table(style.figure([trace]))).splitlines() == ["series,x,y,y error", f"'{name},-1,2,0.5"]

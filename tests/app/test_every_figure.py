"""Every figure of every view is valid Plotly, offers its data, and offers Python that gives its numbers."""

import base64
import io

import numpy as np
import pandas as pd
import pytest

from app.figures.style import standalone
from app.ui.navigation import PAGES, page_module
from tests.app.headless import show_page

# Train opens on a form, and the latent map turns from PCA to UMAP in its own time.
OPENING = {"train": {"run": "digits-s-drae"}, "latent": {"method": "pca"}}
OTHER_STATES = [
    ("directions", {"k": 4, "weights": "3,1", "locations": "10:20", "match": "spread", "seed": 3}),
    ("discrepancy", {"d": 3}),
    ("discrepancy", {"d": 8, "preset": "hidden"}),
    ("train", {"run": "circle-vae"}),
    ("bounds", {"run": "manifold-vae", "delta": 0.01, "n": 1000}),
]
# A time is different at each measurement.
UNREPEATABLE = {"speed"}


def views():
    for name in PAGES:
        tabs = getattr(page_module(name), "VIEW", None)
        for view in [{"view": view} for view in tabs.options] if tabs else [{}]:
            yield name, OPENING.get(name, {}) | view


def numbers_in(value):
    """All the numbers in nested lists, dictionaries and arrays, Plotly's binary ones too."""
    if isinstance(value, dict) and "bdata" in value:
        return np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).astype(float)
    if isinstance(value, dict | list | tuple):
        return np.concatenate([[], *map(numbers_in, value.values() if isinstance(value, dict) else value)])
    return np.array([]) if value is None or isinstance(value, str) else np.asarray(value, dtype=float).ravel()


def missing(wanted, among):
    among = np.sort(among[np.isfinite(among)])
    above = np.searchsorted(among, wanted).clip(0, len(among) - 1)
    found = [np.isclose(wanted, among[index], rtol=1e-4, atol=1e-7) for index in (above, np.maximum(above - 1, 0))]
    return wanted[~(found[0] | found[1])]


@pytest.mark.parametrize(("name", "query"), [*views(), *OTHER_STATES], ids=str)
def test_each_figure_is_reproduced_by_its_python(name, query):
    shown = show_page(name, query, asking=("code", "data"))
    assert not shown.texts("notice")
    assert shown.charts or query.get("view") == "family", "a view opens on a picture"
    for chart, code, csv in zip(shown.charts, shown.texts("code"), shown.texts("file"), strict=True):
        standalone(chart["figure"])
        table = pd.read_csv(io.StringIO(csv)).select_dtypes("number")
        assert chart["caption"] and table.size, chart["key"]
        variables = {"print": lambda *_: None}
        exec(code, variables)
        numbers = numbers_in(variables["numbers"])
        numbers = numbers[np.isfinite(numbers)]
        assert numbers.size, chart["key"]
        if chart["key"] not in UNREPEATABLE:
            # Pictures travel as PNG, so their pixels are found only in the table.
            drawn = np.append(numbers_in(chart["figure"]["data"]), table.to_numpy(float))
            assert not missing(numbers, drawn).size, f"{chart['key']}:\n{code}"


def test_a_wrong_number_would_be_found():
    assert missing(np.array([1.00001, 2.001, 9.0]), np.array([2.0, np.nan, 1.0])).tolist() == [2.001, 9.0]


@pytest.mark.parametrize(
    ("query", "idle"),
    [({"view": "rates", "sliced": "sfg"}, "kappa"), ({"view": "kappa", "mixtures": 0}, "k"), ({"d": 3}, "x_pose")],
)
def test_a_control_without_effect_is_not_shown(query, idle):
    assert idle in show_page("discrepancy", {"view": query.get("view", "directions")}).controls
    assert idle not in show_page("discrepancy", query).controls

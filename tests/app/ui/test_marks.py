import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.ui.marks import MAX_STROKE_POINTS, read_indices, read_strokes, write_indices, write_strokes

POINTS = st.tuples(st.floats(-1, 2), st.floats(-1, 2))


@given(st.sets(st.integers(0, 1999)))
def test_indices_come_back(indices):
    assert read_indices(write_indices(indices)) == tuple(sorted(indices))


@given(st.lists(st.lists(POINTS, min_size=1, max_size=20), max_size=4))
def test_strokes_come_back_to_within_a_pen(strokes):
    for drawn, kept in zip(strokes, read_strokes(write_strokes(strokes)), strict=True):
        assert np.linalg.norm(np.clip(drawn, 0, 1)[:, None] - kept, axis=2).min(axis=1).max() < 0.04


@pytest.mark.parametrize("text", ["xyz", "-1", "1" * 5001, "0000" * (MAX_STROKE_POINTS + 1), "0000" * 500 + "x"])
@pytest.mark.parametrize("read", [read_indices, read_strokes])
def test_other_text_is_refused(read, text):
    with pytest.raises(ValueError, match="it is not a"):
        read(text)

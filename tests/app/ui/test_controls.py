import json
import math

import numpy as np
import pytest
import streamlit as st
import torch
from hypothesis import given
from hypothesis import strategies as some

from app.ui import Choice, Field, Seed, Slider, Toggle, plain
from app.ui.address import Address
from app.ui.component import _encode_array
from app.ui.lists import read_places, read_weights, write_numbers, write_places

KAPPA = Slider("kappa", "κ", 0.0, 1e4, 10.0, log=True)
SIZE = Slider("k", "k", 1, 50, 3)
CONTROLS = [
    KAPPA,
    SIZE,
    Seed(),
    Toggle("on", "On"),
    Choice("family", "Family", {"vmf": "vMF", "ps": "PS"}),
    Field("weights", "Weights", (), read_weights, write_numbers),
    Field("places", "Places", (), read_places, write_places),
]


def at(**query):
    st.session_state["address"] = Address("page", query)
    return st.session_state["address"]


@given(some.sampled_from(CONTROLS), some.text(max_size=12) | some.floats().map(str) | some.integers().map(str))
def test_any_text_gives_a_usable_value_or_the_default_with_a_notice(control, text):
    address = at(**{control.key: text})
    value = control.value
    control.parse(control.format(value))
    if address.replies:
        assert value == control.default and control.key not in address.query


@pytest.mark.parametrize("text", ["nan", "inf", "0", "51", "2.5", "", "two"])
def test_a_broken_number_is_named_once(text):
    address = at(k=text)
    assert (SIZE.value, SIZE.value) == (3, 3)
    [notice] = address.replies
    assert "whole number from 1 to 50" in notice["text"]


def test_a_log_slider_starts_at_zero_and_steps_evenly():
    stops = np.array(KAPPA.appearance()["stops"].split(), dtype=float)
    assert stops[[0, 1, -1]].tolist() == [0, 0.1, 1e4]
    assert np.all(np.abs(stops[2:] / stops[1:-1] - 1.13) < 0.05)
    assert SIZE.appearance()["stops"].split() == [str(size) for size in range(1, 51)]


def test_a_message_changes_only_what_the_user_moved():
    def message(serial, query, whole=False, **changes):
        return {"serial": serial, "query": query, "changes": changes, "whole": whole, "events": []}

    address = at(kappa="old")
    assert address.receive(message(7, "kappa=1&k=2", k="2"))
    assert address.query == {"kappa": "1", "k": "2"}, "a new session takes the browser's whole query"
    SIZE.set(9)
    assert address.receive(message(8, "kappa=5&k=2", kappa="5"))
    assert (KAPPA.value, KAPPA.changed, SIZE.value, SIZE.changed) == (5, True, 9, False)
    assert not address.receive(message(8, "kappa=5&k=2", kappa="5"))
    assert address.receive(message(9, "k=4", whole=True)) and address.query == {"k": "4"}


def test_arrays_travel_exactly():
    assert json.dumps([np.int64(3), np.array(["a"]), torch.tensor(0.5)], default=_encode_array) == '[3, ["a"], 0.5]'
    grid = np.arange(6).reshape(2, 3).T * math.pi
    assert _encode_array(grid) == _encode_array(torch.tensor(grid.tolist(), dtype=torch.float64))
    assert _encode_array(grid)["shape"] == "3,2"


def test_a_users_text_holds_no_markup():
    assert plain("**a** $b$\n<i>") == r"\*\*a\*\* \$b\$ \<i\>"
    assert all("\u2060" in plain(text) for text in (":smile:", "www.example.org", "a@example.org"))

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.data.dataset import split
from engine.data.spec import Ball, Box
from engine.data.units import Projection, to_model_units, to_own_units
from engine.readers.reading import Reading
from tests.small_runs import table


@given(st.integers(10, 300), st.integers(0, 2**32 - 1))
def test_the_parts_share_out_every_row_once(rows, seed):
    dataset = split(table(rows, labels=np.arange(rows)), seed)
    parts = dataset.train, dataset.validation, dataset.held_out
    assert sorted(torch.cat([part.rows for part in parts]).tolist()) == list(range(rows))
    assert all(len(part) >= 2 and torch.equal(part.labels, part.rows) for part in parts)


def test_a_seed_gives_the_split_that_stored_runs_rely_on():
    assert split(table(10), 0).order.tolist() == [2, 8, 4, 9, 1, 6, 7, 3, 0, 5]
    assert split(table(10), 1).order.tolist() != [2, 8, 4, 9, 1, 6, 7, 3, 0, 5]


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_a_table_is_standardised_and_comes_back_in_its_own_units(unit):
    reading = replace(table(), values=table().values * unit)
    dataset = split(reading, 0)
    train, original = dataset.train[:], reading.values[dataset.train.rows]
    assert train.mean(0).abs().max() < 1e-5
    assert train.std(0, correction=0).tolist() == pytest.approx([1, 1, 1], rel=1e-5)
    assert (abs(to_own_units(dataset.spec, train).numpy() - original) < 1e-6 * np.ptp(original, axis=0)).all()
    torch.testing.assert_close(to_model_units(dataset.spec, torch.from_numpy(original)), train)


def test_only_the_training_part_fixes_the_box_and_the_rest_is_clipped():
    before = split(table(), 0)
    reading = table()
    reading.values[before.order[len(before.train) :]] = 1e15
    after = split(reading, 0)
    assert after.spec == before.spec
    assert (after.held_out[:] == after.train[:].amax(0)).all()
    assert after.spec.diameter == pytest.approx(float(torch.dist(*after.train[:].aminmax(dim=0))))


def test_a_constant_column_stays_constant():
    reading = table()
    reading.values[:, 1] = 0.1
    spec = split(reading, 0).spec
    assert (to_own_units(spec, Projection(spec.domain)(torch.full((2, 3), 9.0)))[:, 1] == 0.1).all()


def test_images_stay_bytes_and_are_never_copied():
    pixels = np.full((20, 3, 64, 64), 255, np.uint8)
    dataset = split(Reading("faces", pixels), 0)
    assert np.shares_memory(dataset.train.store.numpy(), pixels)
    assert torch.equal(dataset.train[:2], torch.ones(2, 3, 64, 64))
    assert dataset.spec.diameter == pytest.approx((3 * 64 * 64) ** 0.5)


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        (table(9), "at least 10"),
        (Reading("same", np.ones((20, 2))), "nothing to learn"),
        (Reading("wide", np.array([[1e308], [-1e308]] * 10)), "too wide"),
        (table(weights=np.eye(60)[0]), "weight 0"),
    ],
)
def test_data_that_cannot_be_learnt_is_refused(reading, cause):
    with pytest.raises(ValueError, match=cause):
        split(reading, 0)


def test_projection_gives_the_nearest_point():
    points = torch.tensor([[3.0, 4.0], [0.0, 0.0], [0.5, -0.5]])
    torch.testing.assert_close(Projection(Ball(radius=1))(points), torch.tensor([[0.6, 0.8], [0, 0], [0.5, -0.5]]))
    assert Projection(Box(low=(0, 1), high=(1, 2)))(points).tolist() == [[1, 2], [0, 1], [0.5, 1]]

import pytest
import torch

from engine.data.catalogue import DATASETS
from engine.data.loading import load_dataset
from engine.data.units import Projection
from engine.readers.selection import Selection


@pytest.mark.parametrize("name", [name for name, entry in DATASETS.items() if entry.offline])
def test_an_offline_set_is_seeded_labelled_and_within_its_domain(name):
    dataset = load_dataset(name)
    points = dataset.held_out[:]
    assert points.shape[1:] == DATASETS[name].shape
    assert torch.equal(points, load_dataset(name).held_out[:])
    assert not torch.equal(points, load_dataset(name, seed=1).held_out[:])
    assert dataset.train.labels.unique().tolist() == list(range(len(dataset.spec.label_names)))
    torch.testing.assert_close(Projection(dataset.spec.domain)(points), points)


def test_the_toy_sets_are_the_authors():
    circle, pair = load_dataset("circle"), load_dataset("two-gaussians")
    assert len(circle.held_out) == len(pair.held_out) == 20_000
    assert (circle.spec.diameter, pair.spec.diameter) == pytest.approx((3.8, 2.668), abs=1e-3)
    radii = circle.held_out[:].norm(dim=1)
    assert (float(radii.mean()), float(radii.std())) == pytest.approx((1.5, 0.1), abs=0.006)
    for label, centre in enumerate([-1, 1]):
        points = pair.held_out[:][pair.held_out.labels == label]
        assert [*points.mean(0).tolist(), *points.std(0).tolist()] == pytest.approx([centre, 0, 0.1, 0.1], abs=0.004)


def test_a_wrong_name_and_a_useless_selection_are_refused():
    with pytest.raises(ValueError, match="neither a file, a folder nor one of digits"):
        load_dataset("digit")
    with pytest.raises(ValueError, match="no use for label"):
        load_dataset("digits", Selection(label="y"))

import numpy as np
import pytest
from scipy import stats

from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.models.table import MODELS
from engine.runs import create_run
from engine.runs.record import read_record
from engine.sweeps.chosen import compare_runs
from engine.sweeps.intervals import Interval, mean_interval, paired_interval
from engine.sweeps.measures import PUBLISHED
from engine.sweeps.results import Entry, Outcome, Results
from engine.sweeps.table import Table


def entry(values, **settings):
    outcomes = [Outcome(seed=seed, figures={"frechet": value}) for seed, value in values.items()]
    return Entry(config=RunConfig(**settings), outcomes=outcomes)


def table_of(*entries):
    return Table(Results(name="test", data=read_record(GALLERY / "digits-s-drae").data, entries=entries), {})


def test_intervals_are_student_s():
    a, b = np.random.default_rng(0).normal(size=(2, 5)).tolist()
    paired = paired_interval(dict(enumerate(a)) | {9: 100.0}, dict(reversed(list(enumerate(b)))), comparisons=2)
    for ours, theirs in (
        (mean_interval(a), stats.ttest_1samp(a, 0).confidence_interval()),
        (paired, stats.ttest_rel(a, b).confidence_interval(0.975)),
    ):
        assert (ours.mean - ours.margin, ours.mean + ours.margin) == pytest.approx(theirs)


def test_one_seed_settles_nothing():
    assert mean_interval([]) is None and paired_interval({1: 1.0}, {2: 1.0}) is None
    assert not mean_interval([5.0]).excludes_zero and Interval(-2, 1, 3).excludes_zero


@pytest.mark.parametrize(
    ("interval", "text"),
    [((13.5472, 0.123), "13.55 ± 0.12"), ((-0.3, 25.0), "0 ± 25"), ((1234.5, None), "1234"), ((0, 0), "0.0 ± 0.0")],
)
def test_an_interval_shows_the_digits_that_mean_something(interval, text):
    assert str(Interval(*interval, n=3)) == text


def test_rows_are_named_by_what_differs_and_lines_join_those_that_differ_in_one_setting():
    table = table_of(
        entry({1: 4.0, 2: 6.0}, kappa=100),
        entry({1: 1.0, 2: 2.0}, kappa=1),
        entry({1: 7.0}, kappa=1, beta=0.5),
        entry({3: 9.0}, model="vae"),
    )
    assert list(table.rows) == ["s-DRAE, β = 0.1, κ = 100", "s-DRAE, β = 0.1, κ = 1", "s-DRAE, β = 0.5, κ = 1", "VAE"]
    [(label, series)] = table.against("kappa", "frechet").items()
    assert (label, [(value, mean.mean) for value, mean in series.means.items()]) == ("s-DRAE", [(1, 1.5), (100, 5)])
    assert not table.against("n_components", "frechet")
    assert [gap.mean for gap in table.differences("frechet", "s-DRAE, β = 0.1, κ = 1").values()] == [3.5, 6]
    assert table.cells()[-1] == ["VAE", "9.0", "0.15", "1", "71.55 / 18.59"]


def test_the_paper_has_a_figure_for_every_model():
    assert list(PUBLISHED) == list(MODELS)


def test_unlike_and_unfinished_runs_are_not_compared(tmp_path):
    with pytest.raises(ValueError, match="differ in their data"):
        compare_runs([GALLERY / "digits-s-drae", GALLERY / "circle-vae"])
    create_run(tmp_path / "new", RunConfig())
    with pytest.raises(ValueError, match="has not finished"):
        compare_runs([GALLERY / "digits-s-drae", tmp_path / "new"])

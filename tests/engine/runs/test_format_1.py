"""Runs as the first release wrote them. They are never rebuilt: when one of these tests fails, mend the code."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from engine.bounds.report import claims as claims_of
from engine.bounds.stored import read_records
from engine.runs import control, history, load_run
from engine.runs.folders import list_runs
from engine.training.trainer import train

STORED = Path(__file__).with_name("format_1")


def test_they_are_listed():
    assert {(run.name, run.record.format, run.status.state) for run in list_runs(STORED)} == {
        ("ms-drae on digits", 1, "finished"),
        ("vampprior on table", 1, "paused"),
    }


@pytest.mark.parametrize("name", ["digits", "table"])
def test_today_s_code_gives_the_pictures_and_codes_that_were_stored(name):
    run, examples = load_run(STORED / name), history.read_examples(STORED / name)
    snapshot, unit = history.read_snapshot(STORED / name, run.step), 255 if run.data.is_images else 1
    np.testing.assert_allclose(run.encode(examples.values / unit), snapshot.codes, atol=1e-4)
    np.testing.assert_allclose(run.model.posterior(run.dataset.validation[:])[0].detach(), snapshot.codes, atol=1e-4)
    np.testing.assert_allclose(run.model.prior.components()[1].detach(), snapshot.prior_stds, atol=1e-4)
    decoded = run.decode(snapshot.prior_samples[: len(snapshot.samples)]).numpy() * unit
    tolerance = 0.51 if run.data.is_images else 1e-4 * np.array(run.data.scaling.scale)
    assert (abs(decoded - snapshot.samples) <= tolerance).all()
    assert history.read_metrics(STORED / name)[-1]["step"] == run.step


def test_the_guarantee_and_the_changes_are_read():
    guarantee = read_records(STORED / "digits")[-1]
    assert (guarantee.part, guarantee.step, guarantee.statistics.diameter) == ("held-out", 60, 8)
    claims = claims_of(guarantee.statistics)
    assert len(claims) == 6
    assert all(claim.bound.value > claim.measured > 0 for claim in claims)
    assert control.read_changes(STORED / "digits") == [control.Change(step=30, settings={"kappa": 50})]


def test_the_unfinished_one_resumes(tmp_path):
    folder = shutil.copytree(STORED / "table", tmp_path / "run")
    control.play(folder)
    assert train(folder).state == "finished"
    rows = history.read_metrics(folder)
    assert rows[:11] == history.read_metrics(STORED / "table")
    errors = [row["reconstruction"] for row in rows[1:]]
    assert np.mean(errors[30:]) < np.mean(errors[:10])

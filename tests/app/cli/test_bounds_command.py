import json
import shutil
from functools import partial

import pytest

from engine.bounds.stored import GUARANTEE, PREVIEWS
from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import create_run
from engine.runs.folders import list_runs, own_runs
from engine.training.trainer import train

CIRCLE, MANIFOLD = GALLERY / "circle-vae", GALLERY / "manifold-vae"


@pytest.fixture
def bounds(slicescope):
    return partial(slicescope, "bounds")


def test_json_holds_each_bound_as_the_sum_of_its_terms(bounds):
    status, out, _ = bounds(CIRCLE, "--json", "--delta", 0.01)
    found = json.loads(out)
    assert (status, found["diameter"], found["standing"]) == (0, 3.8, "guarantee")
    assert {(bound["quantity"], bound["method"]) for bound in found["bounds"]} == {
        (quantity, method)
        for quantity in ("reconstruction", "regeneration", "generation")
        for method in ("held-out", "pac-bayes-bounded")
    }
    for bound in found["bounds"]:
        assert bound["measured"] < bound["value"] == pytest.approx(sum(bound["terms"].values()))
        assert bound["vacuous"] == (bound["value"] > 3.8)
        assert bound["confidence"] == pytest.approx(0.99)


def test_the_text_says_what_the_json_says(bounds):
    options = [CIRCLE, "-n", 500, "--lambda", 300, "--k-star", 2, "--d-star", 2, "-a", 6, "--best-of", 3]
    found, text = json.loads(bounds(*options, "--json")[1]), bounds(*options)[1]
    assert text.startswith("Projection to 500 points")
    assert len(found["bounds"]) == 9
    assert all(sentence in text for sentence in [*found["notes"], *(bound["statement"] for bound in found["bounds"])])
    assert found["bounds"][6]["a"] == 6
    assert found["bounds"][6]["lambda"] == pytest.approx(300, rel=0.1)


def test_an_unfinished_run_gets_a_preview_and_an_untrained_one_a_reason(bounds, tmp_path):
    run = shutil.copytree(CIRCLE, tmp_path / "run")
    (run / GUARANTEE).unlink()
    assert bounds(run)[1].startswith("Preview from 256 validation points")
    (run / PREVIEWS).unlink()
    assert "no bounds yet" in bounds(run)[2]


def test_a_family_is_trained_once_and_shares_delta(bounds, tmp_path, monkeypatch):
    monkeypatch.setattr("app.cli.family.warm_up", lambda: None)
    create_run(run := tmp_path / "run", RunConfig(model="vae", data="digits", steps=2, snapshots=1, width=8))
    train(run)
    status, out, _ = bounds(run, "--family", "reg_weight", "--delta", 0.1, "--json")
    family = json.loads(out)["family"]
    assert (status, len(family), len(list_runs(own_runs())), family[2]["run"]) == (0, 5, 4, str(run))
    alone = json.loads(bounds(family[0]["run"], "--delta", 0.1, "--best-of", 10, "--json")[1])
    assert family[0]["bounds"] == alone["bounds"]

    _, text, training = bounds(run, "--family", "reg_weight", "--delta", 0.1)
    assert not training and "δ/10" in text
    first = [cell.strip() for cell in next(line for line in text.splitlines() if "reconstruction" in line).split("|")]
    assert float(first[2]) == family[0]["value"]
    assert float(first[4]) == pytest.approx(alone["bounds"][0]["value"], rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([GALLERY / "nothing"], "no run at"),
        ([CIRCLE, "--delta", 1], "delta"),
        ([CIRCLE, "--delta", "nan"], "delta"),
        ([CIRCLE, "--delta", 1e-320], "delta"),
        ([CIRCLE, "--k-star", 2], "both"),
        ([CIRCLE, "--k-star", -2, "--d-star", 1], "lipschitz"),
        ([CIRCLE, "--k-star", 1e300, "--d-star", 1], "K*"),
        ([CIRCLE, "-a", 5], "manifold"),
        ([CIRCLE, "--family", "lipschitz", "-n", 5], "only --delta"),
        ([MANIFOLD, "--k-star", 2, "--d-star", 1], "known"),
    ],
)
def test_a_mistake_gets_one_line(bounds, arguments, cause):
    status, out, error = bounds(*arguments, "--json")
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert cause in error

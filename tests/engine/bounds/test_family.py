import shutil

import pytest

from engine.bounds import Report
from engine.bounds.family import family_configs, find_family
from engine.bounds.stored import latest_record
from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import create_run, files
from engine.runs.folders import describe, list_runs

ORIGIN = describe(GALLERY / "circle-vae")


def test_a_family_varies_one_thing():
    config = RunConfig(model="wae", data="moons", reg_weight=2.0)
    assert family_configs(config, "reg_weight") == {x: config.replace(reg_weight=x) for x in (0.2, 0.6, 2, 6, 20)}
    for constant, member in family_configs(config, "lipschitz").items():
        assert member == config.replace(network="lipschitz", lipschitz_encoder=constant, lipschitz_decoder=constant)


@pytest.mark.parametrize("weight", [0.0, 1e6])
def test_a_weight_at_its_limit_still_has_a_family(weight):
    assert len(family_configs(RunConfig(reg_weight=weight), "reg_weight")) >= 3


def test_members_are_found_by_their_configs_and_share_delta(tmp_path):
    create_run(tmp_path / "member", ORIGIN.record.config.replace(reg_weight=0.3))
    create_run(tmp_path / "stranger", ORIGIN.record.config.replace(reg_weight=1.0, seed=1))
    members = find_family(ORIGIN, "reg_weight", [*list_runs(tmp_path), ORIGIN], delta=0.09)
    assert [member.run and member.run.folder.name for member in members] == [None, None, "circle-vae", "member", None]
    assert [member.is_finished for member in members] == [False, False, True, False, False]
    alone = Report(latest_record(ORIGIN.folder)).changed(delta=0.01)
    assert [claim.bound.value for claim in members[2].report.claims] == pytest.approx(
        [claim.bound.value for claim in alone.claims]
    )


def test_a_run_that_was_changed_on_its_way_is_no_member(tmp_path):
    folder = shutil.copytree(ORIGIN.folder, tmp_path / "changed")
    (folder / files.CHANGES).write_text('[{"step": 5, "settings": {"reg_weight": 9.0}}]')
    changed = describe(folder)
    members = find_family(changed, "reg_weight", [changed, ORIGIN])
    assert members[2].run == ORIGIN
    assert members[2].report.settings.best_of == 10

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.sweeps.plan import read_plan
from engine.sweeps.tuning import Trial, Tuning, best, is_at_edge


@pytest.fixture
def plan_of(tmp_path):
    def read(text):
        (tmp_path / "mine.toml").write_text(text)
        return read_plan(tmp_path / "mine.toml")

    return read


def test_a_grid_is_a_product_but_for_settings_that_a_model_ignores(plan_of):
    plan = plan_of('seeds = [1, 2]\n[settings]\nbeta = 0.5\n[grid]\nmodel = ["vae", "s-drae"]\nkappa = [1, 100]')
    vae, *others = plan.configs((1, 8, 8))
    assert (plan.name, vae.model, vae.threads) == ("mine", "vae", 1)
    assert [(config.model, config.kappa, config.beta) for config in others] == [
        ("s-drae", 1, 0.5),
        ("s-drae", 100, 0.5),
    ]


def test_a_path_to_data_is_taken_from_the_file(plan_of, tmp_path):
    assert plan_of('seeds = [1]\n[settings]\ndata = "a.csv"').first_config.data == str(tmp_path.resolve() / "a.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seeds = [1", "mine.toml"),
        ("", "seeds: Field required"),
        ("seeds = [1, 1]", "only once"),
        ("seeds = [1]\nmodels = 3", "models: Extra"),
        ("seeds = [0]\n[tuning]", "seed 0 chooses"),
        ("seeds = [1]\n[tuning]\n[settings]\nreg_weight = 0", "cannot start from 0"),
        ("seeds = [1]\n[grid]\nseed = [1, 2]", "top of the file"),
        ('seeds = [1]\n[grid]\ndata = ["digits", "circle"]', "same data"),
        ("seeds = [1]\n[grid]\nkappa = []", "kappa is empty"),
        ("seeds = [1]\n[grid]\nkapa = [1]", "no setting kapa"),
        ("seeds = [1]\n[settings]\nshape = 3", "no setting shape"),
        ("seeds = [1]\n[settings]\nkappa = [1, 2]", "lists belong in"),
        ("seeds = [1]\n[grid]\nkappa = [1, -1]", "kappa: Input should be greater"),
        ('seeds = [1]\n[grid]\nmodel = ["vea"]', "no model 'vea'"),
        ('seeds = [1]\n[grid]\nmodel = "vae"\nkappa = [1, 2]', "has a use for kappa"),
        (f"seeds = [1]\n[grid]\nkappa = {[*range(999)]}\nwidth = {[*range(2, 999)]}", "limit is 10,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_before_any_work(plan_of, text, cause):
    with pytest.raises(ValueError, match=cause):
        plan_of(text)


def tuned(distance_at, tries=5):
    trials = []
    for _ in range(tries):
        weight = Tuning().next_weight(1.0, trials)
        trials.append(Trial(reg_weight=weight, distance=distance_at(weight)))
    return trials


@given(st.floats(-1.4, 1.4))
def test_five_tries_find_a_best_weight_within_a_factor_of_two_and_never_repeat(power):
    trials = tuned(lambda weight: abs(math.log(weight, 4) - power))
    assert len({trial.reg_weight for trial in trials}) == 5 and not is_at_edge(trials)
    assert abs(math.log(best(trials).reg_weight, 4) - power) <= 0.5


def test_tuning_widens_from_an_edge_and_says_if_it_is_still_there():
    trials = tuned(lambda weight: 1 / weight)
    assert [trial.reg_weight for trial in trials] == [1, 0.25, 4, 16, 64] and is_at_edge(trials)


def test_tuning_backs_away_from_weights_that_diverge():
    assert best(tuned(lambda weight: None if weight > 0.1 else 1 / weight)).reg_weight == 0.0625

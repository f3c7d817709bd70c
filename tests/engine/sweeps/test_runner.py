import shutil
from concurrent.futures import Future

import pytest

from engine.data.loading import from_reading
from engine.evaluation.summary import evaluate_run
from engine.runs import load_run
from engine.runs.status import read_status
from engine.sweeps.chosen import compare_runs
from engine.sweeps.plan import Plan
from engine.sweeps.results import RUNS, read_results, run_folder
from engine.sweeps.runner import run_sweep
from engine.sweeps.table import Table
from tests.small_runs import SMALL, table
from tests.workers import ThreadWorker

DATASET = from_reading(table())
SETTINGS = SMALL | {"data": "table", "snapshots": 1}
SETTINGS |= {"steps": 10, "reg_weight": 1, "learning_rate": 0.05, "guarantee": False}


def plan(**fields):
    usual = {"name": "test", "seeds": [1, 2], "settings": SETTINGS, "grid": [{"model": ["vae", "drae"]}]}
    return Plan(**usual | {"tuning": {"tries": 3}} | fields)


def sweep(folder, plan, new_worker=ThreadWorker, dataset=DATASET, **more):
    return run_sweep(plan, dataset, folder, new_worker=new_worker, **more)


def found(results):
    return [(entry.trials, entry.by_seed("wasserstein"), entry.by_seed("reconstruction")) for entry in results.entries]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    sweep(folder := tmp_path_factory.mktemp("sweep"), plan())
    return folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def test_weights_are_chosen_on_validation_data_and_figures_come_from_held_out_data(whole):
    results = read_results(whole)
    assert results.done == results.planned == len(list((whole / RUNS).iterdir())) == 10
    for entry in results.entries:
        least = min(entry.trials, key=lambda trial: trial.distance)
        trial, final = (load_run(run_folder(whole, entry.chosen.replace(seed=seed))) for seed in (0, 2))
        assert final.config.reg_weight == least.reg_weight
        assert least.distance == pytest.approx(evaluate_run(trial, for_choosing=True).wasserstein, rel=1e-4)
        assert entry.by_seed("wasserstein")[2] == pytest.approx(evaluate_run(final).wasserstein, rel=1e-4)
    assert list(Table.read(whole).samples()) == ["real data", "VAE", "DRAE"]


def test_a_sweep_that_is_cut_off_and_has_two_workers_ends_the_same(whole, tmp_path):
    seen = []
    partial = sweep(tmp_path, plan(), on_progress=lambda r, _: seen.append(r.done), interrupt=lambda: 4 in seen)
    assert partial.done == read_results(tmp_path).done == 4
    assert [len(entry.trials) for entry in partial.entries] == [2, 2]
    assert found(sweep(tmp_path, plan(), workers=2)) == found(read_results(whole))


def test_a_worker_has_its_next_run_before_the_last_is_measured_and_the_rows_take_turns(tmp_path):
    given = []

    class Noting(ThreadWorker):
        def train(self, folder):
            given.append((folder.name.split("-")[0], read_results(tmp_path).done))
            return super().train(folder)

    sweep(tmp_path, plan(tuning=None), new_worker=Noting)
    assert given == [("vae", 0), ("drae", 0), ("vae", 1), ("drae", 2)]


def test_what_is_done_is_not_done_again_and_seeds_may_be_added(copy):
    shutil.rmtree(copy / RUNS)
    before = sweep(copy, plan(), new_worker=None)
    after = sweep(copy, plan(seeds=[1, 2, 3]))
    assert len(list((copy / RUNS).iterdir())) == 2
    assert [entry.outcomes[:2] for entry in after.entries] == [entry.outcomes for entry in before.entries]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"seeds": [1]}, "seeds"), ({"tuning": None}, "tuning"), ({"settings": SETTINGS | {"steps": 11}}, "settings")],
)
def test_another_plan_cannot_overwrite_a_sweep(copy, whole, change, cause):
    with pytest.raises(ValueError, match=f"other {cause}"):
        sweep(copy, plan(**change))
    assert read_results(copy) == read_results(whole)


def test_other_data_a_used_folder_and_a_second_sweep_are_refused(copy, tmp_path):
    with pytest.raises(ValueError, match="other data"):
        sweep(copy, plan(), dataset=from_reading(table(61)))
    with pytest.raises(ValueError, match="exists already"):
        sweep(tmp_path, plan())
    with pytest.raises(ValueError, match="running in"):
        sweep(copy, plan(), on_progress=lambda *_: sweep(copy, plan()))


def test_divergence_is_a_result(tmp_path):
    wild = SETTINGS | {"learning_rate": 10, "prior_rate": 100, "reg_weight": 1e6, "depth": 8, "width": 64, "beta": 1}
    results = sweep(tmp_path, plan(settings=wild, grid=[{"model": "drae"}], tuning=None, seeds=[1]))
    assert read_status(next((tmp_path / RUNS).iterdir())).state == "failed"
    assert results.done == 1 and "0 (+1 diverged)" in Table.read(tmp_path).cells()[1]


def test_a_killed_worker_is_no_result_and_its_run_is_taken_up_again(tmp_path):
    class Killed(ThreadWorker):
        def train(self, folder):
            (ending := Future()).set_exception(ChildProcessError("it was killed"))
            return ending

    small = plan(tuning=None, seeds=[1])
    with pytest.raises(ValueError, match="seed 1 was cut off: it was killed"):
        sweep(tmp_path, small, new_worker=Killed)
    assert read_results(tmp_path).done == 0
    assert sweep(tmp_path, small).done == 2


def test_chosen_runs_make_the_sweep_s_table_and_a_repeated_seed_is_no_new_evidence(whole):
    folders = sorted(path for path in (whole / RUNS).iterdir() if not path.name.endswith("seed-0"))
    assert compare_runs(folders).means("wasserstein") == Table.read(whole).means("wasserstein")
    twin = shutil.copytree(folders[0], whole.parent / "twin")
    assert [interval.n for interval in compare_runs([folders[0], twin]).means("wasserstein").values()] == [1, 1]

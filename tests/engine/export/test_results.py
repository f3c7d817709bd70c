import numpy as np
import pytest

from engine.export.results import results
from engine.runs import load_run


def test_columns_of_very_different_scale_are_all_learned_and_come_back_in_order(finished, table):
    rebuilt = results(load_run(finished), "reconstructions", "all")
    assert rebuilt.columns == ("tiny", "huge")
    assert (((rebuilt.array - table) ** 2).mean() < 0.02 * table.var()).all()


def test_samples_have_the_table_s_units(finished, table, generator):
    samples = load_run(finished).sample(2000, generator).numpy()
    assert (abs(samples.mean(0) - table.mean()) < 0.4 * table.std()).all()
    np.testing.assert_allclose(samples.std(0), table.std(), rtol=0.3)


def test_codes_are_those_of_the_file_s_rows(finished, table):
    run = load_run(finished)
    codes = results(run, "codes", "all")
    np.testing.assert_allclose(codes.array, run.encode(table.to_numpy()), atol=1e-4)
    assert len(run.dataset.clipped_cells)  # so some rows lie beyond the training part's range
    assert codes.columns[0] == "z1"


def test_an_unfinished_run_keeps_its_held_out_rows_unseen(make_run):
    run = load_run(make_run(steps=10))
    with pytest.raises(ValueError, match="not finished"):
        results(run, "codes", "all")
    assert len(results(run, "codes", "validation").array) == run.data.sizes.validation

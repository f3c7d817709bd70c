"""What can be recomputed of the gallery's figures. Of MNIST there are only the 1,000 validation images that ship."""

from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.manifold import trustworthiness

from benchmarks.results import tables
from checkpoints.__main__ import OF_THE_TABLE, RUNS
from engine.bounds import Report
from engine.bounds.recording import as_vae, record_guarantee
from engine.bounds.stored import latest_record
from engine.data.dataset import Dataset
from engine.data.spec import Sizes
from engine.evaluation.quality import running_frechet
from engine.gallery import GALLERY
from engine.latent.layout import Projection, stored_layout
from engine.runs import files, load_run
from engine.runs.history import read_examples, read_metrics, read_snapshot
from engine.runs.status import read_status
from engine.sweeps.chosen import outcome_of
from engine.sweeps.listing import SHIPPED, shipped_sweeps
from engine.sweeps.outcomes import measure_outcome
from engine.sweeps.plan import read_plan
from engine.sweeps.table import Table

ON_MNIST = [name for name in (*RUNS, *OF_THE_TABLE.values()) if name.startswith("mnist")]
OFFLINE = [name for name in RUNS if name not in ON_MNIST]


def test_the_gallery_is_what_its_command_builds_and_holds_no_optimiser_state():
    assert {path.parent.name for path in GALLERY.glob(f"*/{files.RECORD}")} == {*OFFLINE, *ON_MNIST}
    assert not [*GALLERY.rglob(files.CHECKPOINT), *GALLERY.rglob(".*")]
    assert sum(path.stat().st_size for path in GALLERY.rglob("*")) < 20e6


@pytest.mark.parametrize("name", [*OFFLINE, *ON_MNIST])
def test_the_stored_umap_keeps_the_neighbours_of_the_stored_codes(name):
    snapshot = read_snapshot(GALLERY / name, read_status(GALLERY / name).step)
    layout = stored_layout(GALLERY / name, snapshot.step, Projection())
    assert (layout.n_codes, len(layout.prior)) == (len(snapshot.codes), len(snapshot.prior_samples))
    assert trustworthiness(snapshot.codes, layout.codes) > 0.85  # an unrelated layout scores 0.5
    assert not stored_layout(GALLERY / name, 0, Projection())
    assert not stored_layout(GALLERY / name, snapshot.step, Projection(seed=1))


@pytest.mark.parametrize("name", OFFLINE)
def test_the_stored_guarantee_and_figures_are_those_of_the_stored_weights(name, tmp_path):
    run, stored = load_run(GALLERY / name), latest_record(GALLERY / name)
    record_guarantee(tmp_path, run.model, run.dataset, step=run.step, epoch=stored.epoch)
    again = latest_record(tmp_path)
    assert (stored.part, stored.step) == ("held-out", run.step)
    # Another machine may draw other Gaussian numbers from the same seed.
    expected = [claim.bound.value for claim in Report(stored).claims]
    assert [claim.bound.value for claim in Report(again).claims] == pytest.approx(expected, rel=0.08)
    if run.data.is_images:
        assert measure_outcome(run).figures == pytest.approx(outcome_of(run.folder).figures, rel=0.1)


@pytest.mark.parametrize("name", ON_MNIST)
def test_the_stored_figures_on_mnist_are_those_of_the_stored_weights(name):
    run, examples = load_run(GALLERY / name), torch.from_numpy(read_examples(GALLERY / name).values)
    assert np.array_equal(examples, read_examples(GALLERY / ON_MNIST[0]).values) and len(examples) == 1000
    last, guarantee, codes = read_metrics(run.folder)[-1], latest_record(run.folder), run.encode(examples / 255)
    errors = (run.decode(codes) - examples / 255).flatten(1).square().sum(1)
    # These were stored before the weights were rounded to float16.
    assert errors.mean() == pytest.approx(last["validation_reconstruction"], rel=1e-3)
    assert np.abs(read_snapshot(run.folder, run.step).codes - codes.numpy()).max() < 0.01 * codes.abs().max()
    if "validation_frechet" in last:
        spec = run.data.model_copy(update={"sizes": Sizes(train=1, validation=1000, held_out=1)})
        at_hand = Dataset(spec, examples, order=torch.tensor([0, *range(1000), 0]))
        assert running_frechet(run.model, at_hand) == pytest.approx(last["validation_frechet"], rel=0.15)
    # These are of the test set, and can only be near.
    assert errors.mean() == pytest.approx(outcome_of(run.folder).figures["reconstruction"], rel=0.06)
    assert errors.sqrt().mean() == pytest.approx(guarantee.statistics.losses.mean, rel=0.2)
    assert (guarantee.part, guarantee.step) == ("held-out", run.step)
    if name == "mnist-s-drae":
        proven = as_vae(run.model, run.data.shape).decoder_constant
        assert proven == pytest.approx(guarantee.statistics.summary.decoder_constant, rel=1e-5)


def test_the_models_on_mnist_are_the_table_s_first_seed():
    for entry in Table.read(shipped_sweeps()["mnist"]).results.entries:
        folder, first = GALLERY / OF_THE_TABLE[entry.config.model], entry.outcomes[0]
        assert load_run(folder).config == entry.chosen.replace(seed=first.seed, guarantee=True)
        assert outcome_of(folder).figures == pytest.approx(first.figures, rel=0.01)


@pytest.mark.parametrize("name", shipped_sweeps())
def test_a_shipped_sweep_is_the_whole_of_its_file(name):
    plan, table = read_plan(SHIPPED / f"{name}.toml"), Table.read(SHIPPED / name)
    assert len(table.samples()) == len(table.rows) + 1
    assert [entry.config for entry in table.results.entries] == plan.configs(table.results.data.shape)
    for entry in table.results.entries:
        assert len(entry.trials) == plan.tuning.tries and [outcome.seed for outcome in entry.outcomes] == plan.seeds


def test_the_docs_give_the_shipped_figures():
    page = (Path(__file__).parents[1] / "docs/results.md").read_text(encoding="utf-8")
    assert not [line for table in tables() for line in table if f"| {' | '.join(line)} |" not in page]


@pytest.mark.parametrize("name", ["circle-vae", "two-gaussians-vae"])
@pytest.mark.parametrize("quantity", ["reconstruction", "generation"])
def test_the_toy_certificates_say_something_and_beat_the_published_bounds_tenfold(name, quantity):
    report = Report(latest_record(GALLERY / name))
    certificate, published = (report.claim(quantity, method).bound for method in report.assumptions)
    assert [published.symbols[f"{part}_constant"] for part in ("encoder", "decoder")] == pytest.approx([2, 2], rel=1e-3)
    assert certificate.value < 0.1 * certificate.diameter
    assert certificate.value < 0.1 * published.value

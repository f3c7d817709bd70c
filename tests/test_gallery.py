import pytest

from checkpoints.__main__ import RUNS
from engine.bounds import Report
from engine.bounds.recording import record_guarantee
from engine.bounds.stored import latest_record
from engine.gallery import GALLERY
from engine.runs import files, load_run


def test_the_gallery_is_what_its_command_builds_and_holds_no_optimiser_state():
    assert {path.parent.name for path in GALLERY.glob(f"*/{files.RECORD}")} == set(RUNS)
    assert not [*GALLERY.rglob(files.CHECKPOINT), *GALLERY.rglob(".*")]
    assert sum(path.stat().st_size for path in GALLERY.rglob("*")) < 20e6


@pytest.mark.parametrize("name", RUNS)
def test_the_stored_guarantee_is_that_of_the_stored_weights(name, tmp_path):
    run, stored = load_run(GALLERY / name), latest_record(GALLERY / name)
    record_guarantee(tmp_path, run.model, run.dataset, step=run.step, epoch=stored.epoch)
    again = latest_record(tmp_path)
    assert (stored.part, stored.step) == ("held-out", run.step)
    # Another machine may draw other Gaussian numbers from the same seed.
    expected = [claim.bound.value for claim in Report(stored).claims]
    assert [claim.bound.value for claim in Report(again).claims] == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("name", ["circle-vae", "two-gaussians-vae"])
@pytest.mark.parametrize("quantity", ["reconstruction", "generation"])
def test_the_toy_certificates_say_something_and_beat_the_published_bounds_tenfold(name, quantity):
    report = Report(latest_record(GALLERY / name))
    certificate, published = (report.claim(quantity, method).bound for method in report.assumptions)
    assert [published.symbols[f"{part}_constant"] for part in ("encoder", "decoder")] == pytest.approx([2, 2], rel=1e-3)
    assert certificate.value < 0.1 * certificate.diameter
    assert certificate.value < 0.1 * published.value

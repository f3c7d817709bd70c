import signal
import subprocess
import sys

from app.cli.commands.sweep import sweep
from engine.runs.status import is_training, read_status
from engine.sweeps.listing import own_sweeps
from engine.sweeps.results import RUNS
from tests.waiting import eventually
from tests.workers import ThreadWorker

PLAN = """
seeds = [1, 2]
settings = {data = "digits", steps = 600, snapshots = 1, width = 8, batch_size = 8, guarantee = false}
grid = {model = "vae"}
"""


def test_ctrl_c_stops_a_sweep_and_its_worker_and_the_same_command_finishes_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))
    file, out = tmp_path / "mine.toml", tmp_path / "out"
    file.write_text(PLAN)
    command = [sys.executable, "-c", "from app.cli.main import main; main()", "sweep", file, "--out", out]
    with subprocess.Popen([*command, "--workers", "1"], stdout=subprocess.PIPE, text=True) as process:
        run = eventually(lambda: next((run for run in out.glob(f"{RUNS}/vae-*") if is_training(run)), None))
        process.send_signal(signal.SIGINT)
        said = process.stdout.read()
    [(sweep_id, folder)] = own_sweeps().items()
    assert process.returncode == 130 and "The same command goes on" in said and f"/compare?sweep={sweep_id}" in said
    assert folder == out.resolve() and not is_training(run) and read_status(run).state != "failed"

    monkeypatch.setattr("engine.jobs.worker.LocalWorker", ThreadWorker)
    sweep(file, out, workers=1)
    printed = capsys.readouterr()
    assert "| VAE " in printed.out and "71.55 / 18.59" in printed.out and "2/2" in printed.err

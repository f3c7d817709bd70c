import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from app.cli.main import main

# UMAP takes a minute to compile, so all test processes and later test runs share one cache.
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "numba"))
# Ray reads the first when it is imported, and then keeps to loopback on any system. gradio_client reports its use
# unless the last is set, whatever its `analytics_enabled` says.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0", GRADIO_ANALYTICS_ENABLED="False")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps the tests out of the user's own runs, and to one thread each, as they run side by side."""
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLICESCOPE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("OMP_NUM_THREADS", "1")
        yield


@pytest.fixture
def generator():
    return torch.Generator().manual_seed(0)


@pytest.fixture
def slicescope(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in an empty folder and home. Gives its status, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("engine.training.device.warm_up", lambda: None)  # it would alter this process's arithmetic

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["slicescope", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, *capsys.readouterr()

    return run

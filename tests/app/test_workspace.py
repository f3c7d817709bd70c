import pytest

from app.access.callers import OWNER
from app.services import background
from app.workspace import workspace_of
from engine.config import RunConfig
from engine.gallery import GALLERY
from engine.runs import load_run
from engine.runs.status import is_training, read_status
from tests.browser.driver import running_server
from tests.waiting import eventually


@pytest.fixture
def workspace(monkeypatch, tmp_path):
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path))
    monkeypatch.setenv("SLICESCOPE_WARM", "0")
    return workspace_of(OWNER)


def test_own_runs_come_first_and_the_gallery_cannot_be_changed(workspace):
    folder, shipped = workspace.create(RunConfig(width=8), "Mine"), GALLERY / "circle-vae"
    assert next(iter(workspace.runs().values())).folder == folder
    assert workspace.runs()["circle-vae"].folder == shipped
    for act in (workspace.play, workspace.step, workspace.pause, workspace.stop, workspace.change, workspace.delete):
        with pytest.raises(ValueError, match="read-only"):
            act(shipped)
    with pytest.raises(ValueError, match="read-only"):
        workspace.rename(shipped, "Mine now")


def test_a_server_takes_up_what_the_last_left_and_saves_it_when_it_is_told_to_stop(workspace):
    folder = workspace.create(RunConfig(model="vae", width=8, steps=10**7))
    with background():
        workspace.play(folder)
    with running_server():
        seen = eventually(lambda: read_status(folder).step)
    assert not is_training(folder)
    assert read_status(folder).state == "interrupted"
    assert load_run(folder).step == read_status(folder).step >= seen

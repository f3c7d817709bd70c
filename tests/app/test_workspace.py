import pytest

from app.access.callers import OWNER
from app.services import background
from app.workspace import workspace_of
from engine.config import RunConfig
from engine.data.loading import from_reading
from engine.gallery import GALLERY
from engine.runs import load_run
from engine.runs.status import is_training, read_status
from tests.browser.driver import running_server
from tests.small_runs import SMALL, table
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


def test_an_upload_goes_with_its_last_run_and_no_other_file_does(workspace, tmp_path):
    upload, waiting = (workspace.upload_path(upload_id, "t.csv") for upload_id in "ab")
    own_files = [tmp_path / "t.csv", workspace.uploads / "mine" / "t.csv"]
    for path in (upload, waiting, *own_files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    last, *others = (
        workspace.create(RunConfig.for_shape((3,), data=str(path), **SMALL), dataset=from_reading(table()))
        for path in (upload, upload, *own_files)
    )
    for folder in others:
        workspace.delete(folder)
    assert upload.exists()
    workspace.delete(last)
    assert not upload.parent.exists()
    assert all(path.exists() for path in (waiting, *own_files))


def test_a_server_takes_up_what_the_last_left_and_saves_it_when_it_is_told_to_stop(workspace):
    folder = workspace.create(RunConfig(model="vae", width=8, steps=10**7))
    with background():
        workspace.play(folder)
    with running_server():
        seen = eventually(lambda: read_status(folder).step)
    assert not is_training(folder)
    assert read_status(folder).state == "interrupted"
    assert load_run(folder).step == read_status(folder).step >= seen

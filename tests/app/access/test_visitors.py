"""A visitor's workspace: what it keeps from them, what it refuses, and when it goes."""

import io
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np
import pytest
from PIL import Image

from app.access.callers import OWNER
from app.access.quota import check_step
from app.access.rates import Audience
from app.workspace import workspace_of
from engine.config import RunConfig
from engine.data.catalogue import DATASETS
from engine.data.loading import from_reading
from engine.explore.curves import over_beta
from engine.explore.scene import Scene
from engine.export.archive import pack_run
from engine.models.table import MODELS
from engine.readers.files import read_file
from engine.runs.folders import list_runs
from engine.runs.record import read_record
from engine.runs.status import read_status, write_status
from tests.small_runs import SMALL, table

DAY = 24 * 3600


def new_run(workspace, data="table", rows=60, **settings):
    dataset = from_reading(table(rows))
    return workspace.create(RunConfig.for_shape((3,), data=data, **SMALL | settings), dataset=dataset)


def zipped(folder):
    pack_run(folder, file := io.BytesIO(), with_data=True)
    return file


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_nobody_sees_or_steers_another_s_run_and_a_published_one_is_read_only(serving):
    serving()
    owner, ann, bob = map(workspace_of, (OWNER, "ann", "bob"))
    lecture, homework = new_run(owner), new_run(ann)
    assert homework.name in ann.runs()
    assert not {lecture.name, homework.name} & bob.runs().keys()
    assert homework.name not in owner.runs()
    with pytest.raises(ValueError, match="only the owner"):
        ann.publish(homework)

    owner.publish(lecture)
    assert bob.runs()[lecture.name].folder == lecture
    for folder in (lecture, homework):
        for act in (bob.play, bob.step, bob.pause, bob.stop, bob.change, bob.delete, lambda run: bob.rename(run, "x")):
            with pytest.raises(ValueError, match="read-only"):
                act(folder)
    with pytest.raises(ValueError, match="stays with its owner"):
        bob.dataset(lecture)
    owner.unpack(zipped(lecture), copy := owner.new_folder())
    assert copy.name not in bob.runs()
    owner.publish(lecture, False)
    assert lecture.name not in bob.runs()


def test_a_visitor_s_run_never_names_a_file_outside_the_workspace(serving, tmp_path):
    serving()
    ann, private = workspace_of("ann"), tmp_path / "private.csv"
    private.write_text("a,b,c\n1,2,3\n")
    for path in (private, ann.uploads / ".." / ".." / ".." / ".." / private.name):
        assert read_record(new_run(ann, data=str(path))).config.data == str(ann.uploads / "imported")


@pytest.mark.parametrize("data", DATASETS)
def test_the_default_limits_leave_room_for_every_model_s_defaults(serving, data):
    settings = serving().settings
    for model in MODELS:
        check_step(settings, config := RunConfig(model=model, data=data), DATASETS[data].shape)
        with pytest.raises(ValueError, match="a step of this run"):
            check_step(settings, config.replace(batch_size=8192, width=4096), DATASETS[data].shape)


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ({"width": 200}, "limit is 10,000: make it narrower"),
        ({"width": 200, "network": "lipschitz"}, "limit is 10,000: make it narrower"),
        ({"n_projections": 2000}, "32,000 numbers, and a visitor's limit is 20,000"),
        ({"ascent_steps": 100}, "80,000 numbers"),
    ],
)
def test_a_run_too_large_is_refused_whether_it_is_made_or_imported(serving, settings, refusal):
    serving(visitor_weights=10_000, visitor_compute=20_000)
    owner, ann, settings = workspace_of(OWNER), workspace_of("ann"), {"depth": 2} | settings
    with pytest.raises(ValueError, match=refusal):
        new_run(ann, **settings)
    assert not list(ann.own.glob("*"))
    with pytest.raises(ValueError, match=refusal):
        ann.unpack(zipped(new_run(owner, **settings)), folder := ann.new_folder())
        ann.play(folder)


def test_a_small_upload_cannot_unpack_into_much(serving, tmp_path):
    serving(visitor_upload_mb=1)
    np.savez_compressed(path := tmp_path / "zeros.npz", np.zeros((1000, 1000)))
    with workspace_of("ann").limits(), pytest.raises(ValueError, match="the limit is 4,000,000"):
        read_file(path)
    assert read_file(path).values.shape == (1000, 1000)


def test_a_small_zip_cannot_decode_into_many_pixels(serving, tmp_path):
    serving(visitor_upload_mb=1)
    for name in "abc":
        Image.new("1", (4000, 4000)).save(tmp_path / f"{name}.png")
    with workspace_of("ann").limits(), pytest.raises(ValueError, match="the limit is 40,000,000"):
        read_file(tmp_path)


def test_the_queue_is_shared_out_and_the_owner_goes_first(serving):
    serving(visitor_queued=2, workers=1, queue=2)
    owner, ann, bob = map(workspace_of, (OWNER, "ann", "bob"))
    first, second, third = (new_run(ann) for _ in range(3))
    for run in (first, second, second):
        ann.play(run)
    for act in (ann.play, ann.step):
        with pytest.raises(ValueError, match="a visitor may have 2 runs"):
            act(third)
    bob.play(last := new_run(bob))
    with pytest.raises(ValueError, match="the queue is full"):
        bob.play(new_run(bob))
    owner.play(lecture := new_run(owner))
    assert [owner.progress(run).place for run in (lecture, first, second, last, third)] == [1, 2, 3, 4, None]


def test_a_run_that_has_had_its_time_cannot_be_resumed(serving):
    serving(visitor_run_minutes=2)
    owner, ann = workspace_of(OWNER), workspace_of("ann")
    lecture, homework = new_run(owner), new_run(ann)
    for run in (lecture, homework):
        write_status(run, read_status(run).model_copy(update={"seconds": 120}))
    owner.play(lecture)
    with pytest.raises(ValueError, match="may train for 2 minutes"):
        ann.play(homework)


def test_disk_is_limited_for_each_and_for_all_and_deleting_makes_room(serving):
    serving(visitor_disk_mb=0.3, disk_mb=0.5)
    owner, ann, bob, eve = map(workspace_of, (OWNER, "ann", "bob", "eve"))
    large = new_run(owner, rows=10_000)  # about 0.2 MB
    first = new_run(ann, rows=10_000)
    with pytest.raises(ValueError, match=r"a visitor may store 0\.3 MB"):
        ann.unpack(zipped(large), ann.new_folder())
    assert list(ann.own.iterdir()) == [first]
    new_run(bob, rows=10_000)
    with pytest.raises(ValueError, match="room for visitors is full"):
        new_run(eve, rows=10_000)
    ann.delete(first)
    new_run(eve, rows=10_000)


def test_a_workspace_goes_only_when_its_visitor_was_told_that_it_would(serving):
    serving(keep_days=0)
    runs = {"untold": new_run(workspace_of("untold")), OWNER: new_run(workspace_of(OWNER))}
    serving(keep_days=30)
    runs |= {name: new_run(workspace_of(name)) for name in ("gone", "promised", "back")}
    storage = serving(keep_days=1).storage
    for name, days in {"untold": 999, OWNER: 999, "gone": 31, "promised": 29, "back": 31}.items():
        for path in runs[name].parents[1].rglob("*") if name != OWNER else (runs[name], *runs[name].iterdir()):
            age(path, days * DAY)
    workspace_of("back")
    for name, seconds in (("old", 3700), ("new", 3500)):
        (upload := storage.demo_uploads / "back" / name).mkdir(parents=True)
        age(upload, seconds)
    (storage.demo_uploads / "tmp_left_by_gradio").touch()
    storage.sweep()
    assert [folder.name for folder in storage.demo_uploads.iterdir()] == ["back"]
    assert {name for name, run in runs.items() if not run.exists()} == {"gone"}
    assert [upload.name for upload in storage.demo_uploads.glob("*/*")] == ["new"]


@pytest.mark.parametrize("shown", [90, 0])
def test_a_longer_term_that_a_visitor_was_shown_later_holds_too(serving, shown):
    serving(keep_days=30)
    run = new_run(workspace_of("ann"))
    serving(keep_days=shown)
    workspace_of("ann")
    for path in run.parents[1].iterdir():
        age(path, 89 * DAY)
    serving(keep_days=30).storage.sweep()
    assert run.exists()


def test_a_visitor_who_returns_during_the_deletion_keeps_what_they_store_then(serving, monkeypatch):
    storage, rmtree, made = serving(keep_days=1).storage, shutil.rmtree, []
    age(new_run(workspace_of("ann")).parents[1] / "kept-days", 2 * DAY)
    with ThreadPoolExecutor(1) as other_tab:

        def overtaken(folder, **options):
            monkeypatch.setattr(shutil, "rmtree", rmtree)
            made.append(other_tab.submit(lambda: new_run(workspace_of("ann"))))
            wait(made, timeout=0.5)
            rmtree(folder, **options)

        monkeypatch.setattr(shutil, "rmtree", overtaken)
        storage.sweep()
    assert list(workspace_of("ann").own.iterdir()) == [made[0].result()]


@pytest.mark.parametrize("caller", ["ann", OWNER])
def test_a_deletion_in_one_tab_never_takes_the_upload_of_a_run_made_in_another(serving, monkeypatch, caller):
    serving()
    monkeypatch.setattr("engine.runs.run.MAX_COPIED_BYTES", 0)
    workspace, made = workspace_of(caller), []
    path = workspace.upload_path("a", "t.csv")
    config, dataset = RunConfig.for_shape((3,), data=str(path), **SMALL), from_reading(table())
    create = partial(workspace.create, config, dataset=dataset, upload=io.BytesIO(b"the table"))
    first = create()
    with ThreadPoolExecutor(1) as other_tab:

        def overtaken(folder):
            found = list_runs(folder)
            made.append(other_tab.submit(create))
            wait(made, timeout=0.5)
            return found

        monkeypatch.setattr("app.workspace.list_runs", overtaken)
        workspace.delete(first)
    assert made[0].result().exists()
    assert path.read_bytes() == b"the table"


def test_work_that_many_ask_for_at_once_is_done_once():
    scene, before = Scene("peaks", 2, 37, 12345), over_beta.cache_info().misses
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(over_beta, [scene] * 8))
    assert all(answer is answers[0] for answer in answers)
    assert over_beta.cache_info().misses == before + 1


def test_live_pages_look_less_often_the_more_are_watching():
    audience = Audience()
    assert audience.pace("ann") == audience.pace("ann") < 0.1
    assert [audience.pace(str(number)) for number in range(29)][-1] == 2

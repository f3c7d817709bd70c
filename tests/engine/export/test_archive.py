import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from engine.bounds.stored import read_records
from engine.export import archive
from engine.export.archive import pack_run, unpack_run
from engine.readers.limits import Limit
from engine.runs import control, load_run
from engine.runs.history import read_metrics, snapshot_steps
from engine.training.trainer import train


def contents(folder, **options):
    pack_run(folder, file := io.BytesIO(), **options)
    with zipfile.ZipFile(file) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name, content in files.items():
            if content is not None:
                packed.writestr(name, content)
    return file


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def with_record(files, change):
    record = json.loads(files["run.json"])
    change(record)
    return files | {"run.json": json.dumps(record)}


def test_an_imported_run_is_the_same_run(finished, tmp_path):
    unpack_run(zipped(contents(finished)), tmp_path / "run")
    samples = [load_run(folder).sample(5, torch.Generator().manual_seed(1)) for folder in (finished, tmp_path / "run")]
    assert torch.equal(*samples)
    for read in (read_metrics, snapshot_steps, read_records):
        assert read(tmp_path / "run") == read(finished) != []


def test_the_zip_holds_no_path_and_the_data_only_if_asked(finished):
    files = contents(finished)
    assert not any(finished.parent.name.encode() in content for content in files.values())
    assert contents(finished, with_data=True).keys() - files.keys() == {"data.safetensors"}


def test_the_zip_of_a_failed_run_holds_no_path_either(make_run):
    folder = make_run(steps=12)
    for data in (folder / "data.safetensors", folder.parent / "table.csv"):
        data.unlink()
    assert str(folder.parent) in train(folder).reason
    files = contents(folder)
    assert json.loads(files["status.json"])["state"] == "failed"
    assert not any(folder.parent.name.encode() in content for content in files.values())


def test_with_its_data_a_run_resumes_elsewhere_to_the_same_weights(make_run, tmp_path):
    folder = make_run(steps=12)
    control.step(folder, 5)
    train(folder, on_status=lambda status: status.state == "paused" and control.stop(folder))
    unpack_run(zipped(contents(folder, with_data=True)), tmp_path / "run")
    assert load_run(tmp_path / "run").step == 5
    control.play(folder)
    assert [train(each).state for each in (folder, tmp_path / "run")] == ["finished"] * 2
    assert (folder / "weights.safetensors").read_bytes() == (tmp_path / "run/weights.safetensors").read_bytes()


def test_an_imported_run_opens_no_path_that_it_names(finished, tmp_path):
    source = str(finished.parent / "table.csv")
    unpack_run(zipped(with_record(contents(finished), lambda run: run["config"].update(data=source))), tmp_path / "run")
    with pytest.raises(ValueError, match="needs the run's data"):
        _ = load_run(tmp_path / "run").dataset
    with pytest.raises(ValueError, match="no copy of its data"):
        contents(tmp_path / "run", with_data=True)


def test_a_folder_zipped_by_hand_brings_only_a_run_s_files(finished, tmp_path):
    files = contents(finished)
    by_hand = {f"my run/{name}": content for name, content in (files | {"notes.py": b"", "control.json": b""}).items()}
    unpack_run(zipped(by_hand | {"__MACOSX/my run/._run.json": b""}), tmp_path / "run")
    assert {path.relative_to(tmp_path / "run").as_posix() for path in tmp_path.rglob("*.*")} == files.keys()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"../escaped.json": b"{}"}, "outside the zip"),
        ({"run.json": None}, "one run"),
        ({"run.json": b'{"format": 99}'}, "update SliceScope"),
        ({"weights.safetensors": None}, "weights.safetensors is missing"),
        ({"checkpoint.safetensors": b"junk"}, "checkpoint.safetensors"),
        ({"metrics.jsonl": b"junk\n"}, "metrics.jsonl"),
        ({"bounds/guarantee.json": b"{}"}, "guarantee.json"),
        ({"examples.npz": npz(values=np.array([{}]))}, "pickled"),
        ({"examples.npz": npz(values=np.zeros((3, 9)))}, "do not fit"),
        ({"snapshots/000000001.npz": npz(codes=np.zeros(3))}, "000000001.npz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_and_leaves_nothing(finished, tmp_path, change, cause):
    with pytest.raises(ValueError, match=cause):
        unpack_run(zipped(contents(finished) | change), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_clipped_cells_outside_the_data_are_refused(finished, tmp_path):
    files = contents(finished, with_data=True)
    data = safetensors.torch.load(files["data.safetensors"])
    data["clipped_cells"] += data["values"].numel()
    with pytest.raises(ValueError, match="do not fit"):
        unpack_run(zipped(files | {"data.safetensors": safetensors.torch.save(data)}), tmp_path / "run")


@pytest.mark.parametrize("limit", ["RUN_BYTES", "PART_BYTES"])
def test_each_limit_refuses(finished, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, Limit(100, "of the test"))
    with pytest.raises(ValueError, match="too large"):
        unpack_run(zipped(contents(finished)), tmp_path / "run")


def test_an_import_replaces_no_run(finished):
    with pytest.raises(ValueError, match="holds a run already"):
        unpack_run(zipped(contents(finished)), finished)


def test_an_import_fills_an_empty_folder_and_does_not_replace_it(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="one run"):
        unpack_run(zipped({}), Path())
    assert not list(tmp_path.iterdir())
    unpack_run(zipped(contents(finished)), Path())
    assert load_run(Path()).step == 300

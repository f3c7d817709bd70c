"""IDX folders, and their download from a server on loopback."""

import gzip
import hashlib
import struct
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from engine.data.download import folder_of, is_downloaded
from engine.data.idx import FILES, PUBLISHED, Published
from engine.data.loading import load_dataset

RANDOM = np.random.default_rng(0)
ARRAYS = [RANDOM.integers(10, size=shape, dtype=np.uint8) for shape in [(40, 28, 28), (40,), (12, 28, 28), (12,)]]


def packed(array):
    return struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "mirror" / "mnist"
    folder.mkdir(parents=True)
    for name, array in zip(FILES, ARRAYS, strict=True):
        (folder / f"{name}.gz").write_bytes(gzip.compress(packed(array)))
    return folder


@pytest.fixture
def mirror(folder, tmp_path, monkeypatch):
    """Serves the small folder as if it were MNIST."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent))
    url = f"http://127.0.0.1:{server.server_port}"
    checksums = tuple(hashlib.md5(packed(array)).hexdigest() for array in ARRAYS)
    monkeypatch.setitem(PUBLISHED, "mnist", Published(f"{url}/mnist/", checksums, tuple("0123456789"), "the credit"))
    monkeypatch.delenv("SLICESCOPE_MIRROR", raising=False)
    monkeypatch.setenv("SLICESCOPE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_the_test_files_are_the_held_out_part(folder):
    (folder / f"{FILES[0]}.gz").unlink()
    (folder / FILES[0]).write_bytes(packed(ARRAYS[0]))
    part = load_dataset(str(folder)).held_out
    assert sorted(part.rows.tolist()) == list(range(40, 52))
    np.testing.assert_allclose(part[:][:, 0] * 255, ARRAYS[2][part.rows - 40], rtol=1e-6)
    assert part.labels.tolist() == ARRAYS[3][part.rows - 40].tolist()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "lacks train-labels"),
        (b"<html>", "damaged"),
        (gzip.compress(packed(ARRAYS[1]))[:-9], "damaged"),
        (gzip.compress(packed(ARRAYS[1])[:-1]), "its length"),
        (gzip.compress(b"words"), "no IDX file"),
        (gzip.compress(packed(ARRAYS[3])), "do not fit"),
        (gzip.compress(struct.pack(">4B3I", 0, 0, 8, 3, 10**9, 28, 28)), "limit"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_named(folder, content, cause):
    path = folder / f"{FILES[1]}.gz"
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        load_dataset(str(folder))


def test_a_download_reports_progress_and_happens_once(mirror, folder):
    seen = {}
    dataset = load_dataset("mnist", progress=lambda name, done, size: seen.update({name: (done, size)}))
    assert seen == {path.name: (path.stat().st_size,) * 2 for path in folder.iterdir()}
    assert (len(dataset.held_out), dataset.spec.credit) == (12, "the credit")
    for path in folder.iterdir():
        path.unlink()
    assert load_dataset("mnist").spec == dataset.spec


def test_a_mirror_can_be_named(mirror, folder, monkeypatch):
    (folder.parent / "other").mkdir()
    folder.rename(folder.parent / "other" / "mnist")
    with pytest.raises(ValueError, match="answered 404"):
        load_dataset("mnist")
    monkeypatch.setenv("SLICESCOPE_MIRROR", f"http://127.0.0.1:{mirror.server_port}/other")
    assert load_dataset("mnist").spec.name == "mnist"


def test_a_wrong_file_is_not_kept(mirror, folder):
    (folder / f"{FILES[3]}.gz").write_bytes(gzip.compress(packed(ARRAYS[3] + 1)))
    with pytest.raises(ValueError, match="checksum"):
        load_dataset("mnist")
    assert not is_downloaded("mnist")


def test_with_no_connection_the_message_says_where_to_put_the_files(mirror, folder):
    mirror.RequestHandlerClass = lambda *_: None  # hangs up on everyone
    with pytest.raises(ValueError, match="no connection") as refusal:
        load_dataset("mnist")
    assert all(str(word) in str(refusal.value) for word in [*FILES, folder_of("mnist")])
    for path in folder.iterdir():
        path.rename(folder_of("mnist") / path.name)
    assert len(load_dataset("mnist").held_out) == 12

    (folder_of("mnist") / f"{FILES[3]}.gz").write_bytes(gzip.compress(packed(ARRAYS[3] + 1)))
    with pytest.raises(ValueError, match=f"{FILES[3]}.gz is not the file"):
        load_dataset("mnist")

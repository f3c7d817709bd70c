"""A real server under a sub-path, with a password and low limits, as visitors and scripts meet it."""

import asyncio
import json
import re
from pathlib import Path

import httpx
import numpy as np
import pytest
import torch
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from app.access.keys import VISITOR_COOKIE, Keys, new_secret
from engine.bounds import Report, Settings, wording
from engine.bounds.stored import latest_record
from engine.comparison import compare, settings
from engine.directions.scatter import scatter_directions
from engine.gallery import GALLERY
from engine.readers.pairs import read_pair
from engine.readers.selection import Selection
from engine.runs import load_run
from engine.runs.files import STATUS
from engine.runs.record import read_record
from engine.training.trainer import train
from tests.browser.driver import TOKEN, running_server
from tests.small_runs import small_run
from tests.wire import open_tab

DOCS = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
PASSWORD = "open-sesame"
OWNER = {"Authorization": f"Bearer {TOKEN}"}
LIMITS = {"RUN_MINUTES": "0.02", "WEIGHTS": "50000", "UPLOAD_MB": "1", "COMPUTE": "100000"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("hosted")
    small_run(home / "runs" / "private")
    train(published := small_run(home / "runs" / "shown"))
    (published / ".published").touch()
    return home


@pytest.fixture(scope="module")
def url(home):
    limits = {f"SLICESCOPE_VISITOR_{name}": value for name, value in LIMITS.items()}
    with running_server(
        "--base-path", "/course", SLICESCOPE_HOME=str(home), SLICESCOPE_PASSWORD=PASSWORD, **limits
    ) as url:
        yield url


@pytest.fixture(scope="module")
def connect(url, tmp_path_factory):
    clients = []

    def client(secret=PASSWORD):
        headers, downloads = {"Authorization": f"Bearer {secret}"}, tmp_path_factory.mktemp("downloads")
        clients.append(Client(f"{url}demo", headers=headers, download_files=downloads, analytics_enabled=False))
        return clients[-1]

    yield client
    for each in clients:
        each.close()


@pytest.fixture(scope="module")
def client(connect):
    return connect()


def visitor():
    return {"Cookie": f"{VISITOR_COOKIE}={new_secret()}; {'='.join(Keys(TOKEN, PASSWORD).password_cookie)}"}


def browsing(url, headers):
    return httpx.Client(base_url=f"{url}demo/gradio_api", headers=headers, trust_env=False, timeout=120)


def look(url, headers, path, act=None):
    async def visit():
        async with open_tab(url, headers, path) as tab:
            if act:
                await act(tab)
            assert not tab.faults
            return tab

    return asyncio.run(visit())


def test_the_documented_endpoints_are_all_there_are_and_the_examples_run(client, tmp_path, monkeypatch):
    described = client.view_api(return_format="dict")
    rows = dict(re.findall(r"^\| `(/\w+)` \|(.*?)\|", DOCS, re.M))
    assert rows.keys() == described["named_endpoints"].keys()
    assert not described["unnamed_endpoints"]
    for name, endpoint in described["named_endpoints"].items():
        documented = rows[name] + (rows["/compare"] if name == "/compare_files" else "")
        assert all(f"`{parameter['parameter_name']}" in documented for parameter in endpoint["parameters"])
    monkeypatch.chdir(tmp_path)
    names = {"client": client}
    for example in re.findall(r"^```py\n(.*?)^```", DOCS, re.M | re.S)[1:]:
        exec(example, names)
    expected = compare.compare_clouds(
        read_pair(Path("a.csv"), Path("b.csv"), Selection()), settings.Settings(rescale=True)
    )
    assert names["answer"]["ssfg"]["value"] == pytest.approx(expected.values["ssfg"].value)

    run = load_run(GALLERY / "digits-s-drae")
    digits = run.sample(4, torch.Generator().manual_seed(1))
    np.testing.assert_allclose(names["digits"], digits, atol=1e-6)
    np.testing.assert_allclose(names["rebuilt"], run.decode(run.encode(digits)), atol=1e-5)


def test_directions_and_bounds_are_the_engine_s(client, url):
    answer = client.predict(kappa=30, components=2, n=5, seed=3, api_name="/directions")
    for name, family in scatter_directions(3, 30, 2, n_samples=5, seed=3).families.items():
        np.testing.assert_allclose(answer[name]["samples"], family.samples)
    expected = wording.as_json(Report(latest_record(GALLERY / "circle-vae"), Settings(delta=0.01)))
    assert client.predict(delta=0.01, api_name="/bounds") == json.loads(json.dumps(expected))
    with browsing(url, {"Authorization": f"Bearer {PASSWORD}"}) as plain:
        event = plain.post("call/v2/bounds", json={"run": "circle-vae", "delta": 0.01}).json()["event_id"]
        assert json.loads(plain.get(f"call/v2/bounds/{event}").text.split("data: ")[-1])[0]["delta"] == 0.01


@pytest.mark.parametrize(
    ("endpoint", "arguments", "cause"),
    [
        ("/sample", {"run": "private"}, "there is no run 'private'"),
        ("/sample", {"run": "../runs/private"}, "there is no run"),
        ("/sample", {"n": 10**9}, "the limit is 250,000"),
        ("/directions", {"n": 10**9}, "the limit is 250,000"),
        ("/directions", {"components": 51}, "components: Input should be less than or equal to 50"),
        ("/reconstruct", {"run": "circle-vae", "x": [[1, 2, 3]]}, r"x must have shape \(n, 2\)"),
        ("/compare", {"x": [[1, 2], [3]], "y": [[1, 2]]}, "x must be a list of rows"),
        ("/compare", {"x": [[1]] * 1000, "y": [[2]]}, "a visitor's limit is 100,000"),
    ],
)
def test_the_api_names_the_cause_of_a_refusal(client, endpoint, arguments, cause):
    with pytest.raises(AppError, match=cause):
        client.predict(**arguments, api_name=endpoint)


def test_the_api_shows_each_caller_their_runs_and_keeps_the_password(client, connect, home):
    seen = {run["id"]: run for run in client.predict(api_name="/runs")}
    assert {"shown", "circle-vae"} <= seen.keys()
    assert "private" not in seen
    assert str(home) not in str(seen)
    assert len(connect(TOKEN).predict(run="private", n=3, api_name="/sample")["samples"]) == 3
    with pytest.raises(ValueError, match="credentials"):
        connect("wrong")


def test_gradio_serves_no_file_and_reads_only_the_caller_s_uploads(client, url, home, tmp_path):
    def naming(path):
        file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
        return {"first": file, "second": file}

    with browsing(url, visitor()) as ann, browsing(url, visitor()) as bob:
        (upload,) = map(Path, ann.post("upload", files={"files": ("../mine.csv", "a\n1\n2\n")}).json())
        assert (upload.name, upload.read_text()) == ("mine.csv", "a\n1\n2\n")
        (his,) = map(Path, bob.post("upload", files={"files": ("his.csv", "a\n3\n")}).json())
        roundabout = his.parent / ".." / ".." / upload.relative_to(upload.parents[2])
        for path in (upload, roundabout, home / "runs" / "private" / STATUS, f"{url}_stcore/health"):
            assert bob.post("call/v2/compare_files", json=naming(path)).status_code == 403
            for route in ("file=", "file/", "proxy="):
                assert bob.get(f"{route}{path}").status_code == 403

        # Bob's client happens to choose the name of Ann's session.
        number = next(index for index, each in enumerate(client.config["dependencies"]) if each["api_name"] == "runs")
        call = {"data": [], "fn_index": number, "session_hash": "same"}
        hers, his = (caller.post("queue/join", json=call).json()["event_id"] for caller in (ann, bob))
        assert set(re.findall(f"{hers}|{his}", bob.get("queue/data?session_hash=same").text)) == {his}
        assert set(re.findall(f"{hers}|{his}", ann.get("queue/data?session_hash=same").text)) == {hers}

    (large := tmp_path / "large.csv").write_text("1\n" * 600_000)
    with pytest.raises(httpx.HTTPStatusError, match="413"):
        client.predict(handle_file(large), handle_file(large), api_name="/compare_files")


def test_a_link_passes_no_limit_and_a_run_is_stopped_when_it_has_had_its_time(url, home):
    ann = visitor()
    for query, cause in {"width=400": "the limit is 50,000", "batch_size=8000": "limit is 100,000"}.items():
        assert cause in look(url, ann, f"train?run=new&{query}", lambda tab: tab.press("Play")).text()
    assert not list(home.glob("visitors/*/runs/*"))

    async def play_to_the_limit(tab):
        assert "deleted 30 days after your last visit" in tab.text()
        await tab.press("Play")
        async with asyncio.timeout(120):
            while "Stopped" not in tab.text():
                await tab.follow(1.5)
        await tab.press("Resume")

    text = look(url, ann, "train?run=new&model=vae&steps=100000000&snapshots=1", play_to_the_limit).text()
    assert "That did not work: a visitor's run may train for 0.02 minutes" in text
    assert "It cannot go on, as a visitor's run may train" in text


def test_a_published_run_shows_neither_its_data_nor_the_server_s_paths(url, home):
    assert "Put all my data in the zip" in look(url, OWNER, "train?run=shown").text()
    tab = look(url, visitor(), "train?run=shown")
    assert len(tab.parts("chart")) >= 5
    assert not re.search("Put all my data|Delete|Publish", tab.text())
    assert "stays with its owner" in look(url, visitor(), "bounds?run=shown&view=family", _train_family).text()

    (damaged := home / "runs" / "damaged").mkdir()
    (damaged / ".published").touch()
    assert f"no run at {damaged}" in look(url, OWNER, "train?run=damaged").text()
    for page in ("train", "latent"):
        assert "no run at damaged" in look(url, visitor(), f"{page}?run=damaged").text()


async def _train_family(tab):
    await tab.press(re.search(r"Train \d runs", tab.text())[0])


def test_only_the_owner_may_name_a_path(url, home, tmp_path):
    (path := tmp_path / "mine.csv").write_text("a,b\n" + "".join(f"{row % 11},{row % 7}\n" for row in range(60)))

    async def name_it(tab):
        await tab.write("training-file-path", str(path))
        await tab.press("Step")

    look(url, OWNER, "train?data=own", name_it)
    assert [read_record(run).config.data for run in home.glob("runs/2*")] == [str(path)]
    for page in ("train?data=own", "discrepancy?view=own"):
        assert "a path on the server" in look(url, OWNER, page).text()
        assert "a path on the server" not in look(url, visitor(), page).text()


def test_a_lost_connection_is_taken_up_only_by_its_own_caller(url):
    async def resume(headers, session):
        async with open_tab(url, headers, "directions", resuming=session) as tab:
            return tab.session

    ann = visitor()
    session = look(url, ann, "directions").session
    assert asyncio.run(resume(visitor(), session)) != session
    assert asyncio.run(resume(ann, session)) == session

"""The built wheel, in an environment of its own outside the checkout, under a sub-path and behind nginx."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from app.ui.navigation import PAGES
from engine.runs import load_run
from engine.runs.status import read_status
from engine.training.trainer import train
from tests.browser.driver import App, running_server
from tests.browser.live import press, status

ROOT = Path(__file__).parents[2]
PACKAGES = ("app", "checkpoints", "engine")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder with the wheel and its environment, which borrows the libraries but not the editable project."""
    folder = tmp_path_factory.mktemp("installed")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / "source" / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    pip, alone = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index"]
    subprocess.run([*pip, "wheel", *alone, "--no-build-isolation", "-w", folder, folder / "source"], check=True)
    shutil.rmtree(folder / "source")
    venv.create(folder / "env", symlinks=True)
    subprocess.run(
        [*pip, "--python", folder / "env", "install", *alone, "--no-compile", *folder.glob("*.whl")], check=True
    )
    (libraries,) = folder.glob("env/lib/*/site-packages")
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder


def test_the_wheel_holds_every_file_of_the_packages(installed):
    paths = (path for package in PACKAGES for path in (ROOT / package).rglob("[!.]*") if path.is_file())
    wanted = {path.relative_to(ROOT).as_posix() for path in paths if "__pycache__" not in path.parts}
    with zipfile.ZipFile(*installed.glob("*.whl")) as wheel:
        assert not wanted - set(wheel.namelist())


@contextmanager
def behind_nginx(url, folder):
    """With the configuration that we ship. Where there is no nginx the sub-path is tested alone; CI insists on one."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not nginx and not os.environ.get("CI"):
        yield url
        return
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    location = (ROOT / "deploy" / "nginx.conf").read_text().replace("127.0.0.1:8501", urlsplit(url).netloc)
    scratch = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    server = f"http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port};\n{location} }} }}"
    (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid {folder}/pid; events {{}} {server}")
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
        try:
            while not (folder / "pid").exists():
                assert proxy.poll() is None
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/slicescope/"
        finally:
            proxy.terminate()


def test_it_serves_every_page_and_trains_and_sigterm_leaves_the_run_resumable(installed, profile, tmp_path):
    script = str(installed / "env" / "bin" / "slicescope")
    command = ("-c", f"import os, sys; os.chdir({str(tmp_path)!r}); os.execv({script!r}, sys.argv)", "app")
    settings = {"SLICESCOPE_HOME": str(tmp_path / "home"), "SLICESCOPE_BASE_PATH": "/slicescope", "PYTHONPATH": ""}
    with running_server(command=command, **settings) as direct, behind_nginx(direct, tmp_path) as url:
        app = App(profile, url)
        for page in PAGES:
            app.open({"home": "", "latent": "latent?method=pca"}.get(page, page))
            assert app.page.locator(".chart").count(), page
        assert app.page.request.get(f"{url}demo/gradio_api/info").json()["named_endpoints"]
        health = {**os.environ, **settings, "SLICESCOPE_PORT": str(urlsplit(direct).port)}
        subprocess.run([installed / "env/bin/python", "-m", "app.health"], env=health, cwd=tmp_path, check=True)

        press(app.open("train?run=new&model=vae&data=moons&steps=1000000"), "Play")
        expect(status(app)).to_contain_text(re.compile(r"step [1-9][\d,]* of"))
        problems = list(app.problems)
        app.page.close()
    assert not problems

    (run,) = tmp_path.glob("home/runs/[!.]*")
    stopped = read_status(run)
    assert (stopped.state, stopped.step) == ("interrupted", load_run(run).step)
    assert train(run, interrupt=lambda: read_status(run).step > stopped.step).step > stopped.step > 0

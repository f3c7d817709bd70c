import re

import pytest


@pytest.mark.parametrize(("password", "said"), [("", "need no password"), ("sesame", "with the password")])
def test_on_every_interface_visitors_are_not_sent_to_localhost(slicescope, monkeypatch, password, said):
    monkeypatch.setenv("SLICESCOPE_PASSWORD", password)
    monkeypatch.setattr("socket.gethostname", lambda: "lectern")
    monkeypatch.setattr("socket.socket.bind", lambda *_: None)
    monkeypatch.setattr("socket.socket.listen", lambda *_: None)
    monkeypatch.setattr("app.server.serve", lambda listener, _: listener.close())
    status, out, _ = slicescope("app", "--host", "0.0.0.0", "--no-browser", "--base-path", "course/")
    assert status == 0 and said in out
    assert re.findall(r"http://(\w+):\d+/course/(\?token)?", out) == [("localhost", "?token"), ("lectern", "")]


def test_a_share_of_a_gpu_needs_a_cluster(slicescope, monkeypatch):
    monkeypatch.setenv("SLICESCOPE_RAY_GPUS", "0.5")
    status, _, error = slicescope("app", "--no-browser")
    assert status == 1 and "give the cluster's address" in error

import os
import stat
import sys
from contextlib import ExitStack

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from app.access import gate as gate_module
from app.access import rates
from app.access.callers import CALLER_HEADER, OWNER, STRANGER
from app.access.gate import CROWD, Gate
from app.access.keys import VISITOR_COOKIE, Keys
from app.settings import MB, Settings
from engine.home import home
from engine.jobs.queue import RunQueue
from engine.jobs.worker import LocalWorker

TOKEN = "sixteen-letters-or-more"
AS_OWNER = {"Authorization": f"Bearer {TOKEN}"}


async def name_over_http(request):
    return PlainTextResponse(request.headers.get(CALLER_HEADER, "nobody"))


async def name_over_websocket(socket):
    await socket.accept()
    async for _ in socket.iter_text():
        await socket.send_text(socket.headers[CALLER_HEADER])


async def echo(socket):
    await socket.accept()
    await socket.send_bytes(await socket.receive_bytes())


@pytest.fixture
def site(serving):
    """Gives a way to make browsers for a site at /course that answers with the caller's name."""

    def build(**given):
        settings = serving(token=TOKEN, **given).settings
        routes = [WebSocketRoute("/course/echo", echo), WebSocketRoute("/{any:path}", name_over_websocket)]
        routes.append(Route("/{any:path}", name_over_http, methods=["GET", "POST"]))
        gate = Gate(Starlette(routes=routes), "/course", Keys.of(settings), settings)
        return lambda: TestClient(gate, client=("127.0.0.1", 1))

    return build


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only when the gate waits."""

    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

        async def sleep(self, seconds):
            self.now += seconds + 1e-9

    monkeypatch.setattr(rates, "time", stopped := Clock())
    monkeypatch.setattr(gate_module, "asyncio", stopped)
    return stopped


def name_of(browser, **headers):
    browser.get("/course/")
    return browser.get("/course/", headers=headers).text


def socket_name(browser, messages=1, **headers):
    with browser.websocket_connect("/course/_stcore/stream", headers=headers) as socket:
        for _ in range(messages):
            socket.send_text("who am I?")
            name = socket.receive_text()
        return name


def test_loopback_is_a_visitor_who_keeps_one_name_that_is_not_the_cookie(site):
    browser = site()
    first, second = browser(), browser()
    welcome = first.get("/course/", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Lax", "Secure", "Path=/course"} <= set(welcome.split("; "))
    first.cookies.clear()
    assert len({name_of(first), name_of(second), OWNER, STRANGER}) == 4
    assert name_of(first) == socket_name(first) == name_of(first, **{CALLER_HEADER: OWNER})
    assert name_of(first) not in first.cookies[VISITOR_COOKIE]
    assert socket_name(browser()) != socket_name(browser())


def test_the_token_makes_the_owner_and_leaves_the_address(site):
    owner = site()()
    assert owner.get("/course/?token=wrong").status_code == 403
    assert name_of(owner) != OWNER
    arrival = owner.get(f"/course/train?run=a+b&token={TOKEN}")
    assert (arrival.text, str(arrival.url)) == (OWNER, "http://testserver/course/train?run=a+b")
    assert socket_name(owner) == OWNER
    assert TOKEN not in str(dict(owner.cookies))
    assert owner.get("/course/_stcore/metrics").status_code == 200
    assert site()().get("/course/_stcore/metrics").status_code == 403


def test_a_page_of_another_site_cannot_act_as_the_owner(site):
    owner = site()()
    owner.get(f"/course/?token={TOKEN}")
    assert name_of(owner, Origin="http://testserver") == OWNER
    answer = owner.get("/course/", headers={"Origin": "http://testserver:9000"})
    assert answer.text == STRANGER
    assert "Set-Cookie" not in answer.headers
    with pytest.raises(WebSocketDisconnect):
        socket_name(owner, Origin="http://testserver:9000")


def test_a_download_or_a_picture_goes_only_to_the_browser_that_it_was_made_for(site):
    browser = site()
    ann, bob = browser(), browser()
    name_of(ann), name_of(bob)

    def told(visitor, **fields):
        with visitor.websocket_connect("/course/echo") as socket:
            socket.send_bytes(ForwardMsg(**fields).SerializeToString())
            return ForwardMsg.FromString(socket.receive_bytes())

    download = told(ann, backend_operation_response={"deferred_file": {"url": "/media/a.zip"}})
    picture = told(ann, delta={"new_element": {"imgs": {"imgs": [{"url": "/media/b.png"}]}}})
    for url in (download.backend_operation_response.deferred_file.url, picture.delta.new_element.imgs.imgs[0].url):
        assert [each.get(f"/course{url}").status_code for each in (ann, bob, browser())] == [200, 403, 403]
        assert ann.get(f"/course{url.replace('.', 'c.')}").status_code == 403
    text = {"new_element": {"markdown": {"body": "/media/a.zip"}}}
    assert told(bob, delta=text) == ForwardMsg(delta=text)
    assert bob.get("/course/media/a.zip").status_code == 403


def test_the_token_is_made_once_and_only_its_owner_can_read_it(serving):
    settings = serving().settings
    assert Keys.of(settings) == Keys.of(settings)
    assert len(Keys.of(settings).token) >= 32
    assert stat.S_IMODE((home() / "token").stat().st_mode) == 0o600
    with pytest.raises(ValueError, match="SLICESCOPE_TOKEN"):
        Settings.model_validate({"SLICESCOPE_TOKEN": "short"})


def test_a_password_closes_all_but_the_health_check(site):
    browser = site(password="sésame")
    guest = browser()
    for path in ("", "train", "static/app.js", "media/a.png", "demo/config", "demo/gradio_api/info"):
        assert guest.get(f"/course/{path}").status_code == 401
    assert guest.post("/course/demo/gradio_api/call/runs", json={}).status_code == 401
    with pytest.raises(WebSocketDisconnect):
        socket_name(guest)
    assert guest.get("/course/_stcore/health").status_code == 200
    assert 'type="password"' in guest.get("/course/", headers={"Accept": "text/html"}).text
    assert guest.post("/course/", data={"password": "sesame"}).status_code == 401

    arrival = guest.post("/course/train?run=a", data={"password": "sésame"})
    assert (arrival.status_code, arrival.url.raw_path) == (200, b"/course/train?run=a")
    assert socket_name(guest) == name_of(guest) != OWNER
    assert browser().get("/course/", headers={"Authorization": "Bearer sésame".encode()}).text == STRANGER
    assert browser().get("/course/", headers=AS_OWNER).text == OWNER
    later = site(password="changed")()
    later.cookies = guest.cookies
    assert later.get("/course/").status_code == 401


def test_wrong_passwords_are_slowed_but_those_who_are_in_stay_in(site, clock):
    browser = site(password="sesame")
    guest, forgetful = browser(), browser()
    guest.post("/course/", data={"password": "sesame"})
    answers = [forgetful.post("/course/", data={"password": "no"}).status_code for _ in range(301)]
    assert answers == [401] * 300 + [429]
    assert guest.get("/course/").status_code == 200


def test_each_visitor_has_a_rate_of_their_own_though_all_share_an_address(site, clock):
    browser = site(visitor_rate=0.5)
    eager, other = browser(), browser()
    answers = [eager.get("/course/") for _ in range(7)]  # the first is a stranger's
    assert [answer.status_code for answer in answers] == [200] * 6 + [429]
    assert answers[-1].headers["Retry-After"] == "2"
    assert eager.get("/course/static/app.js").status_code == 200
    assert eager.get("/course/", headers=AS_OWNER).status_code == 200
    name_of(other)
    socket_name(other, messages=6)
    assert clock.now == pytest.approx(3 / 0.5)  # the page and the connection had taken two of the five
    assert eager.get("/course/").status_code == 200


def test_dropping_the_cookie_is_no_way_round_the_rate(site, clock):
    browser = site(server_rate=2)
    known = browser()
    name_of(known)
    assert [browser().get("/course/").status_code for _ in range(5)] == [200] * 4 + [429]
    assert [known.get("/course/").status_code for _ in range(15)] == [200] * 14 + [429]


def test_a_request_is_refused_by_its_length(site):
    visitor, upload = site(visitor_upload_mb=5)(), "/course/demo/gradio_api/upload"
    assert visitor.post(upload, content=bytes(5 * MB)).status_code == 200
    assert visitor.post(upload, content=bytes(6 * MB)).json() == {"detail": "The limit for an upload is 5 MB."}
    assert visitor.post(upload, content=bytes(6 * MB), headers=AS_OWNER).status_code == 200
    assert visitor.post(upload, content=iter([b"no stated length"])).status_code == 411
    assert visitor.post("/course/demo/gradio_api/queue/join", content=bytes(5 * MB)).status_code == 413


def test_training_makes_way_for_a_crowd_and_not_for_a_few(site, monkeypatch):
    browser, asked = site()(), []
    monkeypatch.setattr(RunQueue, "make_way", lambda _: asked.append(True))
    for _ in range(CROWD):
        socket_name(browser)
    with ExitStack() as tabs:
        for _ in range(CROWD):
            assert not asked
            tabs.enter_context(browser.websocket_connect("/course/_stcore/stream"))
    assert asked


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this policy")
def test_a_worker_that_makes_way_has_the_idle_policy():
    worker = LocalWorker()
    worker.make_way()
    policy = os.sched_getscheduler(worker.pid)
    worker.close()
    assert policy == os.SCHED_IDLE

"""What every request passes first. It finds out who is asking, and applies the password and the limits.

A caller is known by a cookie or a bearer secret, never by an address: behind a proxy everyone comes from loopback.
"""

import asyncio
import math
from pathlib import Path
from urllib.parse import parse_qs, quote

from jinja2 import Template
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.access.callers import CALLER_HEADER, OWNER, STRANGER
from app.access.keys import VISITOR_COOKIE, Keys, matches, new_secret, visitor_name
from app.access.media import check_signature, signing
from app.access.rates import Bucket, Rates
from app.access.sizes import check_size
from app.listening import HEALTH
from app.services import services
from app.settings import Settings

CROWD = 8  # open tabs, from which on the pages go before the training
_METRICS = "/_stcore/metrics"
# One page loads a hundred of these. They are the same for everyone.
_STATIC = ("/static/", "/assets/", "/demo/static/", "/demo/assets/")
_COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow
_DOOR = Template(Path(__file__).with_name("door.html").read_text(encoding="utf-8"), autoescape=True)


class Gate:
    def __init__(self, app: ASGIApp, base_path: str, keys: Keys, settings: Settings) -> None:
        self._app, self._base_path, self._keys, self._settings = app, base_path, keys, settings
        self._rates = Rates(settings)
        self._guesses = Bucket(rate=1, seconds=300)  # wrong passwords, from everyone together
        self._tabs = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == self._base_path + HEALTH:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._websocket(HTTPConnection(scope), receive, send)
        else:
            request = Request(scope, receive)
            try:
                respond = await self._answer(request)
            except HTTPException as refusal:
                respond = self._refuse(request, refusal)
            await respond(scope, receive, send)

    async def _answer(self, request: Request) -> ASGIApp:
        path = request.scope["path"].removeprefix(self._base_path)
        if request.method == "GET" and "token" in request.query_params:
            if not matches(request.query_params["token"], self._keys.token):
                raise HTTPException(403, "This is not the owner's token. The server prints the link when it starts.")
            return self._come_in(request, self._keys.owner_cookie)
        caller, is_static = self._caller(request), path.startswith(_STATIC)
        if not is_static and (wait := self._rates.count(caller)):
            seconds = math.ceil(wait)
            raise HTTPException(429, f"Too many requests: try again in {seconds} s.", {"Retry-After": str(seconds)})
        check_size(request, path, caller, self._settings)
        if self._keys.password and _is_from_the_door(request):
            self._check_password(parse_qs((await request.body()).decode(errors="replace")).get("password", [""])[0])
            return self._come_in(request, self._keys.password_cookie)
        self._check_admitted(request, caller)
        if path.startswith(_METRICS) and caller != OWNER:
            raise HTTPException(403, "Only the owner sees the metrics.")
        check_signature(request, path, self._keys, caller)
        _name(request, caller)
        # Another site's request comes without the cookie that the browser has, which a new one would replace.
        is_new = caller == STRANGER and request.method == "GET" and not is_static and not _is_foreign(request)
        return self._welcoming(request) if is_new else self._app

    async def _websocket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        caller = self._caller(connection)
        try:
            self._check_admitted(connection, caller)
            is_refused = _is_foreign(connection) or self._rates.count(caller)
        except HTTPException:
            is_refused = True
        if is_refused:
            await send({"type": "websocket.close", "code": 1008})
            return

        async def paced() -> Message:
            """A message past the rate waits. Meanwhile the browser merges what the user does into the next."""
            message = await receive()
            while message["type"] == "websocket.receive" and (wait := self._rates.count(caller)):
                await asyncio.sleep(wait)
            return message

        # A browser that keeps no cookies has a workspace for as long as it stays connected.
        _name(connection, new_secret() if caller == STRANGER else caller)
        self._tabs += 1
        if self._tabs >= CROWD:
            services().queue.make_way()
        try:
            await self._app(connection.scope, paced, signing(send, self._keys, caller))
        finally:
            self._tabs -= 1

    def _caller(self, connection: HTTPConnection) -> str:
        if matches(_bearer(connection), self._keys.token) or _has(connection, self._keys.owner_cookie):
            return OWNER
        return visitor_name(_cookie(connection, VISITOR_COOKIE)) or STRANGER

    def _check_admitted(self, connection: HTTPConnection, caller: str) -> None:
        if self._keys.password and caller != OWNER and not _has(connection, self._keys.password_cookie):
            self._check_password(_bearer(connection))

    def _check_password(self, given: str) -> None:
        ask = {"WWW-Authenticate": "Bearer"}
        if not given:
            raise HTTPException(401, "This site needs a password.", ask)
        if self._guesses.wait():
            raise HTTPException(429, "Too many wrong passwords have been tried: try again in a minute.")
        if not matches(given, self._keys.password):
            self._guesses.take()
            raise HTTPException(401, "That is not the password.", ask)

    def _come_in(self, request: Request, cookie: tuple[str, str]) -> Response:
        """Sets the cookie and goes on to the page that was asked for, with no secret left in its address."""
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(f"/{quote(request.scope['path']).lstrip('/')}{query and '?'}{query}", 303)
        response.headers.append("Set-Cookie", self._set_cookie(request, *cookie))
        return response

    def _welcoming(self, request: Request) -> ASGIApp:
        """The site, with a new visitor's cookie on its answer."""

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            async def with_cookie(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    headers.append("Set-Cookie", self._set_cookie(request, VISITOR_COOKIE, new_secret()))
                    headers["Cache-Control"] = "no-store"  # or a proxy could give one cookie to many
                await send(message)

            await self._app(scope, receive, with_cookie)

        return app

    def _set_cookie(self, request: Request, name: str, value: str) -> str:
        secure = "; Secure" if request.headers.get("x-forwarded-proto", request.url.scheme) == "https" else ""
        return (
            f"{name}={value}; Path={self._base_path or '/'}; Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}"
        )

    def _refuse(self, request: Request, refusal: HTTPException) -> Response:
        status, headers = refusal.status_code, refusal.headers
        if "text/html" not in request.headers.get("accept", ""):
            return JSONResponse({"detail": refusal.detail}, status, headers)
        page = _DOOR.render(text=refusal.detail, asks=status == 401, home=f"{self._base_path}/")
        return HTMLResponse(page, status, headers)


def _name(connection: HTTPConnection, caller: str) -> None:
    MutableHeaders(scope=connection.scope)[CALLER_HEADER] = caller


def _is_foreign(connection: HTTPConnection) -> bool:
    """Whether a page of another site, or of another port or subdomain of this one, made the request."""
    origin = connection.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != connection.headers.get("host")


def _is_from_the_door(request: Request) -> bool:
    is_form = request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    return request.method == "POST" and is_form and "/gradio_api/" not in request.scope["path"]


def _cookie(connection: HTTPConnection, name: str) -> str:
    return "" if _is_foreign(connection) else connection.cookies.get(name, "")


def _has(connection: HTTPConnection, cookie: tuple[str, str]) -> bool:
    name, value = cookie
    return matches(_cookie(connection, name), value)


def _bearer(connection: HTTPConnection) -> str:
    scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
    # Headers are read as Latin-1, and a password is sent as UTF-8.
    return secret.encode("latin-1").decode(errors="replace") if scheme.lower() == "bearer" else ""

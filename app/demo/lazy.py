"""Gradio takes seconds to import, so the demo is built when it is first asked for."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AsyncExitStack

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.access.keys import Keys
from app.services import services


class LazyDemo:
    def __init__(self, path: str, keys: Keys, wait_for_imports: Callable[[], None]) -> None:
        self.lifespan = AsyncExitStack()
        self._path, self._keys, self._wait_for_imports = path, keys, wait_for_imports
        self._demo: asyncio.Task[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        demo = self._demo = self._demo or asyncio.create_task(self._start())
        if not demo.done() and scope["path"] == f"{self._path}/config" and scope.get("method") == "GET":
            await _keep_waiting(demo, scope, receive, send)
        else:
            await (await asyncio.shield(demo))(scope, receive, send)

    async def _start(self) -> ASGIApp:
        await asyncio.to_thread(self._import)
        from app.demo.site import running_demo

        return await self.lifespan.enter_async_context(running_demo(self._path, self._keys))

    def _import(self) -> None:
        self._wait_for_imports()
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(services().storage.demo_uploads))
        import app.demo.site  # noqa: F401


async def _keep_waiting(demo: asyncio.Task[ASGIApp], scope: Scope, receive: Receive, send: Send) -> None:
    """gradio_client asks for the config first, and gives up after five silent seconds. JSON may begin with spaces."""
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/json")]})
    while not demo.done():
        await send({"type": "http.response.body", "body": b" ", "more_body": True})
        await asyncio.wait([demo], timeout=1)

    async def body_only(message: Message) -> None:
        if message["type"] == "http.response.body":
            await send(message)

    MutableHeaders(scope=scope)["accept-encoding"] = "identity"
    await demo.result()(scope, receive, body_only)

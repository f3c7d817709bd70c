"""Gradio assumes that its users share one folder of files and trust one another. This stands in front of it.

Only the routes that the demo needs get through, so Gradio serves no file and fetches no URL. Uploads are stored here,
in a folder for each caller, and a call may name no other file.
"""

import asyncio
import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any

import gradio as gr
from gradio_client.utils import is_file_obj, traverse
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.access.callers import CALLER_HEADER, OWNER
from app.access.keys import Keys
from app.services import services

_PAGES = re.compile(
    r"/|/config|/theme\.css|/favicon\.ico|/(assets|static)/.+"
    r"|/gradio_api/(info|openapi\.json|app_id|heartbeat/[\w-]+|call/(v2/)?\w+/\w+)"
)
_CALLS = re.compile(r"/gradio_api/(queue/join|call/(v2/)?\w+)")
_UNCOLLECTED_MESSAGES = 600  # three for each answer


class Guard:
    def __init__(self, gradio: ASGIApp, blocks: gr.Blocks, keys: Keys) -> None:
        self._gradio, self._blocks, self._keys = gradio, blocks, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        respond = await self._route(Request(scope, receive))
        await respond(scope, receive, send)

    async def _route(self, request: Request) -> ASGIApp:
        scope = request.scope
        match request.method, scope["path"].removeprefix(scope["root_path"]):
            case "POST", "/gradio_api/upload":
                return await _upload(request)
            case "GET", "/gradio_api/upload_progress":
                return Response('data: {"msg": "done"}\n\n', media_type="text/event-stream")
            case "POST", path if _CALLS.fullmatch(path):
                return await self._call(request)
            case "GET", "/gradio_api/queue/data":
                session = self._private_session(request, request.query_params.get("session_hash"))
                scope["query_string"] = f"session_hash={session}".encode()
                return self._gradio
            case "GET" | "HEAD", path if _PAGES.fullmatch(path):
                scope["query_string"] = b""  # a "deep link" names a file
                return self._gradio
        raise HTTPException(403, "The demo does not offer this.")

    async def _call(self, request: Request) -> ASGIApp:
        try:
            body = json.loads(await request.body())
            traverse(body, lambda file: _check_own(request, file), is_file_obj)
            if "session_hash" in body:
                body["session_hash"] = self._private_session(request, body["session_hash"])
        except (ValueError, TypeError, RecursionError):
            raise HTTPException(400, "The request must be a JSON object.") from None
        self._forget_uncollected()
        unread: list[Message] = [{"type": "http.request", "body": json.dumps(body).encode()}]

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            async def replayed() -> Message:
                return unread.pop() if unread else await receive()

            await self._gradio(scope, replayed, send)

        return app

    def _private_session(self, request: Request, chosen: object) -> str:
        """Answers are collected by a name that the client chooses, and two callers may choose the same."""
        return self._keys.sign(f"session:{request.headers[CALLER_HEADER]}:{chosen}")

    def _forget_uncollected(self) -> None:
        """Gradio would keep for ever the answers that nobody comes for. The oldest go first."""
        sessions = list(self._blocks._queue.pending_messages_per_session.values())
        excess = sum(messages.qsize() for messages in sessions) - _UNCOLLECTED_MESSAGES
        for messages in sessions:
            while excess > 0 and not messages.empty():
                messages.get_nowait()
                excess -= 1


def _check_own(request: Request, file: dict[str, Any]) -> None:
    path, uploads = Path(file["path"]), services().storage.demo_uploads / request.headers[CALLER_HEADER]
    if path.parent.parent != uploads or ".." in path.parts or not path.is_file():
        raise HTTPException(403, "A call may name only a file that its caller has uploaded within the last hour.")


async def _upload(request: Request) -> Response:
    caller, storage = request.headers[CALLER_HEADER], services().storage
    async with request.form(max_files=2) as form:
        files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
        try:
            if caller != OWNER:
                await asyncio.to_thread(storage.check_room, caller, sum(file.size or 0 for file in files))
        except ValueError as error:
            raise HTTPException(507, str(error)) from None
        keep = storage.keep_demo_upload
        paths = [await asyncio.to_thread(keep, caller, _tame(file.filename or ""), file.file) for file in files]
    return JSONResponse([str(path) for path in paths])


def _tame(name: str) -> str:
    return re.sub(r"[^\w .-]", "_", PureWindowsPath(name).name)[-60:].strip(". ") or "file"

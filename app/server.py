"""The one server: the pages, their scripts, and the workers behind them."""

import gc
import socket
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from streamlit.web.bootstrap import load_config_options

from app.access.gate import Gate
from app.access.keys import Keys
from app.demo.lazy import LazyDemo
from app.services import background
from app.settings import MB, Settings
from app.ui.entry import main
from app.ui.messages import show_error
from app.ui.navigation import PAGES, page_module
from app.ui.settings import ASSETS, SETTINGS


def create_server(base_path: str = "") -> FastAPI:
    """The site, under `base_path` if one is given, as in "/course/slicescope"."""
    load_config_options(SETTINGS)
    pages = st.App(main, on_script_error=show_error)
    pages_lifespan = pages.lifespan()
    settings = Settings.from_environment()
    keys, importing = Keys.of(settings), threading.Thread(target=_import_pages, daemon=True)
    demo = LazyDemo(f"{base_path}/demo", keys, importing.join)

    @asynccontextmanager
    async def lifespan(server: FastAPI) -> AsyncIterator[None]:
        async with pages_lifespan(server):
            importing.start()
            with background():
                async with demo.lifespan:
                    yield

    server = FastAPI(lifespan=lifespan, openapi_url=None)
    server.mount(f"{base_path}/assets", _assets())
    server.add_route(f"{base_path}/demo", lambda _: RedirectResponse(f"{base_path}/demo/"))
    server.mount(f"{base_path}/demo", demo)
    # Streamlit answers every path under its own, so it comes last.
    server.mount(base_path, pages)
    server.add_middleware(Gate, base_path, keys, settings)
    return server


def serve(listener: socket.socket, base_path: str = "") -> None:
    """Serves on an open socket until the process is told to stop."""
    _allow_open_files()
    config = uvicorn.Config(
        create_server(base_path),
        log_level="warning",
        ws_max_size=MB,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])


def _allow_open_files() -> None:
    """Each open tab takes four file descriptors, so the usual 1,024 would not do for a large class."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _assets() -> FastAPI:
    assets = FastAPI(openapi_url=None)
    assets.mount("/plotly", StaticFiles(directory=str(files("plotly") / "package_data")))
    assets.mount("/", StaticFiles(directory=ASSETS))

    @assets.middleware("http")
    async def revalidate(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        """Browsers ask whether their copy is current, so an upgrade never meets an old script."""
        response = await respond(request)
        response.headers["Cache-Control"] = "no-cache"
        return response

    return assets


def _import_pages() -> None:
    """Loads torch and the rest while the browser starts, and spares the collector from ever walking them."""
    for name in PAGES:
        page_module(name)
    gc.freeze()

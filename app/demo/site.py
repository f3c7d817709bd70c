"""The demo put together: its tabs, its endpoints, its look, and the guard in front."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from starlette.types import ASGIApp

from app.access.keys import Keys
from app.demo import api, tabs
from app.demo.guard import Guard

_WAITING = 200
_AT_ONCE = 2  # for each endpoint
_SESSIONS = 50  # Gradio keeps each session's last inputs, which nothing here reads

# Gradio's own themes fetch their fonts from another host.
_THEME = gr.themes.Base(
    primary_hue="indigo",
    neutral_hue="slate",
    spacing_size="sm",
    font=[gr.themes.Font("system-ui"), gr.themes.Font("sans-serif")],
    font_mono=[gr.themes.Font("ui-monospace"), gr.themes.Font("monospace")],
).set(checkbox_border_color_dark="*neutral_400")


@asynccontextmanager
async def running_demo(path: str, keys: Keys) -> AsyncIterator[ASGIApp]:
    with gr.Blocks(title="SliceScope demo", analytics_enabled=False, fill_width=True) as blocks:
        tabs.lay_out(blocks)
        for endpoint in api.ENDPOINTS:
            gr.api(endpoint)
    blocks.queue(max_size=_WAITING, default_concurrency_limit=_AT_ONCE, api_open=False)
    blocks.state_session_capacity = _SESSIONS
    parent = gr.mount_gradio_app(
        FastAPI(openapi_url=None),
        blocks,
        path="",
        root_path=path,
        theme=_THEME,
        css_paths=Path(__file__).with_name("demo.css"),
        head=f'<link rel="icon" href="{path.removesuffix("demo")}assets/icon.svg">',
        footer_links=["api"],
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
    )
    async with parent.router.lifespan_context(parent):
        yield Guard(parent, blocks, keys)

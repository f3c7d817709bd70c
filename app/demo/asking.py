"""What the tabs and the endpoints share: checking a question, finding its workspace and run, and refusing."""

import functools
import html
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import gradio as gr
from pydantic import ConfigDict, Field, validate_call

from app.access.callers import CALLER_HEADER, told
from app.pages import directions
from app.workspace import Workspace, workspace_of
from engine.comparison.compare import Comparison
from engine.comparison.settings import Settings
from engine.errors import explain
from engine.readers.pairs import read_pair
from engine.readers.selection import Selection

log = logging.getLogger(__name__)

Kappa = Annotated[float, Field(ge=directions.KAPPA.low, le=directions.KAPPA.high)]
Components = Annotated[int, Field(ge=directions.COMPONENTS.low, le=directions.COMPONENTS.high)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


def answering(answer: Callable[..., Any]) -> Callable[..., Any]:
    """Checks the arguments against their annotations. A mistake is refused by its cause, and a fault without any."""
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))(answer)

    @functools.wraps(answer)
    def answered(request: gr.Request, *arguments: Any) -> Any:
        try:
            return checked(**inspect.signature(answer).bind(request, *arguments).arguments)
        except (ValueError, OSError) as error:
            cause = told(request.headers[CALLER_HEADER], explain(error))
        except Exception:
            log.exception("The demo failed")
            cause = "Something went wrong. The server's log has the details."
        raise gr.Error(html.escape(cause, quote=False), print_exception=False)

    return answered


def workspace(request: gr.Request) -> Workspace:
    return workspace_of(request.headers[CALLER_HEADER])


def run_folder(request: gr.Request, run: str) -> Path:
    if not (listed := workspace(request).runs().get(run)):
        raise ValueError(f"there is no run {run[:60]!r} among yours, the published ones and the gallery's")
    if listed.error:
        raise ValueError(listed.error)
    return listed.folder


def compare_uploads(
    request: gr.Request, first: str, second: str, settings: Settings, selection: Selection
) -> tuple[Comparison, tuple[str, ...]]:
    """The comparison, and notes on what was read. The guard has seen to it that the files are the caller's."""
    with workspace(request).limits():
        pair = read_pair(Path(first), Path(second), selection)
    return workspace(request).compare(pair, settings), pair.notes

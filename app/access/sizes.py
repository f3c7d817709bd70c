"""How large a request may be. It is refused by its stated length, before any of it is read."""

import re

from starlette.exceptions import HTTPException
from starlette.requests import Request
from streamlit.runtime import Runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from app.access.callers import OWNER
from app.settings import MB, Settings
from engine.readers.limits import UPLOAD_BYTES

MESSAGE_BYTES = 4 * MB  # of anything but an upload
_FORM_BYTES = 2_000  # what a form adds to its file
_FILES_IN_A_TAB = 4
_UPLOAD = re.compile(r"/demo/gradio_api/upload|/_stcore/upload_file/(?P<tab>[^/]+)/[^/]+")


def check_size(request: Request, path: str, caller: str, settings: Settings) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A request must state its length.")
    length, upload = int(request.headers.get("content-length", 0)), _UPLOAD.fullmatch(path)
    if not upload:
        if length > MESSAGE_BYTES:
            raise HTTPException(413, f"The limit for a request is {MESSAGE_BYTES // MB} MB. Send large data as a file.")
        return
    most = UPLOAD_BYTES.most if caller == OWNER else settings.visitor_upload_mb * MB
    if length > most + _FORM_BYTES:
        raise HTTPException(413, f"The limit for an upload is {most // MB:,} MB.")
    if upload["tab"] and caller != OWNER and length:
        held = _held_by_tab()
        if held.get(upload["tab"], 0) + length > _FILES_IN_A_TAB * (most + _FORM_BYTES):
            raise HTTPException(413, "This tab holds too many uploads: reload the page.")
        if sum(held.values()) + length > settings.held_mb * MB:
            raise HTTPException(507, "The server holds too many uploads right now: try again in a few minutes.")


def _held_by_tab() -> dict[str, int]:
    """Streamlit keeps a page's uploads in memory for as long as its tab is open."""
    uploads = Runtime.instance().uploaded_file_mgr
    assert isinstance(uploads, MemoryUploadedFileManager)
    return {tab: sum(len(file.data) for file in [*files.values()]) for tab, files in [*uploads.file_storage.items()]}

"""Text for users: theirs kept literal, and errors without a traceback."""

import logging
import re

import streamlit as st

from app.access.callers import told
from engine.errors import explain

_log = logging.getLogger(__name__)


def plain(text: object) -> str:
    """A user's text, safe wherever Streamlit reads Markdown. The kit's own labels and captions need no escape."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: "\\" + mark[0], " ".join(str(text).split()))
    # Links, emoji and icons are found after the escapes are undone; an invisible word joiner breaks them up.
    return re.sub(r"(\\[:@]|(?<=www)(?=\\\.))", "\\1\u2060", escaped, flags=re.IGNORECASE)


def current_caller() -> str:
    """Whom the gate has named."""
    return str(st.user["caller"])


def plain_cause(cause: str) -> str:
    """As `plain`, for the cause of an error, which may name paths that are not for a visitor's eyes."""
    return plain(told(current_caller(), cause))


def show_error(error: Exception) -> bool:
    """Names the cause of a user's mistake. Of a fault of ours, only the log has the details."""
    if isinstance(error, ValueError | OSError):
        _log.info("A page refused its input", exc_info=error)
        st.container(key=f"refusal-{id(error)}").warning(plain_cause(explain(error)), icon=":material/info:")
    else:
        _log.error("A page failed", exc_info=error)
        st.container(key=f"fault-{id(error)}").error(
            "Something went wrong here. Try other settings, or reload the page. The server's log has the details."
        )
    return True

"""A page's state, which is the query of its URL, and the exchange that keeps browser and server agreed on it.

The browser sends one message at a time, with the newest value of each control and the gestures made since the last.
The page runs, and `answer` acknowledges the message. Streamlit's own binding would add a history entry for every step
of a dragged slider.
"""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from app.ui.component import mount

PRESENT = "present"


@dataclass
class Address:
    page: str
    query: dict[str, str]
    serial: int = 0
    """The number of the browser's last message."""
    changed: set[str] = field(default_factory=set)
    """The controls that the user has just moved."""
    taught: set[str] | None = None
    """The controls of the lesson's step, if a lesson is open."""
    destination: str | None = None
    """Another page's URL, if the browser is to go there."""
    events: list[dict[str, Any]] = field(default_factory=list)
    replies: list[dict[str, str]] = field(default_factory=list)

    def receive(self, message: dict[str, Any] | None) -> bool:
        """Takes in the browser's message. False if it is not new."""
        if not message or message["serial"] == self.serial:
            return False
        # The whole query is needed after the Back button, and by a session that replaces a lost one.
        if message["whole"] or not self.serial:
            self.query = dict(parse_qsl(message["query"], keep_blank_values=True))
        else:
            self.update(message["changes"])
        self.serial = message["serial"]
        self.changed = set(message["changes"])
        self.events = list(message["events"])
        return True

    def update(self, changes: dict[str, str | None]) -> None:
        self.query = {key: text for key, text in {**self.query, **changes}.items() if text is not None}

    def take_event(self, chart: str, *kinds: str) -> dict[str, Any] | None:
        """The newest event of these kinds on a chart. Each is handed out once."""
        found = [event for event in self.events if event["chart"] == chart and event["kind"] in kinds]
        self.events = [event for event in self.events if event not in found]
        return found[-1] if found else None

    def named_controls(self) -> set[str] | None:
        """The only controls to show, if a presenter's link or a lesson names some."""
        if PRESENT not in self.query:
            return self.taught
        return set(self.query[PRESENT].split(",")) | (self.taught or set())

    def notify(self, text: str) -> None:
        self.replies.append({"kind": "notice", "text": text})


def address() -> Address:
    return st.session_state["address"]


def presenting() -> bool:
    """Whether the page should show only the controls named, as in presenter mode and in lessons."""
    return address().named_controls() is not None


def listen(page: str) -> None:
    """Starts a run of `page`."""
    if "address" not in st.session_state or address().page != page:
        st.session_state["address"] = Address(page, st.query_params.to_dict())
    address().receive(st.session_state.get(_key(), {}).get("message"))


def answer() -> None:
    """Ends a run: the browser learns that what it shows is current, and what its URL should be."""
    current = address()
    content = {
        "page": current.page,
        "serial": current.serial,
        "query": urlencode(current.query, safe=",:"),
        "replies": current.replies,
        "destination": current.destination,
    }
    state = mount("address", _key(), content, on_message_change=lambda: None)
    current.changed, current.events, current.replies, current.destination = set(), [], [], None
    # A new session can read the component's state only once it has drawn the component.
    if current.receive(state.get("message")):
        st.rerun()


def _key() -> str:
    return f"address-{address().page}"

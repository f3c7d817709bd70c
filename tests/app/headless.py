"""Runs a page without a browser, and gathers what it would have sent to one."""

import json
import os
from dataclasses import dataclass, field
from unittest import mock

from streamlit.testing.v1 import AppTest

from app.access.callers import OWNER
from app.services import background
from app.ui import component
from app.ui.address import Address


@dataclass
class Shown:
    charts: list = field(default_factory=list)
    controls: dict = field(default_factory=dict)
    replies: list = field(default_factory=list)
    warnings: list = field(default_factory=list)
    buttons: list = field(default_factory=list)

    def record(self, key, data, **_):
        content = json.loads(data)
        if content["kind"] == "chart":
            self.charts.append(content)
        self.controls |= {control["key"]: control for control in content.get("controls", []) + content.get("more", [])}
        self.replies += content.get("replies", [])
        return {}

    def texts(self, kind):
        return [reply["text"] for reply in self.replies if reply["kind"] == kind]


def _script(name):
    from app.ui.address import answer, listen
    from app.ui.navigation import page_module

    listen(name)
    page_module(name).show()
    answer()


def show_page(name, query, asking=(), caller=OWNER, pressing=None):
    """`asking` names what is asked of every chart: "code", "data" or both. `pressing` is the label of a button."""
    shown, test = Shown(), AppTest.from_function(_script, args=(name,), default_timeout=120)
    test.query_params.update({key: str(value) for key, value in query.items()})
    with (
        mock.patch.dict(os.environ, SLICESCOPE_WARM="0"),
        background(),
        mock.patch.object(component, "_component", lambda: shown.record),
        mock.patch.object(Address, "take_event", lambda _, chart, *kinds: kinds[0] in asking or None),
        # Links need the navigation, which only the real entry script has.
        mock.patch("streamlit.page_link"),
        mock.patch("streamlit.user", {"caller": caller}),
    ):
        test.run()
        if pressing:
            next(button for button in test.button if button.label == pressing).click().run()
    assert not test.exception, test.exception[0].message
    shown.warnings = [warning.value.replace("\\", "") for warning in test.warning]
    shown.buttons = [button.label for button in test.button]
    return shown
